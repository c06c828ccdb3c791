"""What a run produces. The report is built from these alone."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

Outcome = Literal["answered", "no answer", "empty", "cut off", "refused"]
Column = list[float | None]
"""A value for each sample, draw after draw. None where it does not apply to the item."""


class Triple(NamedTuple):
    setting: str
    dataset: str
    model: str

    @property
    def id(self) -> str:
        return "-".join(self)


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


@dataclass(frozen=True)
class Cell:
    triple: Triple
    scoring: str
    columns: tuple[str, ...]
    """The metrics of Table 2. The last is the answer score, and the one before it the Inter. score."""
    provenance: Provenance

    questions: list[str]
    answers: list[str]
    depths: list[int]

    replies: list[str]
    thinking: list[str]
    extracted: list[str | None]
    outcomes: list[Outcome]
    scores: dict[str, Column]
    traits: dict[str, Column]

    @property
    def n(self) -> int:
        return len(self.questions)

    @property
    def draws(self) -> int:
        return len(self.replies) // self.n

    @cached_property
    def metrics(self) -> dict[str, float]:
        return {name: value for name, column in self.scores.items() if (value := mean(column)) is not None}


@dataclass(frozen=True)
class Missing:
    triple: Triple
    status: Literal["failed", "skipped", "not run"]
    reason: str = ""


def mean(column: Column) -> float | None:
    values = [value for value in column if value is not None]
    return math.fsum(values) / len(values) if values else None
