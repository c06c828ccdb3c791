"""Other numbers for the question's, carried through every sum so that each stays true and natural."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from cot_ablation.ablation.arithmetic.grammar import pluralised
from cot_ablation.ablation.arithmetic.origins import Origin, Source, numbers_of, trace
from cot_ablation.ablation.arithmetic.parse import expression_of, is_fraction
from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Step
from cot_ablation.text.numbers import (
    DIGITS,
    as_decimal,
    as_fraction,
    decimals,
    denoised,
    numbers_in,
    value_of,
    with_cents,
    written_like,
)

_TRIES = 40
_CHOICES_PER_TRY = 400
_YEARS = range(1900, 2100)
_NUMERAL = re.compile(rf"(<<|>>|=| is | equals )|{DIGITS}")


def renumber(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    if not all(isinstance(item.value, float) for item in (*rationale.objects, *rationale.conclusion.objects)):
        raise UnsuitableError("not all of its objects are numbers")
    equations = [item for item in rationale.objects if item.needs]
    for index, item in enumerate(equations):
        fraction = as_fraction(float(item.value)) if is_fraction(item) else None
        if fraction and any(fraction in later.text.partition("=")[0] for later in equations[index + 1 :]):
            raise UnsuitableError(f"the result {fraction} is used again as a fraction; write it as a decimal")
    search = _Search(rationale, reading.exemplar)
    if rationale.conclusion.objects and search.origins[-1][0].source is not Source.DERIVED:
        raise UnsuitableError("no equation gives the final answer")
    values = search.solve(chance)
    objects = iter([search.rewritten(index, values) for index in range(len(search.objects))])

    def refill(step: Step) -> Step:
        return pluralised(step, tuple(next(objects) for _ in step.objects))

    return replace(rationale, steps=tuple(map(refill, rationale.steps)), conclusion=refill(rationale.conclusion))


Values = dict[tuple[Source, float], float]


class _Search:
    """Backtracking over the question's numbers, in the order in which the equations need them."""

    def __init__(self, rationale: Rationale, exemplar: Exemplar) -> None:
        self.objects = (*rationale.objects, *rationale.conclusion.objects)
        self.origins = trace(rationale, exemplar)
        self.expressions = {i: found for i, item in enumerate(self.objects) if (found := expression_of(item))}
        self.forbidden = set(numbers_in(exemplar.question))
        self.constants = {o.key for origins in self.origins for o in origins if o.source is Source.CONSTANT}
        self.percentages = {float(n) for n in re.findall(r"(\d+(?:\.\d+)?) ?(?:%|percent)", exemplar.question)}
        self.fractions = [(float(a), float(b)) for a, b in re.findall(r"(\d+)/(\d+)", exemplar.question)]
        agenda: list[tuple[Source, float]] = []
        for index in (*self.expressions, *range(len(self.objects))):
            agenda += [(o.source, o.key) for o in self.origins[index] if o.source is Source.GIVEN]
            if index in self.expressions:
                agenda.append((Source.DERIVED, index))
        self.agenda = list(dict.fromkeys(agenda))
        self.choices_left = 0
        self._slots = [[(origin.source, origin.key) for origin in origins] for origins in self.origins]
        self._results: dict[tuple[float | None, ...], list[float]] = {}

    def solve(self, chance: Chance) -> Values:
        for attempt in range(_TRIES):
            # Near values first; a wider range only where divisions leave few solutions.
            reach = 2 if attempt < _TRIES // 3 else 4
            options = {key: self._options(key, reach, chance) for source, key in self.agenda if source is Source.GIVEN}
            self.choices_left = _CHOICES_PER_TRY
            if found := next(self._extend({}, options), None):
                return found
        raise UnsuitableError("no other numbers keep every step natural (positive, with no new fractions)")

    def _options(self, old: float, reach: int, chance: Chance) -> list[float]:
        if old in _YEARS and old % 100:
            return chance.shuffled(old + shift for shift in range(-15, 16))
        unit = 10.0 ** -decimals(old)
        step = next((unit * n for n in (10**5, 10**4, 1000, 100, 50, 10, 5) if _is_round(old, unit * n)), unit)
        high = min(old * reach + 2 * reach * step, 95 if old in self.percentages and old < 100 else math.inf)
        low = max(1, math.ceil(old / reach / step))
        multiples = range(low, int(high / step) + 1)
        drawn = chance.shuffled(multiples) if len(multiples) < 80 else [chance.choice(multiples) for _ in range(80)]
        return [denoised(n * step) for n in drawn if n * step != 1]

    def _extend(self, values: Values, options: dict[float, list[float]]) -> Iterator[Values]:
        if len(values) == len(self.agenda):
            if self._fractions_stay_proper(values):
                yield values
            return
        source, key = slot = self.agenda[len(values)]
        for value in options[key] if source is Source.GIVEN else self._result(int(key), values):
            self.choices_left -= 1
            if self.choices_left < 0:
                return
            if self._is_free(slot, value, values):
                yield from self._extend({**values, slot: value}, options)

    def _old(self, slot: tuple[Source, float]) -> float:
        return slot[1] if slot[0] is Source.GIVEN else float(self.objects[int(slot[1])].value)

    def _is_free(self, slot: tuple[Source, float], value: float, values: Values) -> bool:
        """A coincidence would read as a link to the question or to another step."""
        old = self._old(slot)
        if slot[0] is Source.DERIVED and value == old and self._is_fixed(int(slot[1])):
            return True
        if value in self.forbidden or value in self.constants or value == old:
            return False
        if value not in values.values():
            return True
        return all(old == self._old(other) for other, taken in values.items() if taken == value)

    def _is_fixed(self, index: int) -> bool:
        """Whether the question's numbers have no bearing on this equation, or cancel out in it."""
        return not self.objects[index].value or all(
            origin.source is Source.CONSTANT or (origin.source is Source.DERIVED and self._is_fixed(int(origin.key)))
            for origin in self.origins[index]
        )

    def _fractions_stay_proper(self, values: Values) -> bool:
        pairs = ([values.get((Source.GIVEN, n), n) for n in pair] for pair in self.fractions if pair[0] < pair[1])
        return all(top < bottom for top, bottom in pairs)

    def _result(self, index: int, values: Values) -> list[float]:
        """Backtracking puts the same numbers to an equation again and again."""
        inputs = (index, *map(values.get, self._slots[index]))
        if inputs not in self._results:
            self._results[inputs] = self._natural_result(index, values)
        return self._results[inputs]

    def _natural_result(self, index: int, values: Values) -> list[float]:
        expression, old = self.expressions[index], float(self.objects[index].value)
        before: list[float] = []
        after: list[float] = []
        was = expression.evaluate(expression.operands, before)
        now = expression.evaluate(self._numbers(index, values), after)
        alike = all(
            math.isfinite(b) and (a > 0) == (b > 0) and (denoised(a) % 1 or not denoised(b) % 1)
            for a, b in zip(before, after, strict=True)
        )
        scale = next((s for s in (100, 0.01) if old and math.isclose(abs(was) * s, old)), 1)
        result = denoised(abs(now) * scale)
        natural = alike and old / 6 - 5 <= result <= old * 6 + 20 and (result != 1 or old == 1)
        if is_fraction(self.objects[index]):
            return [result] if natural and result % 1 and (result < 1) == (old < 1) and as_fraction(result) else []
        return [result] if natural and decimals(result) <= min(decimals(old), 3) else []

    def _numbers(self, index: int, values: Values) -> list[float]:
        def current(origin: Origin) -> float:
            return denoised(values.get((origin.source, origin.key), origin.key) * origin.scale)

        return [current(origin) for origin in self.origins[index]]

    def rewritten(self, index: int, values: Values) -> BridgingObject:
        item, numbers = self.objects[index], self._numbers(index, values)
        if index not in self.expressions:
            return item if not is_fraction(item) and numbers[0] == item.value else self._lone(index, numbers[0], values)
        before, after = list(numbers_of(item)), numbers.copy()
        self.expressions[index].evaluate(numbers_of(item), before)
        self.expressions[index].evaluate(numbers, after)
        result = values[Source.DERIVED, index]
        if item.unwritten:
            unwritten = self.expressions[index]._replace(operands=tuple(numbers)).render()
            return replace(with_value(item, result), needs=tuple(numbers), unwritten=unwritten)
        text = _rewrite_equation(item, list(zip(before, after, strict=True)), result)
        if is_fraction(item):
            text = re.sub(r"[\d.]+/[\d.]+$", as_fraction(result) or "", text)
        return BridgingObject(with_cents(text), result, tuple(numbers), "equation")

    def _lone(self, index: int, value: float, values: Values) -> BridgingObject:
        item = self.objects[index]
        if is_fraction(item) and self.origins[index][0].source is not Source.DERIVED:
            top, bottom = (values.get((Source.GIVEN, n), n) for n in numbers_in(item.text))
            return BridgingObject(f"{as_decimal(top)}/{as_decimal(bottom)}", denoised(top / bottom))
        return with_value(item, value)


