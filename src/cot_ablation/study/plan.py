"""Everything that one triple asks of its model."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cot_ablation.core.problem import Problem
from cot_ablation.core.results import Triple
from cot_ablation.models.config import Model
from cot_ablation.models.request import Asker, Request
from cot_ablation.scoring.answer_form import AnswerForm
from cot_ablation.scoring.tasks import Task
from cot_ablation.study.items import ItemList


@dataclass(frozen=True)
class Plan:
    triple: Triple
    task: Task
    answer_form: AnswerForm
    model: Model
    items: ItemList
    askers: list[Asker]
    """One for each draw."""
    cassette: Path
    limit: int | None
    """The `--cot-limit`, if it left items out."""
    notes: tuple[str, ...]
    has_frozen_prompt: bool
    """Whether its first draw is stored, as it is once anything was recorded."""
    margin: float

    def samples(self) -> Iterator[tuple[Problem, Request]]:
        """Every item, draw after draw."""
        for asker in self.askers:
            for problem in self.items.problems:
                yield problem, asker.request(problem.question)

    def requests(self) -> Iterator[Request]:
        return (request for _, request in self.samples())
