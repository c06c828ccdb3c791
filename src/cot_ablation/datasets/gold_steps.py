"""Gold steps as a calculator note for each derived number, however a cell lays them out."""

import math
import re
from collections.abc import Iterator

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import listed_texts
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.gold_number import number_in, with_decimal_points
from cot_ablation.datasets.tables import Row
from cot_ablation.text.equations import IMPLIED_ZERO, Expression, Tree, equations_in, read_expression
from cot_ablation.text.numbers import as_decimal

_LIST_BREAK = re.compile(r"[;|\n]|, ")
_NAMED_RESULT = re.compile(r"^[A-Za-z]\w{0,5} *= *| *= *[A-Za-z]$")
_ARITHMETIC = re.compile(r"[-+*/×÷()\d. ]+")
_FUNCTION = re.compile(r"[A-Za-z][(\[]\d+(?:,\d+)+[)\]]")
"""As in `gcd(12,18)`, which no calculator note can state."""
_OPERATORS = ("+", "-", "*", "/")


def gold_steps(row: Row, dataset: Dataset) -> str | None:
    if "steps" not in row.fields:
        return None
    text = "\n".join(listed_texts(row.fields["steps"], "steps", row.place))
    if "," in text and _FUNCTION.search(text):
        return None
    text = with_decimal_points(text, row, "steps", dataset)
    notes = [
        f"<<{found.expression.render().replace(' ', '')}={as_decimal(found.value)}>>"
        for found in equations_in(text)
        if found.expression
    ]
    if notes:
        return "\n".join(notes)
    for item in filter(None, map(str.strip, _LIST_BREAK.split(text))):
        derived = _notes_of(item)
        if derived is None and "=" in text:
            return None  # An equation that is yet to be solved, such as `70-x=27`, states no derived number.
        if derived is None:
            raise StudyError(
                f"{row.place}: the step `{item[:60]}` is not a number, an equation or a formula; correct or blank it"
            )
        notes += derived
    return "\n".join(notes) or None


def _notes_of(item: str) -> list[str] | None:
    """Of a derived number, or of a formula without its result such as `X=(12+5)*2`."""
    if number := number_in(item):
        return [f"<<={number}>>"]
    formula = _as_infix(_NAMED_RESULT.sub("", item))
    if _ARITHMETIC.fullmatch(formula) and (expression := read_expression(formula)):
        return list(_operations(expression, expression.tree))
    return None


def _as_infix(formula: str) -> str:
    """SVAMP's CSV files put each operator before its operands."""
    tokens = formula.split()
    if not tokens or tokens[0] not in _OPERATORS:
        return formula
    stack: list[str] = []
    for token in reversed(tokens):
        if token not in _OPERATORS:
            stack.append(token)
        elif len(stack) < 2:
            return formula
        else:
            stack.append(f"({stack.pop()} {token} {stack.pop()})")
    return stack[0] if len(stack) == 1 else formula


def _operations(expression: Expression, node: Tree) -> Iterator[str]:
    if isinstance(node, int):
        return
    symbol, left, right = node
    yield from _operations(expression, left)
    yield from _operations(expression, right)
    first, second, result = (
        expression._replace(tree=part).evaluate(expression.operands) for part in (left, right, node)
    )
    is_a_sign = left == IMPLIED_ZERO
    if not is_a_sign and math.isfinite(result):
        yield f"<<{as_decimal(first)}{symbol}{as_decimal(second)}={as_decimal(result)}>>"
