"""Seeded simulations of the intervals, tests and verdicts, and their edge cases."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest, norm

from cot_ablation.analysis.paired import estimate, holm, paired_p_value
from cot_ablation.analysis.verdicts import items_to_settle, verdict

RUNS = 1500
DESIGNS = [(125, 1), (800, 1), (125, 3), (800, 3), (125, 10), (800, 10)]


def experiments(items, draws, effect, settings=1, runs=RUNS):
    """Items differ in difficulty and in how a prompt suits them, and draws differ in quality."""
    chance = np.random.default_rng([items, draws])
    for _ in range(runs):
        difficulty = chance.normal(0, 2, items)

        def scores(rows, shift, difficulty=difficulty):
            quality = chance.normal(0, 0.2 * (rows > 1), (rows, 1))
            logit = difficulty + chance.normal(0, 1, items) + quality + shift
            return (chance.random((rows, items)) < expit(logit)).astype(float)

        yield scores(1, 0), [scores(draws, effect) for _ in range(settings)]


def true_difference(effect, draws):
    """By quadrature over the normal terms of `experiments`, so that a biased estimator cannot supply its own truth."""

    def accuracy(shift, variance):
        return norm(shift, variance**0.5).expect(expit)

    return accuracy(effect, 2**2 + 1 + (0.2**2 if draws > 1 else 0)) - accuracy(0, 2**2 + 1)


@pytest.mark.parametrize(("items", "draws"), DESIGNS)
def test_intervals_cover_at_about_95_percent(items, draws):
    found = [estimate(setting - baseline) for baseline, [setting] in experiments(items, draws, effect=-0.6)]
    truth = true_difference(-0.6, draws)
    assert 0.93 <= np.mean([low <= truth <= high for low, high in (each.interval() for each in found)]) <= 0.985


@pytest.mark.parametrize(("items", "draws"), DESIGNS)
def test_without_an_effect_false_verdicts_and_false_alarms_stay_within_5_percent(items, draws):
    single, several, alarms = [], [], []
    for baseline, settings in experiments(items, draws, effect=0, settings=3, runs=1000):
        margins = [estimate(setting - baseline) for setting in settings]
        single.append(verdict(margins[:1]) != "inconclusive")
        several.append(verdict(margins) != "inconclusive")
        alarms.append(min(holm([paired_p_value(setting, baseline) for setting in settings])) < 0.05)
    for errors in (single, several, alarms):
        assert binomtest(sum(errors), len(errors), 0.05, alternative="greater").pvalue > 0.02


def test_the_items_said_to_settle_a_claim_do_so_about_four_times_in_five():
    pooled = np.hstack([setting - baseline for baseline, [setting] in experiments(100, 1, -0.3, runs=400)])
    found = estimate(pooled)
    needed = items_to_settle(type(found)(found.value, 100, 1, found.item_variance * 400, 0, 99))
    settled = [verdict([estimate(s - b)]) == "contradicted" for b, [s] in experiments(needed, 1, -0.3, runs=300)]
    assert 0.65 < np.mean(settled) < 0.92


def test_no_number_of_items_settles_what_the_draws_leave_open():
    margins = np.array([[1.0] * wins + [0.0] * (400 - wins) for wins in (20, 40, 60)])
    assert (verdict([estimate(margins)]), items_to_settle(estimate(margins))) == ("inconclusive", None)


def test_one_draw_of_right_or_wrong_gets_the_exact_mcnemar_test():
    first, second = np.array([[1.0] * 9 + [0] * 2 + [1] * 30]), np.array([[0.0] * 9 + [1] * 2 + [1] * 30])
    assert paired_p_value(first, second) == pytest.approx(binomtest(2, 11).pvalue)


def test_copies_of_a_draw_do_not_narrow_the_interval():
    [(baseline, [setting])] = experiments(125, 1, -0.5, runs=1)
    assert estimate(np.repeat(setting, 5, axis=0) - baseline).interval() == pytest.approx(
        estimate(setting - baseline).interval()
    )


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize("shape", [(1, 1), (3, 1), (1, 100), (3, 100)])
def test_without_disagreements_there_is_no_certainty(shape):
    zeros = np.zeros(shape)
    low, high = estimate(zeros).interval()
    assert (low < -0.01, high > 0.01, paired_p_value(zeros, zeros), items_to_settle(estimate(zeros))) == (
        True,
        True,
        1,
        None,
    )


def test_one_item_settles_nothing():
    assert estimate(np.ones((1, 1))).interval() == (-1, 1)


GROUP_SIZES = {
    "few and large": [25] * 12,
    "many and small": [4] * 100,
    "uneven": [1, 2, 3, 5, 8, 13, 40] * 5,
    "one giant": [150] + [3] * 50,
}


def grouped_experiments(sizes, draws, effect, runs=RUNS):
    """The items of a group share their difficulty, and how well each prompt suits them."""
    chance = np.random.default_rng([len(sizes), draws])
    groups = np.repeat(range(len(sizes)), sizes)
    for _ in range(runs):
        difficulty = chance.normal(0, 2, len(sizes))

        def scores(rows, shift, difficulty=difficulty):
            quality = chance.normal(0, 0.2 * (rows > 1), (rows, 1))
            logit = (difficulty + chance.normal(0, 1, len(sizes)))[groups] + quality + shift
            return (chance.random((rows, len(groups))) < expit(logit)).astype(float)

        yield scores(1, 0), scores(draws, effect), groups


@pytest.mark.parametrize("draws", [1, 3])
@pytest.mark.parametrize("design", GROUP_SIZES)
def test_with_groups_intervals_cover_where_those_over_items_do_not(design, draws):
    truth, covers = true_difference(-0.6, draws), []
    for baseline, setting, groups in grouped_experiments(GROUP_SIZES[design], draws, effect=-0.6):
        intervals = [estimate(setting - baseline, units).interval() for units in (groups, None)]
        covers.append([low <= truth <= high for low, high in intervals])
    by_group, by_item = np.mean(covers, axis=0)
    assert by_item < 0.93 <= by_group


@pytest.mark.parametrize("draws", [1, 3])
@pytest.mark.parametrize("design", GROUP_SIZES)
def test_with_groups_and_no_effect_false_alarms_stay_within_5_percent(design, draws):
    alarms = [paired_p_value(*run) < 0.05 for run in grouped_experiments(GROUP_SIZES[design], draws, effect=0)]
    assert binomtest(sum(alarms), len(alarms), 0.05, alternative="greater").pvalue > 0.02


def test_the_test_for_groups_is_that_of_trying_every_sign():
    sizes, totals = [5, 3, 3, 2, 4, 1, 6, 2], np.array([5, 3, -1, 2, 0, 1, 4, -2])
    differences = np.array(
        [[np.sign(t) * (n < abs(t)) for t, size in zip(totals, sizes, strict=True) for n in range(size)]]
    )
    as_extreme = [abs(totals @ signs) >= totals.sum() for signs in product((1, -1), repeat=len(totals))]
    found = paired_p_value(differences.clip(0), (-differences).clip(0), np.repeat(range(len(sizes)), sizes))
    assert found == pytest.approx(np.mean(as_extreme))


@pytest.mark.parametrize("draws", [1, 3])
def test_copies_of_an_item_in_one_group_change_nothing(draws):
    [(baseline, [setting])] = experiments(125, draws, -0.5, runs=1)
    many_baseline, many_setting, groups = (np.repeat(each, 7, axis=-1) for each in (baseline, setting, range(125)))
    alone, copied = estimate(setting - baseline), estimate(many_setting - many_baseline, groups)
    assert copied.interval() == pytest.approx(alone.interval())
    assert paired_p_value(many_setting, many_baseline, groups) == pytest.approx(paired_p_value(setting, baseline))


def test_the_items_said_to_settle_a_claim_on_groups_do_so():
    pilots = [estimate(s - b, groups) for b, s, groups in grouped_experiments([10] * 60, 1, -0.3, runs=300)]
    variance = np.mean([pilot.item_variance for pilot in pilots])
    needed = items_to_settle(replace(pilots[0], value=true_difference(-0.3, 1), item_variance=variance))
    runs = grouped_experiments([10] * (needed // 10), 1, -0.3, runs=300)
    assert 0.75 < np.mean([verdict([estimate(s - b, groups)]) == "contradicted" for b, s, groups in runs]) < 0.95


def test_one_group_settles_nothing():
    assert estimate(np.ones((3, 50)), [0] * 50).interval() == (-1, 1)
