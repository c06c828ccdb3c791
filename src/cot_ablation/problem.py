"""One item of a dataset."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    question: str
    answers: tuple[str, ...]
    """Every accepted answer."""
    steps: str | None = None
    """Arithmetic: the gold rationale, a step a line."""
    entities: tuple[tuple[str, ...], ...] | None = None
    """QA: the bridging entities, each with its accepted names."""
