"""Error rates and savings of rounds and of `stop_early`, in simulation and on the paper's replies.

With `-s` the tests print their figures. COT_SIMULATIONS sets the number of studies of each kind.
"""

import os
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest
from scipy.stats import norm

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, TABLE_2
from cot_ablation.analysis.paired import ALPHA, Estimate, estimate, holm, matrix, paired_p_value
from cot_ablation.analysis.stopping import StoppingRule
from cot_ablation.core.problem import Problem
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.running.replay import replay
from cot_ablation.study.deal import deal
from cot_ablation.study.study import Study
from studies import command, toml

RUNS = int(os.environ.get("COT_SIMULATIONS", "150"))
MODELS = ("text-davinci-002", "text-davinci-003")
EFFECTS = (0.0, -0.03, -0.06, -0.1, -0.15, -0.2, -0.3, 0.05)


class Row(NamedTuple):
    asked: int
    difference: Estimate
    p_value: float


def rows_of(baseline, settings, dealt_as, rule, has_draws=True):
    """Each setting as far as the rule takes it, or without a rule to the end."""
    rounds, dealt = np.frombuffer(dealt_as.rounds, np.uint8), dealt_as.draws if has_draws else None
    rows = []
    for scores in settings:
        look, own = len(dealt_as.totals) - 1, scores
        for look in range(len(dealt_as.totals)) if rule else ():
            own = np.where(rounds <= look, scores, np.nan)
            if rule.is_settled(look, own, baseline, None, dealt):
                break
        found = estimate(own - baseline, None, dealt, rule.shares[look] if rule else 1.0)
        rows.append(Row(dealt_as.totals[look], found, paired_p_value(own, baseline, None, found)))
    return rows


def findings(rows):
    """For each row -1, 1, or 0 if it shows no effect that survives Holm's correction."""
    corrected = holm([row.p_value for row in rows])
    return np.sign([row.difference.value for row in rows]) * (np.array(corrected) < ALPHA)


def requests(rows):
    """The baseline goes as far as the last setting."""
    return sum(row.asked for row in rows) + max(row.asked for row in rows)


def simulated(items, spread, effects, stop_early, has_draws=True):
    """CoT scores 50%. A draw's accuracy is off by `spread` points, as a standard deviation, and items differ."""
    chance = np.random.default_rng([items, spread, stop_early])
    dealt_as = deal([Problem(f"Item {item}?", ()) for item in range(items)], seed=0)
    rule = StoppingRule(dealt_as.totals, len(effects), margin=3) if stop_early else None
    draws = np.frombuffer(dealt_as.draws, np.uint8)
    for _ in range(RUNS):
        difficulty = chance.normal(0, 0.8, items)

        def scores(accuracy, difficulty=difficulty):
            return (difficulty + chance.normal(0, 0.6, (1, items)) < norm.ppf(accuracy)).astype(float)

        def of_draws(mean):
            weight = mean * (1 - mean) / (spread / 100) ** 2 - 1 if spread else 0
            return chance.beta(mean * weight, (1 - mean) * weight, 10)[draws] if spread else mean

        yield rows_of(scores(0.5), [scores(of_draws(0.5 + effect)) for effect in effects], dealt_as, rule, has_draws)


DESIGNS = [*product((100, 800), (0, 5, 15), (False, True), [True]), (800, 0, True, False), (4000, 5, True, True)]


@pytest.mark.parametrize(("items", "spread", "stop_early", "has_draws"), DESIGNS)
def test_intervals_cover_and_a_study_without_effects_seldom_reports_one(items, spread, stop_early, has_draws):
    covered, shown = [], []
    for rows in simulated(items, spread, EFFECTS, stop_early, has_draws):
        intervals = (row.difference.interval() for row in rows)
        covered.append([low <= truth <= high for truth, (low, high) in zip(EFFECTS, intervals, strict=True)])
        shown.append(findings(rows)[EFFECTS.index(-0.3)] < 0)
    without_effects = list(simulated(items, spread, [0.0] * 8, stop_early, has_draws))
    alarms = [findings(rows).any() for rows in without_effects]
    uncorrected = [any(max(row.p_value, row.difference.p_value) < ALPHA for row in rows) for rows in without_effects]
    coverage, worst = np.mean(covered), np.mean(covered, axis=0).min()
    print(
        f"\n{items} items, spread {spread}, {stop_early=}, {has_draws=}: coverage {coverage:.1%} "
        f"({worst:.1%} for the worst effect), false findings {np.mean(alarms):.1%} "
        f"({np.mean(uncorrected):.1%} before Holm's correction), -30 found {np.mean(shown):.0%}"
    )
    assert coverage >= 0.93
    assert np.mean(alarms) <= 0.06
    assert np.mean(shown) > 0.6 or items == 100, "intervals of any width would cover"


