"""Rows of cells under a header, as in a CSV file or a sheet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import Record, is_blank
from cot_ablation.datasets.columns import ColumnFinder


def below_header(rows: Iterable[Sequence[object]], finder: ColumnFinder, file: str) -> Iterator[Record]:
    """Unless the dataset states it, the header is the first row that holds the question and answer columns."""
    header: list[object] = list(finder.dataset.header or ())
    keys = _distinct(header)
    is_first = bool(header)
    for number, cells in enumerate(rows, 1):
        if not cells or all(map(is_blank, cells)):
            continue
        place = f"{file}, row {number}"
        if not header:
            if finder.is_header(cells, place):
                width = 1 + max(at for at, cell in enumerate(cells) if not is_blank(cell))
                header = list(cells[:width])
                keys = _distinct(header)
        elif is_first and finder.is_header(cells, place):
            raise StudyError(f"{place}: the file has a header of its own; delete `header` from datasets.toml")
        elif cells[0] == header[0] and list(cells[: len(header)]) == header:
            raise StudyError(f"{place}: the header again, as if two files were joined; delete this row")
        elif len(cells) > len(header) and not all(map(is_blank, cells[len(header) :])):
            raise StudyError(f"{place}: more cells than the header; put quotes around text that holds the separator")
        else:
            is_first = False
            yield Record(place, dict(zip_longest(keys, cells[: len(keys)])))


def _distinct(header: list[object]) -> list[str]:
    """A repeated name gets a trailing space: it keeps its cell, and still counts as the same name."""
    keys: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        key = f"column {number}" if is_blank(cell) else str(cell)
        while key in keys:
            key += " "
        keys[key] = None
    return list(keys)
