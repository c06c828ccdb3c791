"""The problems that a dataset's file holds or its generator makes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cot_ablation.core.errors import StudyError
from cot_ablation.core.problem import Problem
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.tables import Row, read_rows
from cot_ablation.datasets.two_hop import two_hop
from cot_ablation.datasets.word_problems import word_problems

GENERATOR_TASKS = {"word_problems": "arithmetic", "two_hop": "qa"}
_DEFAULT_WORD_PROBLEMS = 100
_COLUMN_NAMES = {
    "question": ("question",),
    "answer": ("answer", "answers"),
    "steps": ("steps", "gold_steps"),
    "entities": ("entities", "entity", "bridging_entities", "bridging_entity"),
}


@dataclass(frozen=True)
class Loaded:
    problems: list[Problem]
    notes: tuple[str, ...] = ()
    """What was left out, and why."""


def wanted_size(dataset: Dataset) -> int | None:
    """None for as many as there are."""
    if dataset.generator == "word_problems":
        return dataset.sample or _DEFAULT_WORD_PROBLEMS
    return dataset.sample


def generate(dataset: Dataset) -> list[Problem]:
    if dataset.generator == "word_problems":
        return word_problems(wanted_size(dataset) or 0, dataset.seed, dataset.depth, dataset.largest)
    return two_hop(dataset.seed)[: dataset.sample]


def read_problems(dataset: Dataset, fixtures: Path, from_row: Callable[[Row, Dataset], Problem]) -> list[Problem]:
    """A problem for each row, repeated questions included."""
    path = fixtures / (dataset.path or "")
    mapped = {field: name for field in _COLUMN_NAMES if (name := getattr(dataset.columns, field))}
    unseen = set(mapped)
    problems = []
    for row in read_rows(path, _COLUMN_NAMES | {field: (name,) for field, name in mapped.items()}):
        unseen.difference_update(row.fields)
        problems.append(from_row(row, dataset))
    if not problems:
        raise StudyError(f"{path}: no questions found")
    if unseen:
        raise StudyError(f"{path}: found no column `{mapped[min(unseen)]}`")
    return problems


def without_repeats(problems: list[Problem]) -> Loaded:
    """Rows with the same question share one reply, so they are one item."""
    firsts: dict[str, Problem] = {}
    disputed = []
    for problem in problems:
        first = firsts.setdefault(problem.question, problem)
        if first.answers != problem.answers:
            disputed.append(first.question)
    notes = []
    if repeats := len(problems) - len(firsts):
        notes.append(f"{repeats} of {len(problems)} rows repeat an earlier question; a repeated question counts once.")
    if disputed:
        notes.append(
            f"{len(disputed)} repeated rows give another answer, such as {disputed[0][:80]!r}; the first holds."
        )
    return Loaded(list(firsts.values()), tuple(notes))