def test_the_looks_together_spend_the_error_rate_and_no_more():
    totals = (30, 100, 120, 400, 410, 800)
    rule = StoppingRule(totals, comparisons=1, margin=3)
    steps = np.random.default_rng(0).normal(0, np.sqrt(np.diff([0, *totals])), (400_000, len(totals)))
    is_beyond = np.abs(steps.cumsum(axis=1)) / np.sqrt(totals) > norm.isf(ALPHA * np.array(rule.shares) / 2)
    assert is_beyond.any(axis=1).mean() == pytest.approx(ALPHA, abs=0.001)


@pytest.fixture(scope="module")
def paper(release, tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    command(root, "init", ".")
    assert command(root, "fetch", "--from", release)[0] == 0
    return Study(root)


@pytest.fixture(scope="module")
def paper_rows(paper):
    def scores(setting, model):
        return matrix(replay(paper.plan(Triple(setting, "gsm8k", model)), "robust").scores["answer_accuracy"], 800)

    known = {model: {setting: scores(setting, model) for setting in TABLE_2} for model in MODELS}

    def paper_rows(model, seed, stop_early=True):
        others = [found for setting, found in known[model].items() if setting != CHAIN_OF_THOUGHT]
        dealt_as = deal(paper.items("gsm8k").problems, seed)
        rule = StoppingRule(dealt_as.totals, len(others), margin=3) if stop_early else None
        return rows_of(known[model][CHAIN_OF_THOUGHT], others, dealt_as, rule, has_draws=False)

    return paper_rows


def test_on_the_papers_replies_half_of_the_requests_find_the_same_effects(paper_rows):
    made, kept = [], []
    for model in MODELS:
        whole = paper_rows(model, 0, stop_early=False)
        runs = [paper_rows(model, seed) for seed in range(20)]
        full, stopped = findings(whole), np.array([findings(rows) for rows in runs])
        assert (stopped * [row.difference.value for row in whole] >= 0).all(), "an effect was reversed"
        made.append(np.mean([requests(rows) for rows in runs]))
        kept += (stopped == full)[:, full != 0].ravel().tolist()
        print(f"\n{model}: {made[-1]:,.0f} of 7,200 requests, for {np.count_nonzero(full)} effects")
    print(f"together {sum(made):,.0f} ({sum(made) / 14_400:.1%}), finding {sum(kept)} of {len(kept)}")
    assert sum(made) <= 7200
    assert np.mean(kept) >= 0.95


@pytest.mark.parametrize(("model", "seed"), [(MODELS[0], 3), (MODELS[1], 4)])
def test_a_recording_of_the_papers_replies_makes_the_requests_that_the_rule_does(
    paper, paper_rows, study, server, model, seed
):
    replies = {}
    for setting in TABLE_2:
        plan = paper.plan(Triple(setting, "gsm8k", model))
        cassette = CassetteFile(plan.cassette)
        for request in plan.requests():
            replies[request.prefix.transcript(request.text)] = cassette.usable_reply(request).text
    server.script = lambda call: replies[call.prompt] or " "
    gsm8k = {
        "task": "arithmetic",
        "path": str(paper.root / "fixtures/paper/gsm8k_800.jsonl"),
        "prompts": str(paper.root / "prompts/paper/gsm8k" / model),
        "settings": TABLE_2,
        "stop_early": True,
        "seed": seed,
    }
    study.configure(api="completions", detect_truncation=False)
    study.write("fixtures/datasets.toml", toml({"gsm8k": gsm8k}))
    study.record().assert_outcomes(passed=9)

    rows = paper_rows(model, seed)
    assert len(server.calls) == requests(rows)
    reported = study.out.find("comparisons", metric="answer_accuracy")
    intervals = [(each["low"], each["high"]) for each in reported]
    assert np.allclose(intervals, [row.difference.interval() for row in rows])
