"""Everything that one triple may ask of its model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cot_ablation.core.problem import Problem
from cot_ablation.core.results import Triple
from cot_ablation.models.config import Model
from cot_ablation.models.request import Asker, Request
from cot_ablation.scoring.answer_form import AnswerForm
from cot_ablation.scoring.tasks import Task
from cot_ablation.study.items import ItemList


@dataclass(frozen=True)
class Stopping:
    """The other triples that `stop_early` ties a triple to."""

    comparisons: int
    baseline: Callable[[], "Plan"]
    recorded_rivals: Callable[[], Iterator["Plan"]]
    """Those that are compared with the baseline, and have replies."""


@dataclass(frozen=True)
class Plan:
    """Its samples are numbered row after row. A row has every item, and there is one for each draw that all meet."""

    triple: Triple
    task: Task
    answer_form: AnswerForm
    model: Model
    items: ItemList
    askers: list[Asker]
    """One for each draw."""
    dealt: bytes | None
    """The one draw that each item meets. None where every item meets every draw."""
    cassette: Path
    limit: int | None
    """The number of items, if `--cot-limit` or `--cot-rounds` left some out."""
    notes: tuple[str, ...]
    has_frozen_prompt: bool
    """Whether its first draw is stored, as it is once anything was recorded."""
    margin: float
    stopping: Stopping | None
    unlimited: Callable[[], "Plan"] | None
    """The plan of the whole dataset, where that would stop early and `--cot-limit` leaves items out."""

    @cached_property
    def size(self) -> int:
        return len(self.items.problems) * (1 if self.dealt else len(self.askers))

    def draw_of(self, sample: int) -> int:
        return self.dealt[sample] if self.dealt else sample // len(self.items.problems)

    def sample(self, number: int) -> tuple[Problem, Request]:
        problem = self.items.problems[number % len(self.items.problems)]
        return problem, self.askers[self.draw_of(number)].request(problem.question)

    def samples(self) -> Iterator[tuple[Problem, Request]]:
        return map(self.sample, range(self.size))

    def requests(self) -> Iterator[Request]:
        return (request for _, request in self.samples())

    def round_of(self, sample: int) -> int:
        return self.items.deal.rounds[sample % len(self.items.problems)]

    @cached_property
    def rounds(self) -> list[list[int]]:
        """The samples of each."""
        rounds: list[list[int]] = [[] for _ in set(self.items.deal.rounds)]
        for sample in range(self.size):
            rounds[self.round_of(sample)].append(sample)
        return rounds

    def requests_in(self, number: int) -> Iterator[Request]:
        return (self.sample(sample)[1] for sample in self.rounds[number])
