"""The problems of a configured dataset."""

from collections.abc import Callable
from pathlib import Path

from cot_ablation.chance import Chance
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.tables import Row, read_rows
from cot_ablation.datasets.two_hop import two_hop
from cot_ablation.datasets.word_problems import word_problems
from cot_ablation.errors import StudyError
from cot_ablation.problem import Problem

GENERATOR_TASKS = {"word_problems": "arithmetic", "two_hop": "qa"}
_DEFAULT_SIZE = 100
_COLUMN_NAMES = {
    "question": ("question",),
    "answer": ("answer", "answers"),
    "steps": ("steps", "gold_steps"),
    "entities": ("entities", "entity", "bridging_entities", "bridging_entity"),
}


def load_problems(dataset: Dataset, fixtures: Path, from_row: Callable[[Row, Dataset], Problem]) -> list[Problem]:
    if dataset.generator == "word_problems":
        return word_problems(dataset.sample or _DEFAULT_SIZE, dataset.seed, dataset.depth, dataset.largest)
    if dataset.generator == "two_hop":
        return two_hop(dataset.seed)[: dataset.sample]
    path = fixtures / (dataset.path or "")
    mapped = {field: name for field in _COLUMN_NAMES if (name := getattr(dataset.columns, field))}
    rows = read_rows(path, _COLUMN_NAMES | {field: (name,) for field, name in mapped.items()})
    if not rows:
        raise StudyError(f"{path}: no questions found")
    for field in sorted(mapped.keys() - {field for row in rows for field in row.fields}):
        raise StudyError(f"{path}: found no column `{mapped[field]}`")
    problems = [from_row(row, dataset) for row in rows]
    if dataset.sample is None:
        return problems
    chosen = Chance("sample", dataset.seed).shuffled(range(len(problems)))[: dataset.sample]
    return [problems[index] for index in sorted(chosen)]
