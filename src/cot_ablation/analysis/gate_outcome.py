"""What the gate did with each cell and each pin, and how that is said."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cot_ablation.core.results import Triple

Status = Literal["regression", "outage", "edited", "not gated", "rescored", "no worse", "matches", "pinned"]
NOT_SELECTED = "not selected"
TO_PIN = "pytest evals --cot-pin"

_WORDING: dict[Status, str] = {
    "regression": "FAILED, worse than pinned",
    "outage": "FAILED, replies empty or cut off",
    "edited": "FAILED, the pinned recording scores otherwise",
    "not gated": "NOT GATED",
    "rescored": "the pinned recording, under a new version of the scoring",
    "no worse": "a new recording, not significantly worse",
    "matches": "exactly as pinned",
    "pinned": "newly pinned",
}
_MOST_NAMES = 6


class Gated(NamedTuple):
    triple: Triple
    status: Status
    items: int
    """How many of the cell's items were compared with the pin."""
    of_items: int
    reason: str = ""
    """Why it failed, or was not gated."""


class UnusedPin(NamedTuple):
    triple: Triple
    scoring: str
    reason: str


@dataclass(frozen=True)
class Gate:
    cells: tuple[Gated, ...] = ()
    unused_pins: tuple[UnusedPin, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def alarms(self) -> list[Gated]:
        """Those that fail only here. An edited recording has already failed its own test."""
        return [cell for cell in self.cells if cell.status in ("regression", "outage")]

    @property
    def lines(self) -> list[str]:
        """They account for every cell and every pin, the worst news first."""
        lines = [*self._cell_lines(), *self._pin_lines()]
        if any(cell.status == "not gated" for cell in self.cells):
            lines.append(f"to pin the present scores, run: {TO_PIN}")
        return lines

    def _cell_lines(self) -> Iterator[str]:
        by_heading: dict[str, list[Triple]] = defaultdict(list)
        for cell in sorted(self.cells, key=lambda cell: list(_WORDING).index(cell.status)):
            by_heading[_heading(cell)].append(cell.triple)
        named: set[Triple] = set()
        for heading, triples in by_heading.items():
            if len(triples) == len(self.cells) > 1:
                yield f"{heading}: all {len(triples)} cells of this run"
            else:
                yield f"{heading}: {_listed(triples, {cell.triple for cell in self.cells}, named)}"
            named.update(triples)

    def _pin_lines(self) -> Iterator[str]:
        by_reason: dict[str, list[Triple]] = defaultdict(list)
        for pin in self.unused_pins:
            by_reason[pin.reason].append(pin.triple)
        every = {entry.triple for entry in self.cells} | {pin.triple for pin in self.unused_pins}
        for reason, triples in by_reason.items():
            if reason == NOT_SELECTED:
                yield f"pins unused ({reason}): {len(triples)}"
            else:
                yield f"pins unused ({reason}): {_listed(triples, every, set())}"


def _heading(cell: Gated) -> str:
    wording = _WORDING[cell.status]
    if cell.status == "not gated":
        return f"{wording} ({cell.reason})"
    return wording if cell.items == cell.of_items else f"{wording} (on {cell.items} of {cell.of_items} items)"


def _listed(triples: list[Triple], every: set[Triple], named: set[Triple]) -> str:
    """Where these are all of a model's cells on a dataset, but for those already `named`, they are counted."""
    incomplete = {(each.model, each.dataset) for each in every.difference(triples, named)}
    begun = {(each.model, each.dataset) for each in named}
    together: dict[tuple[str, str], list[str]] = defaultdict(list)
    for triple in triples:
        together[triple.model, triple.dataset].append(triple.id)
    names = []
    for (model, dataset), ids in together.items():
        if len(ids) == 1 or (model, dataset) in incomplete:
            names += ids
        else:
            which = "the other" if (model, dataset) in begun else "the"
            names.append(f"{which} {len(ids)} cells of {model} on {dataset}")
    rest = f", and {len(names) - _MOST_NAMES} more in results.json" if names[_MOST_NAMES:] else ""
    return ", ".join(names[:_MOST_NAMES]) + rest
