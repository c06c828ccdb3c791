"""One demonstration as its author wrote it, and the refusal of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from cot_ablation.core.problem import Problem
from cot_ablation.text.words import topic_words

FALLACIES = ("wrong_operation", "unwarranted_number", "unrelated_relation", "wrong_subject")


class UnsuitableError(Exception):
    """Why an exemplar cannot be read or ablated. The caller adds where it stands."""


@dataclass(frozen=True, eq=False)
class Exemplar:
    question: str
    rationale: str
    place: str = "exemplar"
    """Its file and line, for messages."""
    written: Mapping[str, str] = field(default_factory=dict)
    """Rationales that stand in for generated ones, by setting."""

    constants: tuple[float, ...] = ()
    question_uses: Mapping[float, int] = field(default_factory=dict)
    fallacies: tuple[str, ...] = FALLACIES
    donors: tuple[Problem, ...] = ()

    entity_types: Mapping[str, str] = field(default_factory=dict)
    """The type of every marked entity, by name."""
    substitutes: Mapping[str, list[str]] = field(default_factory=dict)
    """Further names for each type of entity."""
    distractors: tuple[str, ...] = ()

    @cached_property
    def topic(self) -> frozenset[str]:
        """The things and relations that the question and its rationale are about."""
        return topic_words(f"{self.question} {self.rationale}")

    def fallacies_among(self, possible: tuple[str, ...]) -> list[str]:
        chosen = [kind for kind in possible if kind in self.fallacies]
        if not chosen:
            raise UnsuitableError(f"`fallacies` must hold one of {', '.join(possible)}")
        return chosen
