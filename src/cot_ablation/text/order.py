"""Whether things are told in the order in which they depend on each other."""

import re
from collections.abc import Iterable

from cot_ablation.core.rationale import Value

_OPENS_AS_SEQUEL = re.compile(r"\W*(?:So|Then|Now|Therefore|Thus|Finally)\b")
_BEGINNINGS = ("riginally", "nitially", "started with", "At first", "at first")


def premature_uses(objects: Iterable[tuple[Value, Iterable[Value]]]) -> set[tuple[Value, Value]]:
    """From (value, needs) in order, the pairs (value, need) where the need is only brought in later."""
    met: set[Value] = set()
    waiting: set[tuple[Value, Value]] = set()
    for value, needs in objects:
        met.add(value)
        waiting.update((value, need) for need in needs if need not in met)
    return {pair for pair in waiting if pair[1] in met}


def told_out_of_order(text: str) -> bool:
    """Whether English wording starts in the middle, or gives the starting point after a calculation."""
    if _OPENS_AS_SEQUEL.match(text):
        return True
    after_first_sum = text.partition("=")[2].partition(". ")[2]
    return any(beginning in after_first_sum for beginning in _BEGINNINGS)
