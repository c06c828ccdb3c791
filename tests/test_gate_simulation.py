"""How often the gate catches a fall, and how often it fails an unchanged model. With `-s` it prints the rates."""

import numpy as np
import pytest

from cot_ablation.analysis.falls import changes, corrected, fall_p_value
from cot_ablation.analysis.paired import ALPHA

ITEMS = 100
CELLS = 11
"""One model on one dataset, with every default setting recorded anew."""
RUNS = 20_000
POOL = 10 * RUNS
"""How many unchanged cells the runs are put together from."""


def coins(random, runs, draws, level, fall):
    """The worst case for pairing: no item is harder than another, so each reply is right by chance alone."""
    pinned, now = random.random((2, runs, draws, ITEMS), dtype=np.float32)
    return pinned < level, now < level - fall


def items(random, runs, draws, level, fall):
    """Half of the replies are decided by how hard their item is, and the others by chance."""
    hardness = random.random((runs, 1, ITEMS), dtype=np.float32)
    luck, choice = random.random((2, 2, runs, draws, ITEMS), dtype=np.float32)
    pinned, now = np.where(choice < 0.5, hardness, luck)
    return pinned < level, now < level - fall


def uneven(random, runs, draws, level, fall):
    """The draws lie up to 30 points apart, and the fall hits some far harder than others."""
    spread = np.linspace(-0.15, 0.15, draws)[:, np.newaxis]
    return coins(random, runs, draws, level + spread, fall * (1 + 5 * spread))


def p_values(model, random, runs, draws, level, fall=0.0):
    chunks = (model(random, 200, draws, level, fall) for _ in range(runs // 200))
    return np.concatenate([fall_p_value(changes(np.float32(now), np.float32(pinned))) for pinned, now in chunks])


def unchanged_runs(model, random, draws, level, cells):
    """Each cell has an answer score and two Inter. scores. They are independent, which gives the most false alarms."""
    return random.choice(p_values(model, random, POOL, draws, level), (RUNS, 3 * cells))


def alarms(runs):
    is_answer = [place % 3 == 0 for place in range(runs.shape[1])]
    return np.array([corrected(run, is_answer) for run in runs.tolist()]) < ALPHA


def share_caught(unchanged, fallen):
    """With the first cell's answer score fallen, and that very score blamed."""
    return alarms(np.column_stack([fallen, unchanged[:, 1:]]))[:, 0].mean()


@pytest.mark.parametrize(("model", "draws"), [(coins, 1), (coins, 2), (coins, 10), (items, 1), (uneven, 3)])
def test_it_catches_a_fall_of_30_points_in_one_cell_and_passes_an_unchanged_model(model, draws):
    random = np.random.default_rng(draws)
    runs = unchanged_runs(model, random, draws, 0.8, CELLS)
    false_alarms = alarms(runs).any(axis=1).mean()
    caught = share_caught(runs, p_values(model, random, RUNS, draws, 0.8, fall=0.3))

    print(f"{model.__name__}, {draws} draws: caught {caught:.1%}, false alarms {false_alarms:.1%}")
    assert caught >= 0.95
    assert false_alarms <= 0.05


@pytest.mark.parametrize("level", [0.5, 0.9, 0.97])
def test_a_lone_cell_is_no_likelier_to_fail(level):
    runs = unchanged_runs(coins, np.random.default_rng(0), 1, level, cells=1)
    assert alarms(runs).any(axis=1).mean() <= 0.05


@pytest.mark.parametrize(("pinned_draws", "draws"), [(1, 10), (10, 1)])
def test_another_number_of_draws_raises_no_false_alarms(pinned_draws, draws):
    pinned, now = coins(np.random.default_rng(0), 2000, 10, 0.98, 0.0)
    found = fall_p_value(changes(now[:, :draws] * 1.0, pinned[:, :pinned_draws] * 1.0))
    assert (found < ALPHA).mean() <= 0.05


@pytest.mark.parametrize(("level", "cells", "least"), [(0.65, CELLS, 0.94), (0.8, 4 * CELLS, 0.9)])
def test_the_hardest_cases_are_as_the_manual_states(level, cells, least):
    random = np.random.default_rng(0)
    runs = unchanged_runs(coins, random, 1, level, cells)
    caught = share_caught(runs, p_values(coins, random, RUNS, 1, level, fall=0.3))

    print(f"from {level:.0%}, among {cells} cells: caught {caught:.1%}")
    assert caught >= least
