"""Pinned scores: the paper's published values, and a study's own."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from cot_ablation.files import json_rows, read_versioned, write_file
from cot_ablation.results import Cell, Column, Triple

VERSION = 1
_PUBLISHED_TOLERANCE = 1e-6


class Pin(msgspec.Struct, frozen=True, omit_defaults=True):
    setting: str
    dataset: str
    model: str
    scoring: str
    items: str
    metrics: dict[str, float]
    recording: str | None = None
    """None for a published value, which every recording of the triple must match."""
    scores: dict[str, Column] = {}

    @property
    def key(self) -> tuple[Triple, str, str]:
        return Triple(self.setting, self.dataset, self.model), self.scoring, self.items


class _Document(msgspec.Struct):
    version: int
    pins: list[Pin]


def _read(path: Path) -> dict[tuple[Triple, str, str], Pin]:
    return {pin.key: pin for pin in read_versioned(path, _Document, VERSION, "pin file").pins} if path.exists() else {}


def _key(cell: Cell) -> tuple[Triple, str, str]:
    """A pin applies only to the same scoring and the same items."""
    return cell.triple, cell.scoring, cell.provenance.items_hash


def _recording(cell: Cell) -> str:
    return f"{cell.provenance.prompts_hash}-{cell.provenance.recording_hash}"


def _rounded(column: Column) -> Column:
    return [None if value is None else round(value, 6) for value in column]


class Pins:
    def __init__(self, reporting: Path) -> None:
        self.path = reporting / "pins.json"
        self.published = _read(reporting / "published.json")
        self.own = _read(self.path)

    def drift(self, cell: Cell, *, repinning: bool = False) -> list[str]:
        """How the cell departs from pins that it must match exactly."""
        found = []
        if pin := self.published.get(_key(cell)):
            found += [
                f"{metric} is {cell.metrics.get(metric, 0):.6f}, but the published value is {value:.6f}"
                for metric, value in pin.metrics.items()
                if abs(cell.metrics.get(metric, 0) - value) > _PUBLISHED_TOLERANCE
            ]
        pin = self.own.get(_key(cell))
        if pin and pin.recording == _recording(cell) and not repinning:
            for metric, pinned in pin.scores.items():
                pairs = enumerate(zip(pinned, _rounded(cell.scores.get(metric, [None] * len(pinned))), strict=False))
                if changed := [(index % cell.n, was, now) for index, (was, now) in pairs if was != now]:
                    index, was, now = changed[0]
                    found.append(
                        f"{metric} differs from its pin on {len(changed)} items of the same recording, first on "
                        f"item {index} ({was} -> {now}); if that is intended, run with --cot-pin"
                    )
        return found

    def from_another_recording(self, cell: Cell) -> Pin | None:
        pin = self.own.get(_key(cell))
        return pin if pin and pin.recording != _recording(cell) else None

    def store(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            self.own[_key(cell)] = Pin(
                *cell.triple,
                scoring=cell.scoring,
                items=cell.provenance.items_hash,
                metrics={metric: round(value, 6) for metric, value in cell.metrics.items()},
                recording=_recording(cell),
                scores={metric: _rounded(column) for metric, column in cell.scores.items()},
            )
        rows = json_rows(pin for _, pin in sorted(self.own.items()))
        write_file(self.path, b'{"version": %d, "pins": %b}\n' % (VERSION, rows), durable=True)
