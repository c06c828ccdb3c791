"""A cell beside its pin, on the items that they have in common."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import msgspec

from cot_ablation.analysis.pin_file import Pin, PinFile, Scores, rounded
from cot_ablation.core.errors import StudyError
from cot_ablation.core.results import LEFT_OUT, NOT_ASKED, Cell

_NO_REPLY = "00000000"


class Change(NamedTuple):
    metric: str
    sample: int
    was: float | None
    now: float | None


@dataclass
class Pairing:
    cell: Cell
    pin: Pin
    pinned_items: int
    scores: Scores
    places: list[tuple[int, int]]
    """For each item that both asked, its place in the cell and in the pin."""

    def _samples(self) -> Iterator[tuple[int, int]]:
        for draw in range(self.cell.draws):
            start, pinned_start = draw * self.cell.n, draw * self.pinned_items
            yield from ((start + own, pinned_start + pinned) for own, pinned in self.places)

    @cached_property
    def is_same_recording(self) -> bool:
        """An edited reply keeps its digest, and so counts as the same recording."""
        if self.has_other_prompts:
            return False
        digests = self.cell.samples.digests
        return all(f"{digests[own]:08x}" == _digest(self.pin, other) for own, other in self._samples())

    @property
    def has_other_prompts(self) -> bool:
        return self.pin.prompts != self.cell.provenance.prompts_hash

    @property
    def has_other_scorer(self) -> bool:
        return self.pin.scoring_version != self.cell.scoring_version

    def changes(self) -> list[Change]:
        """The scores of the same recording that are not as pinned."""
        if not self.is_same_recording:
            return []
        found: list[Change] = []
        for metric, pinned in self.scores.items():
            now = rounded(self.cell.scores.get(metric, [math.nan] * len(self.cell.samples.outcomes)))
            compared = (Change(metric, own, pinned[other], now[own]) for own, other in self._samples())
            found += [change for change in compared if change.was != change.now]
        # The first release scored what is now left out.
        return [change for change in found if self.cell.samples.outcomes[change.sample] not in LEFT_OUT]


def _digest(pin: Pin, sample: int) -> str:
    return pin.replies[8 * sample : 8 * sample + 8]


def _had_reply(pin: Pin, scores: Scores, sample: int) -> bool:
    """An empty reply has the digest of none at all, so only its score tells the two apart."""
    return _digest(pin, sample) != _NO_REPLY or any(column[sample] is not None for column in scores.values() if column)


def pair(cell: Cell, pins: PinFile) -> Pairing | None:
    """None unless the cell has a pin. There may be no item in common."""
    pin = pins.pin_for(cell)
    if pin is None:
        return None
    ids = pins.ids_of(pin)
    try:
        scores = msgspec.json.decode(pin.scores, type=Scores)
        if not ids or any(len(column) % len(ids) for column in scores.values()):
            raise ValueError("its scores do not fit its items")
    except ValueError as error:
        raise StudyError(f"{pins.path}: damaged pin of {pin.triple.id} ({error}). Restore it, or pin again.") from None
    # Where a row stops early follows from its scores, so an edit that moves the stop must not pass for a new recording.
    pinned_places = {item: place for place, item in enumerate(ids) if _had_reply(pin, scores, place)}
    asked = ((place, item) for place, item in enumerate(cell.items.ids) if cell.samples.outcomes[place] != NOT_ASKED)
    places = [(place, pinned_places[item]) for place, item in asked if item in pinned_places]
    return Pairing(cell, pin, len(ids), scores, places)


def drift(pairing: Pairing) -> list[str]:
    """Changes that no new version of the scoring accounts for."""
    changes = pairing.changes()
    if pairing.has_other_scorer:
        changes = [change for change in changes if change.sample in pairing.cell.samples.edited]
    found = []
    for metric in dict.fromkeys(change.metric for change in changes):
        first, *others = (change for change in changes if change.metric == metric)
        found.append(
            f"{metric} differs from its pin on {1 + len(others)} items of the same recording, first on item "
            f"{first.sample % pairing.cell.n} ({first.was} -> {first.now}). A reply or a gold answer was edited; "
            "if that is intended, run with --cot-pin"
        )
    return found
