"""JSON and JSON Lines files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import MAX_DATASET_BYTES, read_text
from cot_ablation.datasets.cells import Record
from cot_ablation.datasets.column_advice import no_header
from cot_ablation.datasets.columns import ColumnFinder, Route, dotted, find, follow
from cot_ablation.datasets.refusals import line

_SPACE = re.compile(r"\s*")


def read_json(path: Path, finder: ColumnFinder) -> Iterator[Record]:
    file = str(path)
    for number, value, is_alone in _values(read_text(path, MAX_DATASET_BYTES).rstrip(), file):
        if finder.dataset.rows:
            value = _under(value, finder.dataset.rows, file)
        elif is_alone and isinstance(value, dict):
            value = _rows_inside(value, finder, file)
        if isinstance(value, list) and all(isinstance(item, dict | list) for item in value[:1]):
            for position, item in enumerate(value, 1):
                yield _record(item, finder, f"{file}, item {position}")
        else:
            yield _record(value, finder, f"{file}, line {number}")


def _values(text: str, file: str) -> Iterator[tuple[int, Any, bool]]:
    """Each with its line, and whether it is the only one. Hugging Face exports JSON Lines under the name `.json`."""
    decoder, at, number = json.JSONDecoder(), 0, 1
    while at < len(text):
        is_first = at == 0
        start = space.end() if (space := _SPACE.match(text, at)) else at
        number += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise StudyError(f"{file}: not valid JSON: {error}") from None
        yield number, value, is_first and at == len(text)
        number += text.count("\n", start, at)


def _record(item: object, finder: ColumnFinder, place: str) -> Record:
    if isinstance(item, dict):
        return Record(place, item)
    if not isinstance(item, list) or len(item) < 2:
        raise StudyError(f"{place}: expected an object with a question and an answer")
    header = finder.dataset.header
    if not header:
        raise no_header(item, finder, place)
    if len(header) != len(item):
        raise StudyError(f"{place}: holds {len(item)} values, and `header` names {len(header)}")
    return Record(place, dict(zip(header, item, strict=True)))


def _under(document: object, name: str, file: str) -> list[Any]:
    route = find(document, name, file)
    rows = follow(document, route) if route else None
    if isinstance(rows, dict):
        return _transposed(rows) or list(rows.values())
    if isinstance(rows, list):
        return rows
    lists = [dotted(route) for route in _lists_of_objects(document, ())]
    if not lists:
        raise StudyError(f"{file}: has no list of rows under `{name}`; delete `rows` from datasets.toml")
    raise StudyError(f"{file}: has no list of rows under `{name}`. In datasets.toml, set:{line('rows', lists[0])}")


def _rows_inside(document: dict[str, Any], finder: ColumnFinder, file: str) -> object:
    """A file that is one object is one row, or columns, or rows by their ids, or keeps its rows under a key."""

    def is_row(value: object) -> bool:
        return isinstance(value, dict) and not finder.routes(value, file).lacking

    if is_row(document):
        return _transposed(document) or document
    if document and all(map(is_row, document.values())):
        by_column = [name for name, value in document.items() if _transposed(value)]
        if not by_column:
            return list(document.values())
        raise _several_lists(by_column, file)
    lists = list(_lists_of_objects(document, ()))
    if not any(is_row(follow(document, route)[0]) for route in lists) and len(lists) != 1:
        return document
    if len(lists) > 1:
        lists = [route for route in lists if is_row(follow(document, route)[0])]
    if len(lists) > 1:
        raise _several_lists(list(map(dotted, lists)), file)
    return follow(document, lists[0])


def _several_lists(names: list[str], file: str) -> StudyError:
    return StudyError(
        f"{file}: holds rows under {', '.join(names[:10])}. Name one in datasets.toml:{line('rows', names[-1])}"
    )


def _lists_of_objects(holder: object, route: Route) -> Iterator[Route]:
    if isinstance(holder, dict) and len(route) < 3:
        for key, value in holder.items():
            yield from _lists_of_objects(value, (*route, key))
    elif route and isinstance(holder, list) and holder and isinstance(holder[0], dict):
        yield route


def _transposed(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of an object with a list for each column, or with an object by row number as pandas writes it."""
    columns = []
    for column in document.values():
        if isinstance(column, list):
            columns.append({str(number): cell for number, cell in enumerate(column)})
        elif isinstance(column, dict) and all(map(str.isdecimal, column)):
            columns.append(column)
        else:
            return []
    if not columns or any(column.keys() != columns[0].keys() for column in columns):
        return []
    return [dict(zip(document, (column[number] for column in columns), strict=True)) for number in columns[0]]