def with_value(item: BridgingObject, value: float) -> BridgingObject:
    """A lone number with another value, in the same style."""
    if is_fraction(item) or item.text[0].isalpha():
        return BridgingObject((is_fraction(item) and as_fraction(value)) or as_decimal(value), value)
    return BridgingObject(with_cents(re.sub(DIGITS, lambda old: written_like(value, old[0]), item.text)), value)


def _is_round(value: float, step: float) -> bool:
    return value >= 3 * step and not denoised(value / step) % 1


def _rewrite_equation(item: BridgingObject, changes: list[tuple[float, float]], result: float) -> str:
    """Change the numerals of every side and calculator note, and nothing else."""
    pending = changes.copy()

    def rewrite(match: re.Match[str]) -> str:
        nonlocal pending
        if match[1]:
            pending = changes.copy()
            return match[1]
        old = value_of(match[0])
        if old == item.value and (match.end() >= len(item.text) - 1 or item.text.startswith(">>", match.end())):
            return written_like(result, match[0])
        for scale in (1, 100, 0.01):
            for change in pending:
                if denoised(abs(change[0]) * scale) == old:
                    pending.remove(change)
                    return written_like(denoised(abs(change[1]) * scale), match[0])
        return match[0]

    return _NUMERAL.sub(rewrite, item.text)
