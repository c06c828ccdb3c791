"""The QA side of the checkers."""

import re
from collections import Counter

from cot_ablation.ablation.checks import premature_uses
from cot_ablation.ablation.domain import Givens
from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.ablation.qa.parse import in_question
from cot_ablation.core.rationale import Rationale, Value


def givens(original: Rationale, exemplar: Exemplar) -> Givens:
    values = frozenset(value for value in mentions(original) if in_question(value, exemplar))
    if not values:
        raise UnsuitableError("no entity of the question is marked; mark each entity once, as in `[Lima](city)`")
    for step in original.steps:
        if pronoun := re.match(r"(?:He|She|It|They|His|Her|Its|Their)\b", step.template[0]):
            raise UnsuitableError(f"a step starts with `{pronoun[0]}`; repeat the entity's name there")
    return Givens(values, Counter())


def mentions(rationale: Rationale) -> list[Value]:
    return [item.value for item in rationale.objects]


def in_order(result: Rationale, original: Rationale, _: Givens) -> bool:
    if Counter(mentions(result)) == Counter(mentions(original)):
        needs = {item.value: item.needs for item in original.objects}
        now, before = (premature_uses((name, needs[name]) for name in mentions(r)) for r in (result, original))
        return now <= before
    return _fresh_starts(result) <= max(
        _fresh_starts(original), len({i.value for i in original.objects if not i.needs})
    )


def _fresh_starts(rationale: Rationale) -> int:
    """How many steps pick up nothing from the steps before them."""
    met: set[Value] = set()
    count = 0
    for step in rationale.steps:
        names = {item.value for item in step.objects}
        count += bool(names) and met.isdisjoint(names)
        met |= names
    return count


def entails(result: Rationale, original: Rationale, given: Givens) -> bool:
    bridges = set(mentions(original)) - given.values - {item.value for item in original.conclusion.objects}
    return bridges <= set(mentions(result)) if bridges else result.steps == original.steps
