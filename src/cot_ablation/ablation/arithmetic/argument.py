"""Whether two chains of sums are one argument."""

import math
from collections.abc import Iterable, Mapping

from cot_ablation.ablation.arithmetic.parse import expression_of
from cot_ablation.core.rationale import BridgingObject, Value


def is_same_argument(first: Iterable[BridgingObject], second: Iterable[BridgingObject], givens: set[float]) -> bool:
    """They are, if they still end on the same result when the question's numbers are changed."""
    nudged: dict[Value, float] = {value: value + math.sqrt(value + 2) / 7 for value in givens}
    return math.isclose(_last_result(first, nudged), _last_result(second, nudged))


def _last_result(objects: Iterable[BridgingObject], givens: Mapping[Value, float]) -> float:
    values, result = dict(givens), math.nan
    for item in objects:
        if expression := expression_of(item):
            operands = [values.get(operand, operand) for operand in expression.operands]
            result = values[item.value] = abs(expression.evaluate(operands))
    return result
