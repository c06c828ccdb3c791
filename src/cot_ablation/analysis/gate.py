"""Whether a new recording is significantly worse than the pinned one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cot_ablation.analysis.paired import ALPHA, estimate, holm, matrix, paired_p_value
from cot_ablation.analysis.pin_file import PinFile
from cot_ablation.analysis.pins import Pairing, pair
from cot_ablation.core.results import Cell, Triple

_NOT_DELIVERED = ("empty", "cut off")
_ROUNDING = 1e-5


class _Test(NamedTuple):
    triple: Triple
    metric: str
    change: float
    p_value: float
    worse: int
    undelivered: int
    has_other_scorer: bool


def check_pins(cells: list[Cell], pins: PinFile) -> tuple[list[str], list[str]]:
    """The alarms, and notes on where the pins did less than their owner may think.

    The tests are one-sided and paired, and corrected across all the cells and metrics that have a new recording.
    """
    tests: list[_Test] = []
    rescored, unrelated = [], []
    for cell in cells:
        if (pairing := pair(cell, pins)) is None:
            continue
        if not pairing.places:
            unrelated.append(cell.triple.id)
        elif not pairing.is_same_recording:
            tests += _tests(pairing)
        elif pairing.has_other_scorer and pairing.changes():
            rescored.append(cell)
    corrected = holm([test.p_value for test in tests])
    alarms = [_describe(test, p_value) for test, p_value in zip(tests, corrected, strict=True) if p_value < ALPHA]
    return alarms, _notes(rescored, unrelated)


def _notes(rescored: list[Cell], unrelated: list[str]) -> list[str]:
    notes = []
    if rescored:
        cell = rescored[0]
        notes.append(
            f"Version {cell.scoring_version} of {cell.scoring} scoring, in this release, scores unchanged replies "
            f"differently from the version that pinned them, in {len(rescored)} cells such as {cell.triple.id}. "
            "The model did not change. To pin the new scores, run: pytest evals --cot-pin"
        )
    if unrelated:
        notes.append(
            f"{len(unrelated)} cells, such as {unrelated[0]}, share no item with their pins and were not gated. "
            "To pin them, run: pytest evals --cot-pin"
        )
    return notes


def _tests(pairing: Pairing) -> Iterator[_Test]:
    cell = pairing.cell
    own_places, pinned_places = np.array(pairing.places).T
    is_undelivered = np.array([outcome in _NOT_DELIVERED for outcome in cell.samples.outcomes])
    is_undelivered = is_undelivered.reshape(-1, cell.n)[:, own_places]
    groups = None if cell.items.groups is None else np.array(cell.items.groups)[own_places]
    for metric in cell.roles.in_table:
        if metric not in pairing.scores or metric not in cell.metrics:
            continue
        now = matrix(cell.scores[metric], cell.n)[:, own_places]
        pinned = matrix(pairing.scores[metric], pairing.pinned_items)[:, pinned_places]
        if len(pinned) not in (1, len(now)):
            pinned = pinned.mean(axis=0, keepdims=True)
        if np.isnan(now - pinned).any(axis=0).all():
            continue
        change = estimate(now - pinned).value
        p_value = paired_p_value(now, pinned, groups) / 2 if change < 0 else 1.0
        is_worse = now - pinned < -_ROUNDING
        undelivered = int((is_worse & is_undelivered).sum())
        yield _Test(cell.triple, metric, change, p_value, int(is_worse.sum()), undelivered, pairing.has_other_scorer)


def _describe(test: _Test, p_value: float) -> str:
    drop = f"{test.metric} is {-100 * test.change:.1f} points below its pin (corrected p = {p_value:.2g})"
    if 2 * test.undelivered >= test.worse:
        return (
            f"OUTAGE {test.triple.id}: {drop}, but {test.undelivered} of the {test.worse} worse replies are empty "
            "or cut off. Check the server and `max_tokens`, then record again with --cot-afresh."
        )
    message = f"REGRESSION {test.triple.id}: {drop}, with {test.worse} replies worse."
    if test.has_other_scorer:
        message += " The pin was scored by another version of the scoring, which may explain part of it."
    return f"{message} To accept it, run with --cot-pin."
