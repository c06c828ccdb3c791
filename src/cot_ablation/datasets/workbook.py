"""xlsx files."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import check_choices
from cot_ablation.datasets.cells import Record
from cot_ablation.datasets.column_advice import header_not_found
from cot_ablation.datasets.columns import ColumnFinder
from cot_ablation.datasets.grid import below_header
from cot_ablation.datasets.refusals import line

_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|\\.')
_DIGITS_SHOWN = 15


def read_workbook(path: Path, finder: ColumnFinder) -> Iterator[Record]:
    import openpyxl

    try:
        # Read-only mode streams the cells that exist. The usual mode makes one for every place up to the last.
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            sheet = _sheet_with_questions({sheet.title: sheet for sheet in book.worksheets}, finder, str(path))
            yield from below_header(_rows(sheet), finder, str(path))
    except StudyError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise StudyError(f"{path}: not a readable xlsx file ({error})") from None


def _sheet_with_questions(sheets: dict[str, Any], finder: ColumnFinder, file: str) -> Any:
    if chosen := finder.dataset.rows:
        check_choices("sheet", [chosen], sheets, file)
        sheets = {chosen: sheets[chosen]}
    titles = [title for title, sheet in sheets.items() if any(below_header(_rows(sheet), finder, file))]
    if not titles:
        raise header_not_found((row for sheet in sheets.values() for row in _rows(sheet) if row), finder, file)
    if len(titles) > 1:
        raise StudyError(
            f"{file}: {len(titles)} sheets hold questions ({', '.join(titles)}). "
            f"Name one in datasets.toml:{line('rows', titles[0])}"
        )
    return sheets[titles[0]]


def _rows(sheet: Any) -> Iterator[list[object]]:
    sheet.reset_dimensions()  # A sheet's stated size counts cells that hold a format and nothing else.
    for cells in sheet.iter_rows():
        values = [cell.value for cell in cells]
        if values.count(None) == len(values):
            yield []
            continue
        while values[-1] is None:
            values.pop()
        yield list(map(_shown, cells[: len(values)]))


def _shown(cell: Any) -> object:
    is_number = isinstance(cell.value, int | float) and not isinstance(cell.value, bool)
    if is_number and "%" in _LITERAL_IN_FORMAT.sub("", cell.number_format):
        return float(f"{cell.value * 100:.{_DIGITS_SHOWN}g}")
    return cell.value
