"""The paper's published scores, which its own generations must give."""

from pathlib import Path

import msgspec

from cot_ablation.core.files import read_versioned
from cot_ablation.core.results import Cell, Triple

VERSION = 1
_TOLERANCE = 1e-6


class _Entry(msgspec.Struct):
    setting: str
    dataset: str
    model: str
    scoring: str
    metrics: dict[str, float]


class _Document(msgspec.Struct):
    version: int
    pins: list[_Entry]


class Published:
    def __init__(self, path: Path) -> None:
        entries = read_versioned(path, _Document, VERSION, "pin file").pins if path.exists() else []
        self._metrics = {(Triple(e.setting, e.dataset, e.model), e.scoring): e.metrics for e in entries}

    def drift(self, cell: Cell) -> list[str]:
        """They hold for the release's generations on all of its items."""
        if cell.limit or cell.provenance.source is None:
            return []
        return [
            f"{metric} is {cell.metrics.get(metric, 0):.6f}, but the published value is {value:.6f}"
            for metric, value in self._metrics.get((cell.triple, cell.scoring), {}).items()
            if abs(cell.metrics.get(metric, 0) - value) > _TOLERANCE
        ]
