"""What a run produces: scores and outcomes, without the text behind them."""

import math
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

Outcome = Literal["answered", "no answer", "empty", "cut off", "refused", "interrupted", "not asked"]
LEFT_OUT: tuple[Outcome, ...] = ("refused", "interrupted")
"""These say nothing about the prompt, so they have no score."""
NOT_ASKED: Outcome = "not asked"
"""The setting had stopped early. Such a sample only holds its item's place: it is no reply, and no fault."""
DEFAULT_MARGIN = 3.0
WEAKEST_RULE = "conclusion"
"""The rule that takes an answer out of a sentence where the reply marks none."""
Column: TypeAlias = "array[float]"
"""A value for each sample, draw after draw. NaN where it does not apply to the item, or the sample is left out."""


class Triple(NamedTuple):
    setting: str
    dataset: str
    model: str

    @property
    def id(self) -> str:
        return "-".join(self)


@dataclass(frozen=True)
class Metrics:
    """The parts that a task's metrics play."""

    answer: str
    intermediate: str
    """The Inter. score that claims use."""
    in_table: tuple[str, ...]


@dataclass(frozen=True)
class Items:
    """What the analyses need to know of the items. Every setting of a dataset has the same."""

    ids: list[str]
    depths: list[int]
    """How many numbers the gold steps derive; zero without them."""
    groups: list[int] | None = None
    """A number for each item, shared by those that are not independent. None if all of them are."""
    available: int | None = None
    """How many the dataset has, sampled or not. None if it can generate any number."""


@dataclass(frozen=True)
class Provenance:
    layout: str
    parameters: dict[str, Any]
    served: list[str]
    source: str | None
    has_finish_reasons: bool
    transcripts: list[str]
    """The prompt as sent, for each draw."""
    prompts_hash: str
    items_hash: str
    recording_hash: str
    tokens: tuple[int, int] | None
    """Of the prompts and of the completions."""
    cost: float | None


@dataclass
class Samples:
    """An entry for each item, draw after draw."""

    extracted: list[str | None] = field(default_factory=list)
    rules: list[str | None] = field(default_factory=list)
    """The rule that decided each extracted answer."""
    outcomes: list[Outcome] = field(default_factory=list)
    digests: "array[int]" = field(default_factory=lambda: array("L"))
    """Of each reply as it arrived."""
    edited: set[int] = field(default_factory=set)
    """The samples whose reply no longer matches its digest."""
    miscalculated: set[int] = field(default_factory=set)
    """The samples whose reply holds a false equation."""
    overlooked: set[int] = field(default_factory=set)
    """The samples that the weakest rule read as wrong, although the reply names the right answer."""
    looping: set[int] = field(default_factory=set)
    """The samples that were cut off while they said one thing over and over."""


@dataclass(frozen=True)
class Cell:
    triple: Triple
    scoring: str
    scoring_version: int
    roles: Metrics
    provenance: Provenance
    items: Items
    limit: int | None
    """The `--cot-limit`, if it left items out."""
    samples: Samples
    scores: dict[str, Column]
    style: dict[str, float]
    """What the replies are like apart from their scores, as means."""
    notes: tuple[str, ...] = ()
    """What a reader should know about the prompt or the items."""
    margin: float = DEFAULT_MARGIN
    """In points. A difference within it counts as no effect."""
    dealt: bytes | None = None
    """The draw that each item met, where each round had its own. None where every item met every draw."""
    alpha_share: float = 1.0
    """Under `stop_early`, the part of an error rate that falls to the look at which this row ended."""

    @property
    def n(self) -> int:
        """The length of a row of samples, with the items that were not asked."""
        return len(self.items.ids)

    @property
    def draws(self) -> int:
        """The rows of samples: how many draws each item met."""
        return len(self.samples.outcomes) // self.n

    @cached_property
    def replies(self) -> int:
        return len(self.samples.outcomes) - self.samples.outcomes.count(NOT_ASKED)

    @property
    def asked(self) -> int:
        """How many items were put to the model."""
        return self.replies // self.draws

    @property
    def stopped_early(self) -> bool:
        return self.asked < self.n

    @cached_property
    def draws_used(self) -> int:
        """How many draws its items met between them."""
        if self.dealt is None:
            return self.draws
        met = zip(self.dealt, self.samples.outcomes, strict=True)
        return len({draw for draw, outcome in met if outcome != NOT_ASKED})

    @cached_property
    def metrics(self) -> dict[str, float]:
        return {name: value for name, column in self.scores.items() if (value := mean(column)) is not None}


@dataclass(frozen=True)
class Missing:
    triple: Triple
    status: Literal["failed", "skipped", "not run"]
    reason: str = ""


class SampleText(NamedTuple):
    """The text behind one sample. It is read from the cassette when it is needed, and not kept."""

    question: str
    answers: tuple[str, ...]
    reply: str
    thinking: str


def mean(column: Iterable[float]) -> float | None:
    values = [value for value in column if not math.isnan(value)]
    return math.fsum(values) / len(values) if values else None
