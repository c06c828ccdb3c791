"""One item of a dataset."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    question: str
    """As it is sent."""
    answers: tuple[str, ...]
    """Every accepted answer."""
    steps: str | None = None
    """Arithmetic: the gold rationale, a step a line."""
    entities: tuple[tuple[str, ...], ...] | None = None
    """The intermediate objects that are no numbers, such as bridging entities, each with its accepted names."""
    choices: tuple[str, ...] = ()
    """Multiple choice: the text of option A, of option B, and so on. The answers are then capital letters."""
    group: str | None = None
    """Items that share it are not independent of each other."""

    @property
    def id(self) -> str:
        """From the question alone, so that it outlasts a move to another row or a corrected answer."""
        return hashlib.sha256(self.question.encode()).hexdigest()[:16]
