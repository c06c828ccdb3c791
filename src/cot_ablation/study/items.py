"""The items of a dataset. A list that was generated or sampled is frozen at its first recording."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from cot_ablation.core.files import fingerprint, json_rows, read_versioned, write_file
from cot_ablation.core.problem import Problem
from cot_ablation.core.results import Items
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.generators import generate, wanted_size
from cot_ablation.datasets.load import Loaded, without_repeats
from cot_ablation.scoring.gold import read_gold
from cot_ablation.study.deal import Deal, deal
from cot_ablation.study.layout import frozen_items_folder

VERSION = 1


class FrozenItem(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A sampled item is its question alone: the answer is read from the dataset's file, corrections included."""

    question: str
    answers: tuple[str, ...] = ()
    steps: str | None = None
    entities: tuple[tuple[str, ...], ...] | None = None


class _Document(msgspec.Struct):
    version: int
    items: list[FrozenItem]


@dataclass(frozen=True)
class ItemList:
    problems: list[Problem]
    notes: tuple[str, ...] = ()
    to_freeze: list[FrozenItem] | None = None
    """What the frozen file must hold, if it does not yet."""
    seed: int = 0
    inherited_deal: Deal | None = None
    available: int | None = None

    @cached_property
    def deal(self) -> Deal:
        return self.inherited_deal or deal(self.problems, self.seed)

    def first(self, count: int) -> "ItemList":
        return self if count >= len(self.problems) else replace(self, problems=self.problems[:count], to_freeze=None)

    def first_rounds(self, count: int) -> "ItemList":
        problems = [problem for problem, number in zip(self.problems, self.deal.rounds, strict=True) if number < count]
        return replace(self, problems=problems, to_freeze=None, inherited_deal=self.deal.first_rounds(count))

    @cached_property
    def summary(self) -> Items:
        depths = [len(read_gold(problem.steps).derived) if problem.steps else 0 for problem in self.problems]
        return Items([problem.id for problem in self.problems], depths, self._groups(), self.available)

    def _groups(self) -> list[int] | None:
        if not any(problem.group for problem in self.problems):
            return None
        firsts: dict[str, int] = {}
        groups = [
            firsts.setdefault(problem.group, place) if problem.group else place
            for place, problem in enumerate(self.problems)
        ]
        return groups if len(set(groups)) < len(groups) else None

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.summary.ids)


def frozen_items_path(root: Path, name: str, dataset: Dataset) -> Path:
    """Each way of drawing the list has a file, so that another seed gives a fresh list and loses none."""
    recipe = f"{dataset.generator or 'sample'}-seed{dataset.seed}"
    if dataset.generator == "word_problems":
        recipe += f"-depth{dataset.depth[0]}to{dataset.depth[1]}-largest{dataset.largest}"
    return frozen_items_folder(root, name) / f"{recipe}.json"


def read_frozen_items(path: Path) -> list[FrozenItem]:
    return read_versioned(path, _Document, VERSION, "item list").items if path.exists() else []


def write_frozen_items(path: Path, items: Iterable[FrozenItem]) -> None:
    write_file(path, b'{"version": %d, "items": %b}\n' % (VERSION, json_rows(items)), durable=True)


def as_frozen(problem: Problem) -> FrozenItem:
    return FrozenItem(problem.question, problem.answers, problem.steps, problem.entities)


def generated_items(dataset: Dataset, frozen: list[FrozenItem]) -> ItemList:
    """The frozen items, and after them new ones if more are wanted."""
    size = wanted_size(dataset)
    fresh = []
    if not frozen or len(frozen) < (size or 0):
        known = {item.question for item in frozen}
        fresh = [as_frozen(problem) for problem in generate(dataset) if problem.question not in known]
    chosen = [*frozen, *fresh][:size]
    loaded = without_repeats([Problem(item.question, item.answers, item.steps, item.entities) for item in chosen])
    return ItemList(loaded.problems, loaded.notes, chosen if len(chosen) > len(frozen) else None)


def sampled_items(dataset: Dataset, rows: Loaded, frozen: list[FrozenItem], *, refill: bool) -> ItemList:
    """The frozen sample, in the file's order. With `refill`, other rows take the places of deleted ones."""
    size = dataset.sample or 0
    in_file = {problem.question for problem in rows.problems}
    chosen = [item.question for item in frozen if item.question in in_file][:size]
    notes = rows.notes
    fresh: list[str] = []
    if len(chosen) < size and (refill or not chosen or len(frozen) < size):
        taken = set(chosen)
        candidates = [problem for problem in rows.problems if problem.question not in taken]
        # An item's rank depends on no other row.
        candidates.sort(key=lambda problem: fingerprint([dataset.seed, problem.id]))
        fresh = [problem.question for problem in candidates[: size - len(chosen)]]
    elif len(chosen) < min(size, len(in_file)):
        notes += (f"{size - len(chosen)} sampled rows are no longer in the file; recording draws others for them.",)
    sample = {*chosen, *fresh}
    problems = [problem for problem in rows.problems if problem.question in sample]
    to_freeze = [*frozen, *map(FrozenItem, fresh)] if fresh else None
    return ItemList(problems, notes, to_freeze, available=len(rows.problems))
