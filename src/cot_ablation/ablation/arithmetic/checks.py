"""The arithmetic side of the checkers."""

import math
from collections import Counter

from cot_ablation.ablation.arithmetic.origins import Kind, numbers_by_kind, numbers_of
from cot_ablation.ablation.arithmetic.parse import expression_of
from cot_ablation.ablation.checks import premature_uses
from cot_ablation.ablation.domain import Givens
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.core.rationale import Rationale, Value


def givens(original: Rationale, exemplar: Exemplar) -> Givens:
    numbers = numbers_by_kind(original, exemplar)
    return Givens(frozenset(numbers[Kind.GIVEN]), Counter(numbers[Kind.CONSTANT]))


def mentions(rationale: Rationale) -> list[Value]:
    return [value for item in rationale.objects for value in numbers_of(item)]


def in_order(result: Rationale, original: Rationale, given: Givens) -> bool:
    def premature(rationale: Rationale) -> set[tuple[Value, Value]]:
        # A result that happens to equal a number of the question does not introduce that number.
        return premature_uses(
            (-float(item.value) if item.needs and item.value in given.values else item.value, item.needs)
            for item in rationale.objects
        )

    now, before = premature(result), premature(original)
    return now <= before if sorted(mentions(result)) == sorted(mentions(original)) else len(now) <= len(before)


def entails(result: Rationale, original: Rationale, given: Givens) -> bool:
    """Two chains of equations are one argument if they still agree when the question's numbers change."""
    return math.isclose(_answer_after_nudge(result, given), _answer_after_nudge(original, given))


def _answer_after_nudge(rationale: Rationale, given: Givens) -> float:
    nudged = {value: float(value) + math.sqrt(float(value) + 2) / 7 for value in given.values}
    for item in rationale.objects:
        if expression := expression_of(item):
            nudged[item.value] = abs(expression.evaluate([nudged.get(n, n) for n in expression.operands]))
    answer = rationale.conclusion.objects
    return nudged.get(answer[-1].value, float(answer[-1].value)) if answer else math.nan
