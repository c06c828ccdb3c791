"""Choosing between the ways to ablate an exemplar, by the length of what each gives."""

from collections.abc import Callable, Iterable

from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.core.rationale import Rationale

TOLERANCE = 0.15
"""How far a prompt's rationales may be from the length of CoT's."""


def deviation(text: str, original: str) -> float:
    return abs(len(text) / len(original) - 1)


def first_of_like_length(ways: Iterable[Callable[[], Rationale]], original: Rationale) -> Rationale:
    """The first way that applies and keeps the length within twice the tolerance, or else the nearest."""
    results, reason = [], UnsuitableError("no way to do so applies")
    for way in ways:
        try:
            results.append(way())
        except UnsuitableError as error:
            reason = error
            continue
        if deviation(results[-1].render(), original.render()) <= 2 * TOLERANCE:
            return results[-1]
    if not results:
        raise reason
    return min(results, key=lambda result: deviation(result.render(), original.render()))
