"""Numbers and equations as objects, and the sums that were done in the head."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations

from cot_ablation.ablation.arithmetic.constants import implied_constants, is_unit_factor
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.reading.notation import Located
from cot_ablation.core.rationale import BridgingObject, Rationale
from cot_ablation.text.english import is_english
from cot_ablation.text.equations import Expression, quantities_in, read_equation, read_expression
from cot_ablation.text.numbers import DIGITS, as_decimal, denoised, numbers_in, spelled_in, value_of
from cot_ablation.text.scripts import UNSPACED

_NUMERAL = re.compile(rf"<<[^<>]*>>|({DIGITS})")
_HUGS_NUMBERS = re.compile(f"[{UNSPACED}\u0900-\u0963\u0970-\u0dff\uac00-\ud7af]")
"""Scripts in which a word follows a number without a space."""
_MOST_KNOWN = 12


def quantities(text: str, *, whole_equations: bool = True) -> list[Located]:
    if not whole_equations:
        numerals = (match for match in _NUMERAL.finditer(text) if match[1])
        return [(match.start(), BridgingObject(match[0], value_of(match[0]))) for match in numerals]
    objects: list[Located] = []
    for found in quantities_in(_HUGS_NUMBERS.sub("~", text)):
        # A sign stays in the text, so that `-7` and the 7 of `x - 7` are one value.
        item = BridgingObject(text[found.start : found.end], abs(found.value))
        if found.expression:
            item = replace(item, needs=found.expression.operands, kind="equation")
        objects.append((found.start, item))
    # A word is an object only if the sums use its value. "One" is far more often a pronoun than a count.
    computed = {value for _, item in objects for value in (item.value, *item.needs)} - {1}
    for word in spelled_in(text):
        follows_determiner = text.endswith(("the ", "these ", "all "), 0, word.start())
        is_part_of_phrase = follows_determiner or text.startswith("-", word.end())
        if value_of(word[0]) in computed and not is_part_of_phrase:
            objects.append((word.start(), BridgingObject(word[0], value_of(word[0]))))
    return objects


def with_unwritten_sums(rationale: Rationale, exemplar: Exemplar) -> Rationale:
    """A number that is neither given nor common knowledge, and follows from those before it, was worked out."""
    stated = numbers_in(exemplar.question)
    if len(stated) < 2 and not is_english(exemplar.question):  # Its numbers are in words that we cannot read.
        return rationale
    constants = implied_constants(exemplar)
    twice = [value for value in set(stated) if stated.count(value) + (value in constants) > 1]
    known = list(dict.fromkeys([*(constants - {1}), *stated]))
    objects = []
    for step in rationale.steps:
        results = {item.value for item in step.objects if item.kind == "equation"}
        for item in step.objects:
            value = item.value
            if isinstance(value, float) and item.kind == "number" and value not in {*known, *results, 0, 1}:
                is_common_knowledge = is_unit_factor(value) and _is_used_as_factor(value, rationale)
                if not is_common_knowledge and (unwritten := unwritten_sum(value, known, twice)):
                    item = replace(item, needs=tuple(numbers_in(unwritten)), unwritten=unwritten)
            objects.append(item)
            if isinstance(value, float):
                known = [*(number for number in known if number != value), value]
    return rationale.filled(objects)


def _is_used_as_factor(value: float, rationale: Rationale) -> bool:
    equations = (item for item in rationale.objects if value in item.needs)
    return any(re.search(r"[*/x×÷]", item.text) for item in equations)


def unwritten_sum(value: float, known: list[float], twice: Iterable[float] = ()) -> str | None:
    """The simplest sum that gives the value, from the numbers that were mentioned last."""
    recent = known[::-1][:_MOST_KNOWN]
    pairs = [*combinations(recent, 2), *((number, number) for number in sorted(twice))]
    for first, symbol, second, result in _sums(pairs):
        if result == value:
            return f"{as_decimal(first)} {symbol} {as_decimal(second)}"
    for three in combinations(recent[:6], 3):
        if denoised(sum(three)) == value:
            return " + ".join(map(as_decimal, three[::-1]))
    return None


def _sums(pairs: Iterable[tuple[float, ...]]) -> Iterator[tuple[float, str, float, float]]:
    for later, earlier in pairs:
        small, large = sorted((later, earlier))
        yield earlier, "*", later, denoised(earlier * later)
        yield earlier, "+", later, denoised(earlier + later)
        yield large, "-", small, denoised(large - small)
        if small:
            yield large, "/", small, denoised(large / small)


def number(value: float) -> BridgingObject:
    return BridgingObject(as_decimal(value), value)


def expression_of(item: BridgingObject) -> Expression | None:
    if item.unwritten:
        return read_expression(item.unwritten)
    found = read_equation(item.text) if item.kind == "equation" else None
    return found.expression if found else None


def false_equations(rationale: Rationale) -> list[str]:
    equations = (item.text for item in (*rationale.objects, *rationale.conclusion.objects) if item.kind == "equation")
    return [text for text in equations if (found := read_equation(text)) and not found.holds]


def is_fraction(item: BridgingObject) -> bool:
    """Whether the number, or the equation's result, is written as `a/b`."""
    return bool(re.search(r"(?:^|[=>] ?)\$?\d+/\d+%?$", item.text))
