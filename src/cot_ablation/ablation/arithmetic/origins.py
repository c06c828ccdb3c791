"""Where each number of a rationale comes from: the question, an earlier step, or common knowledge."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product

from cot_ablation.ablation.arithmetic.parse import read
from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.core.rationale import BridgingObject, Rationale
from cot_ablation.text.numbers import as_decimal, denoised, numbers_in, numerals_in

_WEEKDAYS = ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
_DAY = rf"({'|'.join(_WEEKDAYS)})day"
_DAY_SPAN = re.compile(rf"{_DAY}s? (?:to|through|until) {_DAY}")
_PEOPLE = re.compile(
    r"\b(?:[A-Z][a-z]+, ){0,9}[A-Z][a-z]+,? and (?=[A-Z])"
    r"|\b(?:his|her|their) (?:(?:his |her )?[a-z]+, ){0,9}(?:his |her )?[a-z]+,? and "
)
_CUES = {
    r"twice|half|halves|doubl|pair|both|couple|round trip": (2, 0.5),
    r"thrice|tripl|third": (3,),
    r"quarter|quadrupl|fourth": (4, 25, 0.25),
    r"week": (7,),
    r"dozen|year|annual|inch": (12,),
    r"hour.*day|day.*hour": (24,),
    r"minute": (60,),
    r"%|percent|cent\b|cents|centimet": (100,),
    r"kilo|milli|\bkg\b|\bml\b": (1000,),
}
_UNIT_FACTORS = frozenset({14, 16, 20, 24, 25, 28, 30, 31, 36, 52, 60, 90, 100, 180, 360, 365, 1000, 2000})


class Kind(Enum):
    GIVEN = auto()
    DERIVED = auto()
    CONSTANT = auto()


@dataclass(frozen=True, slots=True)
class Origin:
    kind: Kind
    key: float
    """The question's number, the index of the deriving object, or the constant."""
    scale: float = 1
    """0.01 where the rationale writes a percentage as a decimal."""


def implied_constants(exemplar: Exemplar) -> set[float]:
    """The numbers that the question warrants without stating them."""
    question = exemplar.question.lower()
    found: set[float] = {1, *exemplar.constants}
    found.update(value for cue, values in _CUES.items() if re.search(cue, question) for value in values)
    for first, last in _DAY_SPAN.findall(question):
        found.add((_WEEKDAYS.index(last) - _WEEKDAYS.index(first)) % 7 + 1)
    for listed in _PEOPLE.findall(exemplar.question):
        found.add(listed.replace(", and", " and").count(",") + 2)
    return found


class _Tracer:
    def __init__(self, exemplar: Exemplar) -> None:
        question = re.sub(r"\b1/(?=\d)|\d+:\d\d|\d+(?:st|nd|rd|th)\b", " ", exemplar.question)
        self.mentions = Counter(numbers_in(question))
        self.mentions[1] = numerals_in(question).count(1)
        self.percentages = {
            denoised(n / 100): n for n in numerals_in(" ".join(re.findall(r"[\d.]+ ?(?:%|percent|cent)", question)))
        }
        self.constants = implied_constants(exemplar)
        self.allowance = exemplar.question_uses
        self.used: Counter[float] = Counter()
        self.results: dict[float, int] = {}
        self.unused_results: set[float] = set()

    def operand(self, value: float) -> Origin:
        fresh = self.used[value] < self.allowance.get(value, self.mentions[value])
        if value in self.unused_results or (value in self.results and not fresh):
            self.unused_results.discard(value)
            return Origin(Kind.DERIVED, self.results[value])
        reused = self.mentions[value] and value not in self.constants and value not in self.allowance
        if fresh or reused:
            self.used[value] += 1
            return Origin(Kind.GIVEN, value)
        return self._unstated(value)

    def lone(self, value: float, derived_nearby: dict[float, int]) -> Origin:
        stated = self.allowance.get(value, self.mentions[value])
        if value in self.results and (not stated or self.used[value] or value in derived_nearby):
            return Origin(Kind.DERIVED, self.results[value])
        if stated:
            return Origin(Kind.GIVEN, value)
        if value in derived_nearby:
            return Origin(Kind.DERIVED, derived_nearby[value])
        return self._unstated(value)

    def _unstated(self, value: float) -> Origin:
        if value in self.percentages:
            return Origin(Kind.GIVEN, self.percentages[value], 0.01)
        return Origin(Kind.CONSTANT, value)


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
    return origins + [(tracer.lone(float(item.value), tracer.results),) for item in rationale.conclusion.objects]


def numbers_of(item: BridgingObject) -> tuple[float, ...]:
    """An equation's operands, or the lone number."""
    return tuple(map(float, item.needs or (item.value,)))


def numbers_by_kind(rationale: Rationale, exemplar: Exemplar) -> dict[Kind, list[float]]:
    """Every use of a number in the steps, in order, under its kind of origin."""
    found: dict[Kind, list[float]] = {kind: [] for kind in Kind}
    for item, origins in zip(rationale.objects, trace(rationale, exemplar), strict=False):
        for value, origin in zip(numbers_of(item), origins, strict=True):
            found[origin.kind].append(value)
    return found


def require_written_steps(exemplar: Exemplar) -> None:
    """A number that was worked out in the head would pass for a premise, and follow no change of the others."""
    rationale = read(exemplar.rationale)
    warranted = implied_constants(exemplar) | _UNIT_FACTORS
    known = set(numbers_in(exemplar.question))
    for item, origins in zip(rationale.objects, trace(rationale, exemplar), strict=False):
        for origin in origins:
            small_factor = origin.key <= 12 and (item.needs or item.text.isalpha() or "/" in item.text)
            if origin.kind is not Kind.CONSTANT or origin.key in warranted or small_factor:
                continue
            pairs = product(known, repeat=2)
            if any(
                origin.key in (denoised(a + b), denoised(a - b), denoised(a * b), b and denoised(a / b))
                for a, b in pairs
            ):
                raise UnsuitableError(
                    f"{as_decimal(origin.key)} is worked out without an equation; write one, or list it in `constants`"
                )
        known.add(float(item.value))
