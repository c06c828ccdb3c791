"""The operators and checkers, against the authors' prompts and GSM8K's rationales."""

import json

import pytest

from cot_ablation.ablation.arithmetic import ARITHMETIC
from cot_ablation.ablation.checks import profile_of, shortfalls
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.files import read_exemplars
from cot_ablation.ablation.generate import ablate, build_prompt
from cot_ablation.ablation.settings import PAPER_ABLATIONS as ABLATIONS
from cot_ablation.ablation.settings import SETTINGS
from cot_ablation.core.errors import StudyError
from cot_ablation.study.release.importer import release_name


def authors(release, setting):
    return read_exemplars(release / "prompts_arithmetic" / f"{release_name(setting, 'gsm8k')}.txt", ("Q:", "A:"))


@pytest.mark.parametrize("setting", ABLATIONS)
def test_the_papers_prompt_yields_every_ablation_for_100_seeds(release, setting):
    original = authors(release, "chain_of_thought")
    prompts = {build_prompt(original, SETTINGS[setting], seed)[0] for seed in range(100)}
    assert len(prompts) > 90
    for prompt in prompts:
        for exemplar, shown in zip(original.exemplars, prompt.demonstrations, strict=True):
            assert shortfalls(shown.answer, SETTINGS[setting].profile, exemplar, ARITHMETIC) == []


def test_the_object_checkers_agree_with_the_authors_on_55_of_56_ablations(release):
    disagreements = []
    for setting in ABLATIONS:
        pairs = zip(authors(release, "chain_of_thought").exemplars, authors(release, setting).exemplars, strict=True)
        for number, (original, ablated) in enumerate(pairs, 1):
            found, wanted = profile_of(ablated.rationale, original, ARITHMETIC), SETTINGS[setting].profile
            if (found.object_relevance, found.object_coherence) != (wanted.object_relevance, wanted.object_coherence):
                disagreements.append((setting, number, found.object_relevance))
    # The fifth question states a 2, and implies another by naming two people. The authors' donor text
    # states that constant as a premise of its own, so there is one 2 more than the original warrants.
    assert disagreements == [("no_relevance_both", 5, None)]


def test_gsm8k_training_rationales_round_trip_and_most_yield_every_ablation(release):
    lines = (release / "grade-school-math/grade_school_math/data/train.jsonl").read_bytes().splitlines()
    exemplars = [Exemplar(row["question"], row["answer"]) for row in map(json.loads, lines)]
    assert [e.rationale for e in exemplars if ARITHMETIC.read(e.rationale, e).render() != e.rationale] == []

    sample, refusals = exemplars[::10], []  # benchmarks/ablation_yield.py runs them all.
    for exemplar in sample:
        try:
            for setting in ABLATIONS:
                ablate(exemplar, SETTINGS[setting], 0)
        except StudyError as refusal:
            refusals.append(str(refusal))
    assert len(refusals) <= 0.25 * len(sample)
