"""Holding each cell of a run against its pin. A new recording fails only where it is significantly worse."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from cot_ablation.analysis.falls import changes, corrected, could_fail, fall_p_value
from cot_ablation.analysis.gate_outcome import NOT_SELECTED, TO_PIN, Gate, Gated, Status, UnusedPin
from cot_ablation.analysis.paired import ALPHA, matrix
from cot_ablation.analysis.pin_file import PinFile
from cot_ablation.analysis.pins import Pairing, drift, pair
from cot_ablation.core.results import Cell, Missing, Triple

_NOT_DELIVERED = ("empty", "cut off")


class _Test(NamedTuple):
    triple: Triple
    metric: str
    is_answer: bool
    items: int
    was: float
    now: float
    p_value: float
    least_p_value: float
    """What it would be if every item had fallen."""
    worse: int
    undelivered: int


def check_pins(
    selected: Mapping[Triple, Cell | Missing], failed: set[Triple], pins: PinFile, every: set[Triple]
) -> Gate:
    """`failed` are the triples whose own test failed, and `every` all that the study has."""
    cells = [result for result in selected.values() if isinstance(result, Cell)]
    pairings = {cell.triple: pair(cell, pins) for cell in cells}
    renewed = [each for each in pairings.values() if each and each.places and not each.is_same_recording]
    tested = _judge(renewed)
    gated = [
        tested.get(cell.triple) or _untested(cell, pairings[cell.triple], has_failed=cell.triple in failed)
        for cell in cells
    ]
    used = {entry.triple for entry in gated if entry.status != "not gated"}
    unused = (
        UnusedPin(triple, scoring, reason)
        for triple, scoring in pins.pinned()
        if (reason := _why_unused(selected.get(triple), scoring, is_used=triple in used, exists=triple in every))
    )
    rescored = {entry.triple for entry in gated if entry.status == "rescored"}
    return Gate(tuple(gated), tuple(unused), _notes([cell for cell in cells if cell.triple in rescored]))


def accept(cells: list[Cell], pins: PinFile) -> Gate:
    """Pin these scores, whatever was pinned before."""
    pins.store(cells)
    return Gate(tuple(Gated(cell.triple, "pinned", cell.asked, cell.asked) for cell in cells))


def _untested(cell: Cell, pairing: Pairing | None, *, has_failed: bool) -> Gated:
    """A cell that needs no statistics: it is the pinned recording, or there is nothing to compare it with."""
    if pairing is None:
        return Gated(cell.triple, "not gated", 0, cell.asked, f"no pin under {cell.scoring} scoring")
    if not pairing.places:
        return Gated(cell.triple, "not gated", 0, cell.asked, "no item in common with the pin")
    if not pairing.is_same_recording:
        return Gated(cell.triple, "not gated", 0, cell.asked, "no score in common with the pin")
    if has_failed and (edits := drift(pairing)):
        return Gated(cell.triple, "edited", len(pairing.places), cell.asked, edits[0])
    is_rescored = pairing.has_other_scorer and pairing.changes()
    return Gated(cell.triple, "rescored" if is_rescored else "matches", len(pairing.places), cell.asked)


def _why_unused(result: Cell | Missing | None, scoring: str, *, is_used: bool, exists: bool) -> str | None:
    if result is None:
        return NOT_SELECTED if exists else "the study has no such cell"
    if isinstance(result, Missing):
        return f"cell {result.status}"
    if result.scoring != scoring:
        return f"made under {scoring} scoring"
    return None if is_used else "cell not gated"


def _notes(rescored: list[Cell]) -> tuple[str, ...]:
    if not rescored:
        return ()
    cell = rescored[0]
    note = (
        f"Version {cell.scoring_version} of {cell.scoring} scoring, in this release, scores unchanged replies "
        f"differently from the version that pinned them, in {len(rescored)} cells such as {cell.triple.id}. "
        f"The model did not change. To pin the new scores, run: {TO_PIN}"
    )
    return (note,)


def _judge(pairings: list[Pairing]) -> dict[Triple, Gated]:
    """All the new recordings of a run share one rate of false alarms."""
    tests = [test for pairing in pairings for test in _tests(pairing)]
    p_values = corrected([test.p_value for test in tests], [test.is_answer for test in tests])
    by_cell: dict[Triple, list[_Test]] = {}
    for test, p_value in zip(tests, p_values, strict=True):
        by_cell.setdefault(test.triple, []).append(test._replace(p_value=p_value))
    return {
        pairing.cell.triple: _verdict(pairing, by_cell[pairing.cell.triple], len(by_cell))
        for pairing in pairings
        if pairing.cell.triple in by_cell
    }


def _verdict(pairing: Pairing, tests: list[_Test], cells: int) -> Gated:
    """`cells` is how many were tested in all."""
    cell = pairing.cell
    tests = sorted(tests, key=lambda test: not test.is_answer)
    if fall := next((test for test in tests if test.p_value < ALPHA), None):
        status, reason = _describe(fall, pairing)
        return Gated(cell.triple, status, fall.items, cell.asked, reason)
    main = tests[0]
    if not could_fail(main.least_p_value, cells):
        reason = f"too few items in common with the pin to show any fall: {main.items}"
        return Gated(cell.triple, "not gated", main.items, cell.asked, reason)
    return Gated(cell.triple, "no worse", main.items, cell.asked)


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
        change = changes(now, pinned)
        draws, is_compared, is_worse = len(change), ~np.isnan(change), change < 0
        if is_compared.any():
            yield _Test(
                triple=cell.triple,
                metric=metric,
                is_answer=metric == cell.roles.answer,
                items=int(is_compared.any(axis=0).sum()),
                was=float(pinned[:draws][is_compared].mean()),
                now=float(now[:draws][is_compared].mean()),
                p_value=float(fall_p_value(change, groups)),
                least_p_value=float(fall_p_value(np.where(is_compared, -1.0, 0.0), groups)),
                worse=int(is_worse.sum()),
                undelivered=int((is_worse & is_undelivered[:draws]).sum()),
            )


def _describe(test: _Test, pairing: Pairing) -> tuple[Status, str]:
    fall = (
        f"{test.metric} fell from {100 * test.was:.1f} to {100 * test.now:.1f} on {test.items} items "
        f"(corrected p = {test.p_value:.2g})"
    )
    if 2 * test.undelivered >= test.worse:
        return "outage", (
            f"OUTAGE {test.triple.id}: {fall}, but {test.undelivered} of the {test.worse} worse replies are empty "
            "or cut off. Check the server and `max_tokens`, then record again with --cot-afresh."
        )
    sentences = [f"REGRESSION {test.triple.id}: {fall}, with {test.worse} replies worse."]
    if pairing.has_other_prompts:
        sentences.append("The prompts or the request's parameters are not the pinned ones.")
    if pairing.has_other_scorer:
        sentences.append("The pin was scored by another version of the scoring, which may explain part of it.")
    return "regression", " ".join([*sentences, "To accept it, run with --cot-pin."])
