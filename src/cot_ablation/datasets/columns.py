"""Which column holds what: by the names in `datasets.toml`, or else by those that published sets use."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, TypeAlias

import msgspec

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.template import names_in

Route: TypeAlias = tuple[str | int, ...]
"""A column, and then the keys and list positions that lead to a field inside it."""

_USUAL_NAMES = {
    "question": ("question", "problem", "input", "prompt", "sQuestion", "question_stem"),
    "answer": (
        *("answer", "answers", "target", "final_answer", "correct_answer", "answerKey", "correct"),
        *("ground_truth", "reward_model", "lSolutions"),
    ),
    "aliases": (
        *("aliases", "answer_aliases", "answer_alias", "answer.aliases"),
        *("alternative_answers", "accepted_answers", "acceptable_answers"),
    ),
    "options": ("options", "choices", "question.choices", "endings", "candidates"),
    "steps": ("steps", "gold_steps"),
    "entities": ("entities", "entity", "bridging_entities", "bridging_entity"),
}
_FURTHER_NAMES: dict[str, dict[str, tuple[str, ...]]] = {
    "choice": {"answer": ("label", "answer_index", "answer_idx", "target_scores"), "options": ("target_scores",)},
    "yes_no": {"answer": ("label",)},
    "math": {"answer": ("solution",)},
}
_INNER_NAMES = {"question": ("stem", "text"), "answer": ("text", "value", "ground_truth")}
"""Where an object keeps the thing itself, as in CommonsenseQA, SQuAD, TriviaQA and verl."""
_OPTION_PREFIXES = ("", "option", "choice", "answer", "ending", "opt", "op")
_OPTION_SUFFIXES = (ascii_lowercase, "0123456789", "123456789")
_LIKE_OPTIONS = re.compile(r"(?!n_|num|no_|has_|shuffle_).+(?:options|choices)|(?:option|choice)s?_(?:list|texts)")
_SEPARATORS = re.compile(r"[\s_-]+")


def normalised(name: object) -> str:
    return _SEPARATORS.sub("_", str(name).strip().casefold())


def find(cells: object, name: str, place: str) -> Route | None:
    """`name` is a column's, in any case, or leads inside one, as `prompt.0.content` does."""
    first, _, rest = name.partition(".")
    key = _key(cells, name, place)
    if key is not None:
        return (key,)
    key = _key(cells, first, place) if rest else None
    if key is None:
        return None
    inside = find(follow(cells, (key,)), rest, place)
    return (key, *inside) if inside else None


def _key(holder: object, name: str, place: str) -> str | int | None:
    if isinstance(holder, list):
        return int(name) if name.isdecimal() and int(name) < len(holder) else None
    wanted = normalised(name)
    keys = [key for key in holder if normalised(key) == wanted] if isinstance(holder, dict) else []
    if len(keys) > 1:
        raise StudyError(f"{place}: two columns are called `{wanted}`")
    return keys[0] if keys else None


def follow(cells: Any, route: Route) -> Any:
    """None where this row lacks the field."""
    try:
        for step in route:
            cells = None if isinstance(cells, str) else cells[step]
    except (LookupError, TypeError):
        return None
    return cells


def dotted(route: Route) -> str:
    return ".".join(str(step).strip() for step in route)


@dataclass(frozen=True)
class Routes:
    """Where the rows with one set of columns keep what the dataset needs."""

    fields: dict[str, Route]
    in_template: dict[str, Route]
    option_columns: tuple[Route, ...]
    """Where each option has a column of its own."""
    lacking: tuple[str, ...]
    """The names that are needed and were not found."""

    @property
    def used(self) -> set[str | int]:
        return {route[0] for route in (*self.fields.values(), *self.in_template.values(), *self.option_columns)}


class ColumnFinder:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        fill = dataset.fill if isinstance(dataset.fill, str) else None
        stated = msgspec.structs.asdict(dataset.columns) | {"group": dataset.group, "fill": fill}
        self.stated = {field: name for field, name in stated.items() if name and isinstance(name, str)}
        self.ignored = set(map(normalised, dataset.ignore))
        self.names: dict[str, list[str]] = {}
        for field, usual in _USUAL_NAMES.items():
            further = _FURTHER_NAMES.get(dataset.task, {}).get(field, ())
            self.names[field] = [name for name in (*usual, *further) if normalised(name) not in self.ignored]
        self.names |= {field: [name] for field, name in self.stated.items()}
        if dataset.template:
            self.stated.pop("question", None)
            del self.names["question"]
        self._first_parts = {normalised(part) for name in self.names["answer"] for part in (name, name.split(".")[0])}

    def is_header(self, cells: Iterable[object], place: str) -> bool:
        names = [str(cell) for cell in cells]
        if self._first_parts.isdisjoint(map(normalised, names)):
            return False
        return not self.routes(dict.fromkeys(names), place).lacking

    def routes(self, cells: Mapping[str, Any], place: str) -> Routes:
        fields = {field: route for field in self.names if (route := self._route(field, cells, place))}
        lacking = [self.names[field][0] for field in ("question", "answer") if field in self.names.keys() - fields]
        in_template = self._all(names_in(self.dataset.template or ""), cells, place, lacking)
        listed = self.dataset.columns.options
        if isinstance(listed, tuple):
            fields.pop("options", None)
            option_columns = tuple(self._all(listed, cells, place, lacking).values())
        elif "options" in fields:
            option_columns = ()
        else:
            option_columns = self._usual_option_columns(cells, {route[0] for route in fields.values()})
        return Routes(fields, in_template, option_columns, tuple(lacking))

    def _route(self, field: str, cells: Mapping[str, Any], place: str) -> Route | None:
        names = self.names[field]
        if field == "options" and field not in self.stated:
            alike = (key for key in cells if _LIKE_OPTIONS.fullmatch(normalised(key)))
            names = [*names, *(key for key in alike if normalised(key) not in self.ignored)]
        for name in names:
            if route := find(cells, name, place):
                cell = follow(cells, route)
                inner = (key for key in _INNER_NAMES.get(field, ()) if isinstance(cell, dict) and key in cell)
                key = next(inner, None)
                return (*route, key) if key and name != "target_scores" else route
        return None

    @staticmethod
    def _all(names: Iterable[str], cells: Mapping[str, Any], place: str, lacking: list[str]) -> dict[str, Route]:
        found = {}
        for name in names:
            if route := find(cells, name, place):
                found[name] = route
            else:
                lacking.append(name)
        return found

    def _usual_option_columns(self, cells: Mapping[str, Any], taken: set[str | int]) -> tuple[Route, ...]:
        """The longest run such as `A`, `B`, `C` or `option_1`, `option_2`."""
        free = {
            normalised(key).replace("_", ""): key
            for key in cells
            if key not in taken and normalised(key) not in self.ignored
        }
        longest: list[Route] = []
        for prefix in _OPTION_PREFIXES:
            for suffixes in _OPTION_SUFFIXES if prefix else _OPTION_SUFFIXES[:1]:
                run: list[Route] = []
                for suffix in suffixes:
                    if prefix + suffix not in free:
                        break
                    run.append((free[prefix + suffix],))
                longest = max(longest, run, key=len)
        return tuple(longest) if len(longest) > 1 else ()
