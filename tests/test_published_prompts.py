"""The operators and checks, on other people's prompts, the authors' ablations and GSM8K's rationales."""

import csv
import json

import pytest

from cot_ablation.ablation.checks import profile_of, shortfalls
from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet, UnsuitableError
from cot_ablation.ablation.generate import TRIAL_SEED, PromptMaker, ablate
from cot_ablation.ablation.reading.reading import PromptReading
from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, PAPER_ABLATIONS, SETTINGS
from cot_ablation.ablation.sources import read_exemplars
from cot_ablation.study.release.importer import release_name

SHARDS = 4


def published(outside):
    with (outside / "prompts/index.tsv").open(encoding="utf-8") as file:
        return [outside / "prompts" / row["file"] for row in csv.DictReader(file, delimiter="\t")]


@pytest.mark.parametrize("shard", range(SHARDS))
def test_every_published_prompt_gives_all_seven_as_stored_for_20_seeds(outside, shard):
    paths = published(outside)[shard::SHARDS]
    assert paths
    for path in paths:
        maker = PromptMaker(PromptReading(read_exemplars(path)))
        original = maker.make(SETTINGS[CHAIN_OF_THOUGHT], 0).prompt.demonstrations
        length = sum(len(shown.answer) for shown in original)
        for setting in PAPER_ABLATIONS:
            for seed in range(20):
                ablated = maker.make(SETTINGS[setting], seed).prompt.demonstrations
                changed = sum(before != after for before, after in zip(original, ablated, strict=True))
                assert 3 * changed >= 2 * len(original), (path.name, setting, seed)
                assert sum(len(shown.answer) for shown in ablated) == pytest.approx(length, rel=0.15), (
                    path.name,
                    setting,
                )


def test_a_text_prompt_is_sent_as_it_is_written(outside):
    for path in (path for path in published(outside) if path.suffix in (".txt", ".md")):
        sent = PromptMaker(PromptReading(read_exemplars(path))).make(SETTINGS[CHAIN_OF_THOUGHT], 0).prompt.text
        lines = path.read_text(encoding="utf-8").split("-----\n")[-1].splitlines()
        assert sent.strip() == "\n".join(line.rstrip() for line in lines if "# METADATA" not in line).strip(), path.name


def test_no_published_rationale_passes_for_an_ablation_of_itself(outside):
    for path in published(outside):
        for reading in PromptReading(read_exemplars(path)).readings:
            found = profile_of(f"Well. {reading.exemplar.rationale}", reading)
            assert "destroyed" not in found.describe().values(), (path.name, reading.index, found)


def authors(release, setting):
    return read_exemplars(release / "prompts_arithmetic" / f"{release_name(setting, 'gsm8k')}.txt")


def test_the_papers_prompt_yields_every_ablation_of_every_exemplar_without_a_confound(release):
    maker = PromptMaker(PromptReading(authors(release, CHAIN_OF_THOUGHT)))
    for setting in PAPER_ABLATIONS:
        made = [maker.make(SETTINGS[setting], seed) for seed in range(20)]
        assert (len({each.prompt for each in made}), {each.notes for each in made}) == (20, {()}), setting


def test_the_checks_refute_only_two_of_the_authors_ablations(release):
    readings = PromptReading(authors(release, CHAIN_OF_THOUGHT)).readings
    refuted = [
        (setting, reading.index + 1)
        for setting in PAPER_ABLATIONS
        for reading, ablated in zip(readings, authors(release, setting).exemplars, strict=True)
        if shortfalls(ablated.rationale, SETTINGS[setting].profile, reading)
    ]
    # The first ends on another answer, and the second keeps one of the question's numbers.
    assert refuted == [("invalid_reasoning", 7), ("no_relevance_both", 5)]


def test_gsm8k_training_rationales_round_trip_and_yield_every_ablation(release):
    lines = (release / "grade-school-math/grade_school_math/data/train.jsonl").read_bytes().splitlines()
    rows, refused = list(map(json.loads, lines[::25])), 0  # benchmarks/ablation_yield.py runs them all.
    for row in rows:
        [reading] = PromptReading(ExemplarSet((Exemplar(row["question"], row["answer"]),))).readings
        assert reading.rationale.render() == row["answer"]
        try:
            for setting in PAPER_ABLATIONS:
                ablate(reading, SETTINGS[setting], TRIAL_SEED)
        except UnsuitableError:
            refused += 1
    assert refused <= 0.05 * len(rows)
