"""CSV and TSV files."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import MAX_DATASET_BYTES, read_text
from cot_ablation.datasets.cells import Record
from cot_ablation.datasets.column_advice import header_not_found
from cot_ablation.datasets.columns import ColumnFinder
from cot_ablation.datasets.grid import below_header

_DELIMITERS = ",;\t|"
_LINE = re.compile(r".*\n|.+")
_EXCEL_HINT = re.compile(r"\Asep=.\n")
_THOUSANDS_APART = re.compile(r"\D{0,2}\d{1,3},\d{3}(?:\.\d+)?")
_SAMPLED_ROWS = 50


def read_delimited(path: Path, finder: ColumnFinder) -> Iterator[Record]:
    text = _EXCEL_HINT.sub("\n", read_text(path, MAX_DATASET_BYTES))
    delimiter = _likeliest_delimiter(text) if finder.dataset.header else _delimiter_of_header(text, finder, str(path))
    if delimiter is None:
        raise header_not_found(_first_rows(text, _likeliest_delimiter(text)), finder, str(path))
    reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        yield from _checked_for_split_cells(below_header(reader, finder, str(path)), finder, delimiter)
    except csv.Error as error:
        raise StudyError(f"{path}, line {reader.line_num}: {error}; look for an unmatched quote") from None


def _lines(text: str) -> Iterator[str]:
    """One at a time. `io.StringIO` would hold a copy of four bytes a character."""
    return (line[0] for line in _LINE.finditer(text))


def _delimiter_of_header(text: str, finder: ColumnFinder, file: str) -> str | None:
    for line in _lines(text):
        for delimiter in filter(line.__contains__, _DELIMITERS):
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            if finder.is_header(cells, file):
                return delimiter
    return None


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(_lines(text[:100_000]), delimiter=delimiter, skipinitialspace=True)
    return list(islice(filter(None, rows), _SAMPLED_ROWS))


def _likeliest_delimiter(text: str) -> str:
    """The one that parts most rows. In a tie, the one that is rarest in prose."""
    return max("\t;|,", key=lambda delimiter: sum(len(row) > 1 for row in _first_rows(text, delimiter)))


def _checked_for_split_cells(records: Iterator[Record], finder: ColumnFinder, delimiter: str) -> Iterable[Record]:
    """A missing or stray quote can move text between cells and leave the row's width as it should be."""
    first = next(records, None)
    if first is None:
        return
    routes = finder.routes(first.cells, first.place)
    if routes.lacking:
        raise StudyError(f"{first.place}: `header` in datasets.toml names no column `{routes.lacking[0]}`")
    keys = [*first.cells, ""]
    answer_key = str(routes.fields["answer"][0])
    question_key = str((routes.fields.get("question") or list(routes.in_template.values())[-1])[0])
    after_key = keys[keys.index(answer_key) + 1]
    steps_follow = routes.fields.get("steps") == (after_key,)
    some_end_at_answer = False
    suspicion: StudyError | None = None
    for record in chain([first], records):
        question, answer = record.cells[question_key] or "", record.cells[answer_key] or ""
        after = record.cells.get(after_key)
        if delimiter == "\t" and "\t" in question and "\n" in question:
            raise StudyError(f"{record.place}: the question holds further rows; look for an unmatched quote")
        if delimiter == "," and after:
            splits_question = answer.endswith("?") and not question.endswith("?")
            if splits_question or _THOUSANDS_APART.fullmatch(f"{answer},{after}"):
                error = StudyError(f"{record.place}: a comma seems to split a cell near `{answer},{after}`; quote it")
                if splits_question or (steps_follow and after != answer):
                    raise error
                suspicion = suspicion or error
        some_end_at_answer |= after is None
        if suspicion and some_end_at_answer:
            raise suspicion
        yield record._replace(semicolons=True) if delimiter == ";" else record
