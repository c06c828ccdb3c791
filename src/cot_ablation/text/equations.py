"""Finding the equations and lone numbers in a text, and evaluating them without `eval`."""

import ast
import math
import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from cot_ablation.text.numbers import CURRENCY, DIGITS, plain, tidy, value_of

Tree: TypeAlias = "int | tuple[str, Tree, Tree]"
"""An operand's index, or an operator with its two sides."""

MAX_OPERANDS = 40
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_AST_SYMBOLS: dict[type[ast.operator], str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_SYMBOLS = {"×": "*", "x": "*", "X": "*", "·": "*", "of": "*", "÷": "/", "–": "-", "−": "-"}

NOTE = r"<<[^<>\n]{1,200}>>"
_UNIT_WORD = r"(?![xX](?![A-Za-z])|(?:is|equals) )[A-Za-z]++(?:['’-][A-Za-z]++)*+"
_UNITS = rf"(?: ?[)€]| ?/ ?{_UNIT_WORD}| ?{_UNIT_WORD}){{0,6}}+"
_OPERAND = rf"(?:\( ?){{0,4}}+[-−]?+{CURRENCY}?+(?:{NOTE}[-−]?+{CURRENCY}?+)?+{DIGITS}%?+"
_SIDE = rf"{_OPERAND}(?:(?:(?<=%) of |{_UNITS} {{0,3}}[-+*/×÷–−xX·] {{0,3}}){_OPERAND})*+"
_EQUALS = r"(?: {0,3}= {0,3}| is | equals )"
# The chain of `=` is optional, so a match never fails after a long scan: time stays linear.
_CHAIN = re.compile(rf"(?=[-−(<.\d$€£¥₹])(?<![\w.])(?<!\d:){_SIDE}(?:{_UNITS}{_EQUALS}{_SIDE})*+")
_SIDE_BREAK = re.compile(rf"{NOTE}|({_EQUALS})")
_TOKEN = re.compile(rf"({DIGITS})(%?)|/ ?{_UNIT_WORD}|((?<=% )of|[-+*/×÷–−·()]|[xX](?![A-Za-z]))|{_UNIT_WORD}")
_NOTE = re.compile(NOTE)
_VARIABLE = re.compile(r"\d[A-Za-z]\b")
_RESULT = re.compile(rf"\(*([-−]?){CURRENCY}?(?:{NOTE})?([-−]?){CURRENCY}?({DIGITS})(?:/({DIGITS}))?%?")
_LONE = re.compile(rf"{CURRENCY}?(?<!\d:)({DIGITS})(?!st\b|nd\b|rd\b|th\b|:\d)%?")
_CONTINUES_ALGEBRA = re.compile(r"(?:\b[a-z]|[\d)]) ?[-+*/^×÷–−] ?$|[a-z] ?[+*/^] ?$")


@dataclass(frozen=True, slots=True)
class Expression:
    tree: Tree
    operands: tuple[float, ...]
    percents: tuple[bool, ...]
    shape: str
    """The expression with `n` for each operand, such as `n*(n+n)`."""

    def evaluate(self, operands: Sequence[float], trace: list[float] | None = None) -> float:
        """Its value for these operands; NaN on division by zero. `trace` gathers each partial result."""

        def walk(node: Tree) -> float:
            if isinstance(node, int):
                return 0.0 if node < 0 else operands[node] / (100 if self.percents[node] else 1)
            symbol, left, right = node
            first, second = walk(left), walk(right)
            result: float = math.nan if symbol == "/" and not second else _OPERATIONS[symbol](first, second)
            if trace is not None:
                trace.append(result)
            return result

        return walk(self.tree)

    def render(self) -> str:
        """Numbers and operators alone, without units or currency."""
        numbers = iter(plain(n) + "%" * percent for n, percent in zip(self.operands, self.percents, strict=True))
        return re.sub("n", lambda _: next(numbers), re.sub(r"(?<=[n)])([-+*/])", r" \1 ", self.shape))


@dataclass(frozen=True, slots=True)
class Quantity:
    """A lone number, or an equation with its result."""

    start: int
    end: int
    value: float
    expression: Expression | None = None
    holds: bool = True


@lru_cache(maxsize=4096)
def _tree(shape: str) -> "Tree | None":
    count = iter(range(MAX_OPERANDS))

    def build(node: ast.expr) -> Tree:
        match node:
            case ast.Name("n"):
                return next(count)
            case ast.UnaryOp(ast.USub(), operand):
                return ("-", -1, build(operand))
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


def _agree(computed: float, stated: float, tolerance: float, percentages: bool) -> bool:
    # Writers slide between 25%, 25 and 0.25 inside one equation.
    return any(abs(computed * scale - stated) <= tolerance for scale in ((1, 100, 0.01) if percentages else (1,)))


@lru_cache(maxsize=1 << 14)
def read_equation(chain: str) -> Quantity | None:
    """The equation in a chain such as `3 * $2 = $<<3*2=6>>6`, if it computes anything."""
    breaks = [match for match in _SIDE_BREAK.finditer(chain) if match[1]]
    starts = [0, *(match.end() for match in breaks)]
    result = _RESULT.match(chain, starts[-1])
    if result is None:
        return None
    sides = [(at, chain[at : match.start()]) for at, match in zip(starts, breaks, strict=False)]
    # A leading lone number is a label, as in `Day 2 = 5 + 3 = 8`.
    while sides and len(_LONE.findall(sides[0][1])) < 2:
        del sides[0]
    start = sides[0][0] if sides else starts[-1]
    written = [_NOTE.sub("", side) for _, side in sides]
    if written and (unclosed := written[0].count("(") - written[0].count(")")) > 0:
        written[0], start = written[0][unclosed:], start + unclosed
    notes = [note[2:-2].partition("=")[0] for note in _NOTE.findall(chain, start)]
    expressions = [found for side in written + notes if (found := read_expression(side))]
    main = next((found for found in expressions if len(found.operands) > 1), None)
    if main is None or (main.shape == "n/n" and " is " in chain):
        return None
    stated = value_of(result[3]) * (-1 if result[1] or result[2] else 1)
    if result[4]:
        stated /= value_of(result[4]) or math.nan
    places = len(result[3].partition(".")[2])
    tolerance = 0.51 * 10.0**-places if places else 1e-6
    holds = all(_agree(e.evaluate(e.operands), stated, tolerance, "%" in chain) for e in expressions)
    if not holds and _VARIABLE.search(chain):
        return None
    return Quantity(start, result.end(), tidy(stated), main, holds)


def _lone_numbers(text: str, start: int, end: int) -> Iterator[Quantity]:
    # Two characters past the end show whether the digits are an ordinal or a time of day.
    for match in _LONE.finditer(text, start, end + 3) if start < end else ():
        if match.end() <= end:
            yield Quantity(match.start(), match.end(), value_of(match[1]))


def quantities_in(text: str) -> Iterator[Quantity]:
    for match in _CHAIN.finditer(text):
        start, end = match.span()
        chain = match[0]
        found = read_equation(chain) if "=" in chain or " is " in chain or " equals " in chain else None
        if found is None or _CONTINUES_ALGEBRA.search(text, max(start - 5, 0), start):
            yield from _lone_numbers(text, start, end)
            continue
        yield from _lone_numbers(text, start, start + found.start)
        yield Quantity(start + found.start, start + found.end, found.value, found.expression, found.holds)
        yield from _lone_numbers(text, start + found.end, end)
