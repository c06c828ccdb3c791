"""The rows of a dataset file, whatever its format."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import MAX_DATASET_BYTES, check_size, read_text

Names = Mapping[str, Sequence[str]]
"""For each field, the column names that may hold it."""

_REQUIRED = ("question", "answer")
_AFTER_ANSWER = "the cell after the answer"
_THOUSANDS_APART = re.compile(r"\D{0,2}\d{1,3},\d{3}(?:\.\d+)?")
_LINE = re.compile(r".*\n|.+")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    fields: dict[str, Any]
    semicolons: bool = False
    """Files with semicolons tend to come from places that write 1.200 for twelve hundred."""


def read_rows(path: Path, names: Names) -> Iterator[Row]:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise StudyError(f"{path}: unknown format; use one of {', '.join(_READERS)}")
    check_size(path, MAX_DATASET_BYTES)
    try:
        yield from reader(path, names)
    except ModuleNotFoundError as error:
        raise StudyError(f"{path}: reading this format needs `pip install {error.name}`") from None


def _normalised(name: object) -> str:
    return "_".join(str(name).casefold().replace("-", " ").split())


def _positions(header: Sequence[object], names: Names, place: str) -> dict[str, int]:
    cells = list(map(_normalised, header))
    found = {}
    for field, accepted in names.items():
        if name := next((name for name in map(_normalised, accepted) if name in cells), None):
            if cells.count(name) > 1:
                raise StudyError(f"{place}: two columns are called `{name}`")
            found[field] = cells.index(name)
    return found


def _no_header(place: str | Path, names: Names) -> StudyError:
    wanted = " and ".join(f"`{names[field][0]}`" for field in _REQUIRED)
    return StudyError(
        f"{place}: found no columns {wanted}; name yours in datasets.toml, "
        'as in columns = { question = "problem", answer = "target" }'
    )


def _is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _below_header(rows: Iterable[Sequence[object]], names: Names, path: Path) -> Iterator[Row]:
    """The header is the first row that holds the question and answer columns."""
    positions: dict[str, int] = {}
    header: list[object] = []
    for number, cells in enumerate(rows, 1):
        place = f"{path}, row {number}"
        if not header:
            positions = _positions(cells, names, place)
            if positions.keys() >= set(_REQUIRED):
                header = list(cells[: max(at for at, cell in enumerate(cells) if not _is_blank(cell)) + 1])
                positions[_AFTER_ANSWER] = positions["answer"] + 1
        elif list(cells[: len(header)]) == header:
            raise StudyError(f"{place}: the header again, as if two files were joined; delete this row")
        elif not all(map(_is_blank, cells[len(header) :])):
            raise StudyError(f"{place}: more cells than the header; put quotes around text that holds the separator")
        elif not all(map(_is_blank, cells)):
            yield Row(place, {field: cells[at] if at < len(cells) else None for field, at in positions.items()})


def _checked_for_split_cells(rows: Iterable[Row], delimiter: str) -> Iterator[Row]:
    """A missing or stray quote can move text between cells and leave the row's width as it should be."""
    some_end_at_answer = False
    suspicion: StudyError | None = None
    for row in rows:
        question, answer, after = (str(row.fields[field] or "") for field in (*_REQUIRED, _AFTER_ANSWER))
        if delimiter == "\t" and "\t" in question and "\n" in question:
            raise StudyError(f"{row.place}: the question holds further rows; look for an unmatched quote")
        if delimiter == "," and after:
            splits_question = answer.endswith("?") and not question.endswith("?")
            if splits_question or _THOUSANDS_APART.fullmatch(f"{answer},{after}"):
                error = StudyError(f"{row.place}: a comma seems to split a cell near `{answer},{after}`; quote it")
                if splits_question or row.fields.get("steps") == after != answer:
                    raise error
                suspicion = suspicion or error
        some_end_at_answer |= row.fields[_AFTER_ANSWER] is None
        if suspicion and some_end_at_answer:
            raise suspicion
        yield Row(row.place, row.fields, semicolons=delimiter == ";")


def _lines(text: str) -> Iterator[str]:
    """One at a time. `io.StringIO` would hold a copy of four bytes a character."""
    return (line[0] for line in _LINE.finditer(text))


def _delimited(path: Path, names: Names) -> Iterator[Row]:
    text = read_text(path, MAX_DATASET_BYTES)

    def holds_header(line: str, delimiter: str) -> bool:
        cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
        return _positions(cells, names, str(path)).keys() >= set(_REQUIRED)

    delimiter = next((mark for line in _lines(text) for mark in ",;\t|" if holds_header(line, mark)), None)
    if delimiter is None:
        raise _no_header(path, names)
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        yield from _checked_for_split_cells(_below_header(reader, names, path), delimiter)
    except csv.Error as error:
        raise StudyError(f"{path}, line {reader.line_num}: {error}; look for an unmatched quote") from None


def _from_records(records: Iterable[tuple[str, object]], names: Names) -> Iterator[Row]:
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for place, record in records:
        if not isinstance(record, dict):
            raise StudyError(f"{place}: expected an object with a question and an answer")
        keys = tuple(record)
        if keys not in layouts:
            layouts[keys] = _positions(keys, names, place)
            if not layouts[keys].keys() >= set(_REQUIRED):
                raise _no_header(place, names)
        yield Row(place, {field: record[keys[at]] for field, at in layouts[keys].items()})


def _json_records(path: Path) -> Iterator[tuple[str, object]]:
    """An array of objects or a run of them: Hugging Face exports JSON Lines under the name `.json`."""
    text = read_text(path, MAX_DATASET_BYTES).rstrip()
    decoder, at, line = json.JSONDecoder(), 0, 1
    while at < len(text):
        start = space.end() if (space := _SPACE.match(text, at)) else at
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise StudyError(f"{path}: not valid JSON: {error}") from None
        if isinstance(value, list):
            yield from ((f"{path}, item {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value
        line += text.count("\n", start, at)


def _json(path: Path, names: Names) -> Iterator[Row]:
    return _from_records(_json_records(path), names)


def _parquet(path: Path, names: Names) -> Iterator[Row]:
    import pyarrow.parquet

    try:
        records = pyarrow.parquet.read_table(path).to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise StudyError(f"{path}: not a readable Parquet file ({error})") from None
    return _from_records(((f"{path}, row {number}", record) for number, record in enumerate(records, 1)), names)


def _xlsx(path: Path, names: Names) -> Iterator[Row]:
    import openpyxl

    def shown(cell: Any) -> object:
        is_percentage = isinstance(cell.value, int | float) and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
        return cell.value * 100 if is_percentage else cell.value

    try:
        sheets = [
            [list(map(shown, row)) for row in sheet.iter_rows()]
            for sheet in openpyxl.load_workbook(path, data_only=True).worksheets
        ]
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise StudyError(f"{path}: not a readable xlsx file ({error})") from None
    tables = [rows for sheet in sheets if (rows := list(_below_header(sheet, names, path)))]
    if not tables:
        raise _no_header(path, names)
    if len(tables) > 1:
        raise StudyError(f"{path}: {len(tables)} sheets hold questions; keep one of them in the file")
    return iter(tables[0])


_READERS: dict[str, Callable[[Path, Names], Iterator[Row]]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".json": _json,
    ".jsonl": _json,
    ".ndjson": _json,
    ".parquet": _parquet,
    ".xlsx": _xlsx,
}
