"""Where each number of a rationale comes from: the question, an earlier step, or common knowledge."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto

from cot_ablation.ablation.arithmetic.constants import implied_constants
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.core.rationale import BridgingObject, Rationale
from cot_ablation.text.english import is_english
from cot_ablation.text.numbers import denoised, numbers_in, numerals_in


class Source(Enum):
    GIVEN = auto()
    DERIVED = auto()
    CONSTANT = auto()


@dataclass(frozen=True, slots=True)
class Origin:
    source: Source
    key: float
    """The question's number, the index of the deriving object, or the constant."""
    scale: float = 1
    """0.01 where the rationale writes a percentage as a decimal."""


class _Tracer:
    def __init__(self, exemplar: Exemplar) -> None:
        question = re.sub(r"\b1/(?=\d)|\d+:\d\d|\d+(?:st|nd|rd|th)\b", " ", exemplar.question)
        self.mentions = Counter(numbers_in(question))
        self.mentions[1] = numerals_in(question).count(1)
        self.percentages = {
            denoised(n / 100): n for n in numerals_in(" ".join(re.findall(r"[\d.]+ ?(?:%|percent|cent)", question)))
        }
        self.constants = implied_constants(exemplar)
        self.is_english = is_english(exemplar.question)
        self.allowance = exemplar.question_uses
        self.used: Counter[float] = Counter()
        self.results: dict[float, int] = {}
        self.unused_results: set[float] = set()

    def operand(self, value: float) -> Origin:
        fresh = self.used[value] < self.allowance.get(value, self.mentions[value])
        if value in self.unused_results or (value in self.results and not fresh):
            self.unused_results.discard(value)
            return Origin(Source.DERIVED, self.results[value])
        reused = self.mentions[value] and value not in self.constants and value not in self.allowance
        if fresh or reused:
            self.used[value] += 1
            return Origin(Source.GIVEN, value)
        return self._unstated(value)

    def lone(self, value: float, derived_nearby: dict[float, int]) -> Origin:
        stated = self.allowance.get(value, self.mentions[value])
        if value in self.results and (not stated or self.used[value] or value in derived_nearby):
            return Origin(Source.DERIVED, self.results[value])
        if stated:
            return Origin(Source.GIVEN, value)
        if value in derived_nearby:
            return Origin(Source.DERIVED, derived_nearby[value])
        return self._unstated(value)

    def _unstated(self, value: float) -> Origin:
        if value in self.percentages:
            return Origin(Source.GIVEN, self.percentages[value], 0.01)
        # We read no number words but English ones, so elsewhere the question may well state it.
        return Origin(Source.CONSTANT if self.is_english or value in (0, 1) else Source.GIVEN, value)


def trace(rationale: Rationale, exemplar: Exemplar) -> list[tuple[Origin, ...]]:
    """For each object, the conclusion's last: the origin of each operand, or of the lone number."""
    tracer = _Tracer(exemplar)
    origins: list[tuple[Origin, ...]] = []
    for step in rationale.steps:
        nearby = {float(item.value): i for i, item in enumerate(step.objects, len(origins)) if item.needs}
        for item in step.objects:
            if item.needs:
                origins.append(tuple(tracer.operand(float(need)) for need in item.needs))
                tracer.results[float(item.value)] = len(origins) - 1
                tracer.unused_results.add(float(item.value))
            else:
                origins.append((tracer.lone(float(item.value), nearby),))
    for item in rationale.conclusion.objects:
        if item.needs:
            origins.append(tuple(tracer.operand(float(need)) for need in item.needs))
        elif isinstance(item.value, float):
            origins.append((tracer.lone(item.value, tracer.results),))
    return origins


def numbers_of(item: BridgingObject) -> tuple[float, ...]:
    """An equation's operands, or the lone number."""
    return tuple(map(float, item.needs or (item.value,)))


def numbers_by_source(rationale: Rationale, exemplar: Exemplar) -> dict[Source, list[float]]:
    """Every use of a number in the steps, in order, under its source."""
    found: dict[Source, list[float]] = {source: [] for source in Source}
    for item, origins in zip(rationale.objects, trace(rationale, exemplar), strict=False):
        for value, origin in zip(numbers_of(item), origins, strict=True):
            found[origin.source].append(value)
    return found
