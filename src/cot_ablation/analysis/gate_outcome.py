"""What the gate did with each cell and each pin, and how that is said."""

from collections import defaultdict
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
        cells: dict[str, list[Triple]] = defaultdict(list)
        for cell in sorted(self.cells, key=lambda cell: list(_WORDING).index(cell.status)):
            cells[_heading(cell)].append(cell.triple)
        pins: dict[str, list[Triple]] = defaultdict(list)
        for pin in self.unused_pins:
            pins[pin.reason].append(pin.triple)

        ran = [cell.triple for cell in self.cells]
        lines = [f"{heading}: {_names(triples, ran)}" for heading, triples in cells.items()]
        every = [*ran, *(pin.triple for pin in self.unused_pins)]
        for reason, triples in pins.items():
            names = _count(len(triples), "pin") if reason == NOT_SELECTED else _listed(triples, every)
            lines.append(f"pins unused ({reason}): {names}")
        if any(cell.status == "not gated" for cell in self.cells):
            lines.append(f"to pin the present scores, run: {TO_PIN}")
        return lines


def _heading(cell: Gated) -> str:
    wording = _WORDING[cell.status]
    if cell.status == "not gated":
        return f"{wording} ({cell.reason})"
    return wording if cell.items == cell.of_items else f"{wording} (on {cell.items} of {cell.of_items} items)"


def _names(triples: list[Triple], ran: list[Triple]) -> str:
    return f"all {len(ran)} cells of this run" if len(triples) == len(ran) > 1 else _listed(triples, ran)


def _listed(triples: list[Triple], every: list[Triple]) -> str:
    """Cells that are all that a model has on a dataset are named together."""
    others = {(each.model, each.dataset) for each in set(every).difference(triples)}
    together: dict[tuple[str, str], list[str]] = defaultdict(list)
    for triple in triples:
        together[triple.model, triple.dataset].append(triple.id)
    names = []
    for (model, dataset), ids in together.items():
        is_whole = len(ids) > 1 and (model, dataset) not in others
        names += [f"{len(ids)} cells of {model} on {dataset}"] if is_whole else ids
    rest = f", and {len(names) - _MOST_NAMES} more in results.json" if names[_MOST_NAMES:] else ""
    return ", ".join(names[:_MOST_NAMES]) + rest


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
