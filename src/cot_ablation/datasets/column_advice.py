"""What to tell someone whose file lacks the columns that were looked for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from string import ascii_uppercase

import msgspec

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import is_blank
from cot_ablation.datasets.columns import ColumnFinder, Route, dotted, normalised
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.refusals import line

_LIKE_DATA = re.compile(r"[-+$]?[\d.,/ ]+|.*[?\uff1f。].*|.{40,}", re.DOTALL)
_LIKE_AN_ANSWER = re.compile(r"ans|gold|label|result|output|solution|correct|truth|expected")
_LIKE_A_QUESTION = re.compile(r"(?:question|query|problem|content|text)$")
_MOST_NAMED = 20
_MOST_LEAVES = 200


def columns_not_found(cells: Mapping[str, object], finder: ColumnFinder, place: str) -> StudyError:
    routes = finder.routes(cells, place)
    leaves = {dotted(route): value for route, value in islice(_leaves(cells, ()), _MOST_LEAVES)}
    lengths = {name: len(value) if isinstance(value, str) else 0 for name, value in leaves.items()}
    wanted = " and ".join(f"`{name}`" for name in routes.lacking)
    message = f"{place}: found no column{'s' if len(routes.lacking) > 1 else ''} {wanted}"
    if leaves:
        message += f" among {', '.join(list(leaves)[:_MOST_NAMED])}"
    if finder.dataset.template and "answer" in routes.fields:
        return StudyError(f"{message}. Correct `template` in datasets.toml; a brace of its own is written twice.")
    found = {field: dotted(route) for field, route in routes.fields.items()}
    taken = {*found.values(), *map(dotted, routes.option_columns)}
    free = [name for name in leaves if name not in taken]
    guesses = {}
    if free and "question" not in found and not finder.dataset.template:
        guesses["question"] = max(
            free, key=lambda name: (bool(_LIKE_A_QUESTION.search(normalised(name))), lengths[name])
        )
        free.remove(guesses["question"])
    if free and "answer" not in found:
        likely = [name for name in free if _LIKE_AN_ANSWER.search(normalised(name))]
        guesses["answer"] = min(likely, key=lengths.__getitem__) if likely else free[-1]
    if not guesses:
        return StudyError(message)
    return StudyError(f"{message}. Name yours in datasets.toml; {guessed_columns(finder.dataset, guesses)}")


def guessed_columns(dataset: Dataset, guesses: dict[str, str]) -> str:
    """To end a message with. The line keeps the columns that the dataset names already."""
    return f"this is a guess:{line('columns', msgspec.to_builtins(dataset.columns) | guesses)}"


def header_not_found(rows: Iterable[Sequence[object]], finder: ColumnFinder, place: str) -> StudyError:
    """For a table. Its first full row is either a header with other names, or already an item."""
    filled = [row for row in islice(rows, 50) if sum(not is_blank(cell) for cell in row) > 1]
    if not filled:
        return columns_not_found({}, finder, place)
    first = [str(cell) for cell in filled[0]]
    if any(map(_LIKE_DATA.fullmatch, first)):
        return no_header(first, finder, place)
    below = filled[1] if len(filled) > 1 else first
    other_names = columns_not_found(dict(zip_longest(first, below[: len(first)])), finder, place)
    if finder.dataset.template or finder.routes(dict.fromkeys(first), place).fields:
        return other_names
    header = line("header", _likely_header(first, finder.dataset))
    return StudyError(f"{other_names}If that row is already an item, and no header, set instead:{header}")


def no_header(first: Sequence[object], finder: ColumnFinder, place: str) -> StudyError:
    header = line("header", _likely_header(first, finder.dataset))
    return StudyError(f"{place}: has no header row. Name its columns in datasets.toml; this is a guess:{header}")


def _likely_header(first: Sequence[object], dataset: Dataset) -> list[str]:
    names = [f"column_{number}" for number in range(1, len(first) + 1)]
    has_options = dataset.task == "choice" and len(first) > 3
    question = 0 if has_options else max(range(len(first)), key=lambda at: len(str(first[at])))
    if has_options:
        names[1:-1] = ascii_uppercase[: len(first) - 2]
    names[question] = dataset.columns.question or "question"
    names[-2 if question == len(first) - 1 else -1] = dataset.columns.answer or "answer"
    return names


def _leaves(holder: object, route: Route) -> Iterator[tuple[Route, object]]:
    if isinstance(holder, dict) and len(route) < 3:
        for key, value in holder.items():
            yield from _leaves(value, (*route, key))
    else:
        yield route, holder
