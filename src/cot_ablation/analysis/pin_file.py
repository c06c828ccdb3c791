"""`reporting/pins.json`: each item's scores, as a study's owner last accepted them."""

import math
from collections.abc import Iterable
from pathlib import Path

import msgspec

from cot_ablation.core.files import fingerprint, json_rows, read_versioned, write_file
from cot_ablation.core.results import Cell, Triple

VERSION = 2
PLACES = 6
Scores = dict[str, list[float | None]]


class Pin(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    setting: str
    dataset: str
    model: str
    scoring: str
    scoring_version: int
    limit: int | None = None
    items: str
    """The name of its list of item ids."""
    metrics: dict[str, float]
    prompts: str
    replies: str
    """The digest of each sample's reply, in eight characters. Empty if they are not known."""
    scores: msgspec.Raw
    """`Scores`, left undecoded until its cell is run."""

    @property
    def triple(self) -> Triple:
        return Triple(self.setting, self.dataset, self.model)


class _Document(msgspec.Struct):
    version: int
    items: dict[str, str]
    pins: list[Pin]


class PinFile:
    def __init__(self, path: Path, *, empty: bool = False) -> None:
        self.path = path
        self._item_lists: dict[str, str] = {}
        self._pins: dict[tuple[Triple, str], dict[int | None, Pin]] = {}
        if path.exists() and not empty:
            document = read_versioned(path, _Document, VERSION, "pin file")
            self._item_lists = document.items
            for pin in document.pins:
                self._pins.setdefault((pin.triple, pin.scoring), {})[pin.limit] = pin

    def pin_for(self, cell: Cell) -> Pin | None:
        """The one made under the same `--cot-limit`, or else the widest."""
        by_limit = self._pins.get((cell.triple, cell.scoring), {})
        return by_limit.get(cell.limit) or max(by_limit.values(), key=lambda pin: pin.limit or math.inf, default=None)

    def pinned(self) -> list[tuple[Triple, str]]:
        """Each triple that has a pin, with the scoring."""
        return list(self._pins)

    def ids_of(self, pin: Pin) -> list[str]:
        return self._item_lists.get(pin.items, "").split()

    def put(self, pin: Pin, ids: list[str]) -> None:
        self._item_lists[pin.items] = " ".join(ids)
        self._pins.setdefault((pin.triple, pin.scoring), {})[pin.limit] = pin

    def store(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            if cell.limit is None:  # Pins of some of its items would contradict this one.
                self._pins.pop((cell.triple, cell.scoring), None)
            self.put(pin_of(cell), cell.items.ids)
        self.save()

    def drop(self, triples: set[Triple]) -> None:
        self._pins = {key: pins for key, pins in self._pins.items() if key[0] not in triples}
        self.save()

    def save(self) -> None:
        pins = [pin for by_limit in self._pins.values() for pin in by_limit.values()]
        pins.sort(key=lambda pin: (pin.triple, pin.scoring, pin.limit or 0))
        lists = {name: self._item_lists.get(name, "") for name in sorted({pin.items for pin in pins})}
        head = msgspec.json.format(msgspec.json.encode({"version": VERSION, "items": lists}), indent=1)
        write_file(self.path, head.removesuffix(b"\n}") + b',\n "pins": ' + json_rows(pins) + b"\n}\n", durable=True)


def rounded(column: Iterable[float]) -> list[float | None]:
    return [None if math.isnan(value) else round(value, PLACES) for value in column]


def pin_of(cell: Cell) -> Pin:
    return Pin(
        **cell.triple._asdict(),
        scoring=cell.scoring,
        scoring_version=cell.scoring_version,
        limit=cell.limit,
        items=fingerprint(cell.items.ids),
        metrics={metric: round(value, PLACES) for metric, value in cell.metrics.items()},
        prompts=cell.provenance.prompts_hash,
        replies="".join(f"{digest:08x}" for digest in cell.samples.digests),
        scores=msgspec.Raw(msgspec.json.encode({metric: rounded(column) for metric, column in cell.scores.items()})),
    )
