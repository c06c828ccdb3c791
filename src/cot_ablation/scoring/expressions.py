"""The value of an answer that is left as a calculation, such as `2^{8}` or `5\\sqrt{2}`."""

import ast
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from cot_ablation.text.numbers import DIGITS

_ROOT, _PI = r"(?:\\?sqrt|√)", r"(?:\\pi\b|π|pi\b)"
_OPENERS, _CLOSERS = rf"(?:[({{]|{_ROOT}[ ]?|-){{0,6}}", r"[²³)}]{0,6}"
_FACTOR = rf"{_OPENERS}(?:\$?{DIGITS}|{_PI}){_CLOSERS}"
_CALCULATION = re.compile(
    rf"""{_FACTOR}
    (?: [ ]?(?:[-+*/×÷−·^]|x(?=[ ]))[ ]?{_FACTOR}     # an operator,
      | [ ]?(?={_ROOT}|{_PI}){_FACTOR}                # or a product without one
    ){{0,20}}""",
    re.VERBOSE,
)
_OPERATION = re.compile(
    rf"""[\d)}}][ ]?[-+*×÷−·^x][ ]?[-({{$]*\d     # an operator between numbers,
      | [)}}]/                                    # a division that is no plain fraction,
      | [²³] | {_ROOT} | {_PI}""",
    re.VERBOSE,
)
_COUNTING = re.compile(r"(\d{1,2})!|\\d?binom\{(\d{1,3})\}\{(\d{1,3})\}")
_AS_PYTHON = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[$, ]", ""),
        (rf"{_ROOT}({DIGITS})", r"sqrt(\1)"),
        (_ROOT, "sqrt"),
        (_PI, "pi"),
        (r"(?<=[\d)])(?=sqrt|pi)", "*"),
    )
]
_SYMBOLS = str.maketrans(
    {"{": "(", "}": ")", "^": "**", "²": "**2", "³": "**3", "×": "*", "x": "*", "·": "*", "÷": "/", "−": "-"}
)
_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_LARGEST_POWER_BITS = 400
_EXACT_DENOMINATORS = 10**9


def leading_calculation(text: str) -> str | None:
    """The calculation that `text` starts with. A lone number or fraction is none."""
    found = _CALCULATION.match(text)
    return found[0] if found and _OPERATION.search(found[0]) else None


def with_counts_worked_out(text: str) -> str:
    """For LaTeX only: in prose, `5!` is an exclamation."""

    def count(found: re.Match[str]) -> str:
        return str(math.factorial(int(found[1])) if found[1] else math.comb(int(found[2]), int(found[3])))

    return _COUNTING.sub(count, text)


def evaluate(calculation: str) -> str | None:
    """As an integer, `a/b` or a decimal. None if it is malformed, undefined or huge."""
    source = calculation.translate(_SYMBOLS)
    for pattern, replacement in _AS_PYTHON:
        source = pattern.sub(replacement, source)
    source = source.removesuffix(")" * (source.count(")") - source.count("(")))
    try:
        value = _value(ast.parse(source, mode="eval").body)
        if value.denominator < _EXACT_DENOMINATORS:
            return str(value)
        return f"{Decimal(repr(float(value))):f}"
    except (SyntaxError, ArithmeticError, ValueError):
        return None


def _value(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(int(number) | float(number)):
            return Fraction(str(number))
        case ast.Name("pi"):
            return Fraction(math.pi)
        case ast.Call(ast.Name("sqrt"), [radicand]):
            return Fraction(math.sqrt(_value(radicand)))
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.BinOp(base, ast.Pow(), exponent):
            return _power(_value(base), _value(exponent))
        case ast.BinOp(left, symbol, right) if type(symbol) in _OPERATORS:
            return _OPERATORS[type(symbol)](_value(left), _value(right))
    raise SyntaxError


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) * max(abs(base.numerator), base.denominator).bit_length() > _LARGEST_POWER_BITS:
        raise OverflowError
    return base ** int(exponent) if exponent.denominator == 1 else Fraction(math.pow(base, exponent))
