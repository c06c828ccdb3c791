"""Finding the equations and lone numbers in a text, and evaluating them without `eval`."""

import ast
import math
import operator
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from cot_ablation.text.numbers import CURRENCY, DIGITS, as_decimal, denoised, value_of

Tree: TypeAlias = "int | tuple[str, Tree, Tree]"
"""An operand's index, or an operator with its two sides."""
IMPLIED_ZERO = -1
"""In the place of an index: a tree holds `-x` as `0 - x`."""

MAX_OPERANDS = 40
_SHORTEST_EQUATION = len("1+1=2")
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_AST_SYMBOLS: dict[type[ast.operator], str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_SYMBOLS = {"×": "*", "x": "*", "X": "*", "·": "*", "of": "*", "÷": "/", "–": "-", "−": "-"}
_SYMBOLS |= {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/"}
_WORDED = rf"(?:plus|minus|times|multiplied by|divided by)(?= {CURRENCY}?\d)"

NOTE = r"<<[^<>\n]{1,200}>>"
_UNIT_WORD = rf"(?![xX](?![A-Za-z])|(?:is|equals) |{_WORDED})[A-Za-z]++(?>(?:['’-][A-Za-z]++)*)"
_UNITS = rf"(?>(?: ?[)€]| ?/ ?{_UNIT_WORD}| ?{_UNIT_WORD}){{0,6}})"
_OPERAND = rf"(?>(?:\( ?){{0,4}})[-−]?+{CURRENCY}?+(?>(?:{NOTE}[-−]?+{CURRENCY}?+)?){DIGITS}%?+"
_SIDE = rf"{_OPERAND}(?>(?:(?:(?<=%) of |{_UNITS} {{0,3}}(?:[-+*/×÷–−xX·]|{_WORDED}) {{0,3}}){_OPERAND})*)"
_EQUALS = r"(?: {0,3}= {0,3}| is | equals )"
# The chain of `=` is optional, so a match never fails after a long scan: time stays linear.
_CHAIN = re.compile(rf"(?=[-−(<.0-9$€£¥₹])(?<![\w.])(?<!\d:){_SIDE}(?>(?:{_UNITS}{_EQUALS}{_SIDE})*)")
_SIDE_BREAK = re.compile(rf"{NOTE}|({_EQUALS})")
_TOKEN = re.compile(
    rf"({DIGITS})(%?)|/ ?{_UNIT_WORD}|((?<=% )of|{_WORDED}|[-+*/×÷–−·()]|[xX](?![A-Za-z]))|{_UNIT_WORD}"
)
_TWO_NUMBERS = re.compile(r"\d[\d,.]*+\D++\d")
_VARIABLE = re.compile(r"\d[A-Za-z]\b")
_RESULT = re.compile(rf"\(*([-−]?){CURRENCY}?(?:{NOTE})?([-−]?){CURRENCY}?({DIGITS})(?:/({DIGITS}))?%?")
_LONE = re.compile(rf"{CURRENCY}?(?<!\d:)({DIGITS})(?:/([1-9]\d?)\b)?(?!st\b|nd\b|rd\b|th\b|:\d)%?")
_CONTINUES_ALGEBRA = re.compile(r"(?:\b[a-z]|[\d)]) ?[-+*/^×÷–−] ?$|[a-z] ?[+*/^] ?$")


class Expression(NamedTuple):
    tree: Tree
    operands: tuple[float, ...]
    percents: tuple[bool, ...]
    shape: str
    """The expression with `n` for each operand, such as `n*(n+n)`."""

    def evaluate(self, operands: Sequence[float], trace: list[float] | None = None) -> float:
        """Its value for these operands; NaN on division by zero. `trace` gathers each partial result."""
        return _evaluate(self.tree, operands, self.percents, [] if trace is None else trace)

    def render(self) -> str:
        """Numbers and operators alone, without units or currency."""
        signs = ("%" if is_percent else "" for is_percent in self.percents)
        numbers = [as_decimal(operand) + sign for operand, sign in zip(self.operands, signs, strict=True)]
        return _with_slots(self.shape).format(*numbers)


@lru_cache(maxsize=4096)
def _with_slots(shape: str) -> str:
    return re.sub(r"(?<=[n)])([-+*/])", r" \1 ", shape).replace("n", "{}")


class Quantity(NamedTuple):
    """A lone number, or an equation with its result."""

    start: int
    end: int
    value: float
    expression: Expression | None = None
    holds: bool = True


def _evaluate(node: Tree, operands: Sequence[float], percents: Sequence[bool], trace: list[float]) -> float:
    if isinstance(node, int):
        if node == IMPLIED_ZERO:
            return 0.0
        return operands[node] / 100 if percents[node] else operands[node]
    symbol, left, right = node
    first, second = _evaluate(left, operands, percents, trace), _evaluate(right, operands, percents, trace)
    trace.append(math.nan if symbol == "/" and not second else _OPERATIONS[symbol](first, second))
    return trace[-1]


@lru_cache(maxsize=4096)
def _tree(shape: str) -> "Tree | None":
    count = iter(range(MAX_OPERANDS))

    def build(node: ast.expr) -> Tree:
        match node:
            case ast.Name("n"):
                return next(count)
            case ast.UnaryOp(ast.USub(), operand):
                return ("-", IMPLIED_ZERO, build(operand))
            case ast.BinOp(left, symbol, right) if type(symbol) in _AST_SYMBOLS:
                return (_AST_SYMBOLS[type(symbol)], build(left), build(right))
        raise SyntaxError

    try:
        return build(ast.parse(shape, mode="eval").body) if shape.count("n") <= MAX_OPERANDS else None
    except SyntaxError:
        return None


def read_expression(text: str) -> Expression | None:
    shape, operands, percents = "", [], []
    for digits, percent, symbol in _TOKEN.findall(text):
        if digits:
            shape += "n"
            operands.append(value_of(digits))
            percents.append(bool(percent))
        elif symbol:
            shape += _SYMBOLS.get(symbol, symbol)
    tree = _tree(shape)
    return None if tree is None else Expression(tree, tuple(operands), tuple(percents), shape)


def _agree(expression: Expression, stated: float, tolerance: float, percentages: bool) -> bool:
    computed = expression.evaluate(expression.operands)
    # Writers slide between 25%, 25 and 0.25 inside one equation.
    return abs(computed - stated) <= tolerance or (
        percentages and min(abs(computed * 100 - stated), abs(computed / 100 - stated)) <= tolerance
    )


def _sides(chain: str) -> tuple[int, list[str], int]:
    """Where the equation starts, its sides and calculator notes before the result, and where that starts."""
    start = position = result_start = 0
    sides: list[str] = []
    notes = []
    side = ""
    for match in _SIDE_BREAK.finditer(chain):
        side += chain[position : match.start()]
        position = match.end()
        if not match[1]:
            notes.append(match[0][2:-2].partition("=")[0])
            continue
        # A leading lone number is a label, as in `Day 2 = 5 + 3 = 8`.
        if sides or _TWO_NUMBERS.search(side):
            sides.append(side)
        else:
            start = position
        side, result_start = "", position
    if sides and (unclosed := sides[0].count("(") - sides[0].count(")")) > 0:
        sides[0], start = sides[0][unclosed:], start + unclosed
    written = [side.replace(" ", "") for side in sides]
    return start, sides + [note for note in notes if note not in written], result_start


@lru_cache(maxsize=1 << 15)
def read_equation(chain: str) -> Quantity | None:
    """The equation in a chain such as `3 * $2 = $<<3*2=6>>6`, if it computes anything."""
    start, sides, result_start = _sides(chain)
    result = _RESULT.match(chain, result_start)
    expressions = [found for side in sides if (found := read_expression(side))]
    computing = [found for found in expressions if len(found.operands) > 1]
    is_fraction_of_something = computing and computing[0].shape == "n/n" and " is " in chain and "/" in chain
    if result is None or not computing or is_fraction_of_something:
        return None
    minus, inner_minus, digits, denominator = result.groups()
    stated = -value_of(digits) if minus or inner_minus else value_of(digits)
    if denominator:
        stated /= value_of(denominator) or math.nan
    tolerance = 0.51 * 10.0 ** -len(digits.partition(".")[2]) if "." in digits else 1e-6
    holds = all(_agree(found, stated, tolerance, "%" in chain) for found in expressions)
    if not holds and _VARIABLE.search(chain):
        return None
    return Quantity(start, result.end(), denoised(stated), computing[0], holds)


def _lone_numbers(text: str, start: int, end: int) -> Iterator[Quantity]:
    if start >= end:
        return
    # Three characters past the end show whether the digits are an ordinal or a time of day.
    for match in _LONE.finditer(text, start, end + 3):
        if match.end() <= end:
            yield Quantity(match.start(), match.end(), denoised(value_of(match[1]) / int(match[2] or 1)))


def _equation_in(match: re.Match[str]) -> Quantity | None:
    """With its span counted from the start of the match."""
    chain, start = match[0], match.start()
    found = read_equation(chain) if "=" in chain or " is " in chain or " equals " in chain else None
    return None if found is None or _CONTINUES_ALGEBRA.search(match.string, max(start - 5, 0), start) else found


def equations_in(text: str) -> list[Quantity]:
    # Most chains are a lone number, which is shorter than any equation.
    chains = (match for match in _CHAIN.finditer(text) if match.end() - match.start() >= _SHORTEST_EQUATION)
    return list(filter(None, map(_equation_in, chains)))


def quantities_in(text: str) -> Iterator[Quantity]:
    """The equations and the lone numbers, in order, with their spans in `text`."""
    for match in _CHAIN.finditer(text):
        start, end = match.span()
        if found := _equation_in(match):
            yield from _lone_numbers(text, start, start + found.start)
            yield found._replace(start=start + found.start, end=start + found.end)
            start += found.end
        yield from _lone_numbers(text, start, end)
