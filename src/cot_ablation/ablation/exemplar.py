"""Demonstrations as their author wrote them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cot_ablation.core.problem import Problem
from cot_ablation.core.prompt import Layout, Prompt

FALLACIES = ("wrong_operation", "unwarranted_number", "unrelated_relation", "wrong_subject")


class UnsuitableError(Exception):
    """Why one way of ablating an exemplar does not apply to it."""


@dataclass(frozen=True, eq=False)
class Exemplar:
    question: str
    rationale: str
    """All that follows the question, with its cue and its final answer."""
    place: str = "exemplar"
    """Its file and line, for messages."""
    layout: Layout | None = None
    written: Mapping[str, str] = field(default_factory=dict)
    """Rationales that stand in for generated ones, by setting."""

    constants: tuple[float, ...] = ()
    question_uses: Mapping[float, int] = field(default_factory=dict)
    entity_types: Mapping[str, str] = field(default_factory=dict)
    """The type of every marked entity, by name."""
    distractors: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class ExemplarSet:
    exemplars: tuple[Exemplar, ...]
    frame: Prompt = field(default=Prompt(()))
    """The layout and the instruction, without demonstrations."""
    substitutes: Mapping[str, list[str]] = field(default_factory=dict)
    """The user's names for each type of entity."""
    fallacies: tuple[str, ...] = FALLACIES
    donors: tuple[Problem, ...] = ()
