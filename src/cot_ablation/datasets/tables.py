"""The rows of a dataset, whatever the format and the shape of its file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import MAX_DATASET_BYTES, check_size
from cot_ablation.datasets.cells import Record, as_text, is_blank, listed_texts
from cot_ablation.datasets.column_advice import columns_not_found, guessed_columns
from cot_ablation.datasets.columns import ColumnFinder, Routes, dotted, follow
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.delimited import read_delimited
from cot_ablation.datasets.json_file import read_json
from cot_ablation.datasets.options import Options, OptionStyle
from cot_ablation.datasets.parquet import read_parquet
from cot_ablation.datasets.placeholders import check_none_left, with_values
from cot_ablation.datasets.question import stated_question, with_options
from cot_ablation.datasets.template import names_in
from cot_ablation.datasets.unsent import UnsentColumns
from cot_ablation.datasets.workbook import read_workbook

MAX_QUESTION_CHARACTERS = 100_000
_SUMMARY_WORDS = ("total", "sum", "average", "mean")
_READERS: dict[str, Callable[[Path, ColumnFinder], Iterator[Record]]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
}


@dataclass(slots=True)
class Row:
    place: str
    question: str
    """As it is sent."""
    fields: dict[str, Any]
    """The cells of `answer`, and of `aliases`, `steps`, `entities` and `group` where the file has them."""
    options: Options
    semicolons: bool
    """Files with semicolons tend to come from places that write 1.200 for twelve hundred."""


class RowReader:
    """Unless `is_lenient`, it refuses a file whose questions would be sent incomplete."""

    def __init__(self, path: Path, dataset: Dataset, style: OptionStyle, *, is_lenient: bool = False) -> None:
        self.path, self.dataset, self.style, self.is_lenient = path, dataset, style, is_lenient
        self.finder = ColumnFinder(dataset)
        self.columns_read: dict[str, str] = {}
        """For each field that was found, its column."""

    def __iter__(self) -> Iterator[Row]:
        shapes: dict[tuple[str, ...], tuple[Routes, UnsentColumns]] = {}
        empty_so_far = set(names_in(self.dataset.template or ""))
        for record in self._records():
            keys = tuple(record.cells)
            if keys not in shapes:
                routes = self._routes(record)
                shapes[keys] = routes, UnsentColumns(record, routes, self.dataset)
            routes, unsent = shapes[keys]
            if empty_so_far:
                empty_so_far = {
                    name for name in empty_so_far if is_blank(follow(record.cells, routes.in_template[name]))
                }
            yield self._row(record, routes, unsent)
        if shapes and empty_so_far:
            raise StudyError(
                f"{self.path}: the column `{min(empty_so_far)}` is empty; fill it, or take it out of `template`"
            )
        for _, unsent in shapes.values():
            if not self.is_lenient:
                unsent.finish()
            self._check_stated_columns(unsent.first)

    def _records(self) -> Iterator[Record]:
        paths = [self.path]
        if self.path.is_dir():  # MATH has a file for each problem.
            visible = (path for path in self.path.rglob("*") if not path.name.startswith("."))
            paths = sorted((path for path in visible if path.suffix.lower() in _READERS), key=Path.as_posix)
        for path in paths:
            reader = _READERS.get(path.suffix.lower())
            if reader is None:
                raise StudyError(f"{path}: unknown format; use one of {', '.join(_READERS)}")
            check_size(path, MAX_DATASET_BYTES)
            try:
                yield from reader(path, self.finder)
            except ModuleNotFoundError as error:
                raise StudyError(f"{path}: reading this format needs `pip install {error.name}`") from None

    def _routes(self, record: Record) -> Routes:
        routes = self.finder.routes(record.cells, record.place)
        may_lack_answer = "answer" in self.columns_read or self.dataset.skip_unanswerable
        lacks_only_answer = len(routes.lacking) == 1 and "answer" not in routes.fields
        if routes.lacking and not (lacks_only_answer and may_lack_answer):
            raise columns_not_found(record.cells, self.finder, record.place)
        self.columns_read |= {field: dotted(route) for field, route in routes.fields.items()}
        return routes

    def _check_stated_columns(self, record: Record) -> None:
        if "answer" not in self.columns_read:
            raise columns_not_found(record.cells, self.finder, record.place)
        for field, name in self.finder.stated.items():
            if field not in self.columns_read:
                raise StudyError(f"{self.path}: found no column `{name}` among {', '.join(record.cells)}")

    def _row(self, record: Record, routes: Routes, unsent: UnsentColumns) -> Row:
        dataset, place = self.dataset, record.place
        fields = {field: follow(record.cells, route) for field, route in routes.fields.items()}
        question, options = stated_question(record, routes, dataset, self.style), Options()
        if dataset.task == "choice":
            question, options = with_options(question, record, routes, self.style)
        elif isinstance(fields.get("answer"), dict):
            raise self._answer_has_fields(fields["answer"], place)
        _check_question(question, place)
        if not self.is_lenient:
            unsent.see(record, question)
            check_none_left(question, record, dataset)
        if dataset.fill:
            question = with_values(question, fields.get("fill"), record, dataset)
            steps = listed_texts(fields.get("steps"), "steps", place)
            fields["steps"] = [with_values(step, fields.get("fill"), record, dataset) for step in steps]
        if dataset.group:
            fields["group"] = as_text(fields.get("group"), "group", place) or None
        return Row(place, question, fields, options, record.semicolons)

    def _answer_has_fields(self, answer: dict[str, Any], place: str) -> StudyError:
        guess = f"{self.columns_read['answer']}.{next(iter(answer), '')}"
        advice = guessed_columns(self.dataset, {"answer": guess})
        fields = ", ".join(answer)
        return StudyError(f"{place}: the answer has the fields {fields}. Name one in datasets.toml; {advice}")


def _check_question(question: str, place: str) -> None:
    if not question:
        raise StudyError(f"{place}: the question is empty")
    if question[:10].lower().rstrip(":") in _SUMMARY_WORDS:
        raise StudyError(f"{place}: `{question}` looks like a summary row, not a question; delete it")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise StudyError(f"{place}: the question is longer than {MAX_QUESTION_CHARACTERS:,} characters")
