"""Invalid sums in the exemplar's own sentences: each is true, none is the right one, and the last gives the answer."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from cot_ablation.ablation.arithmetic.argument import is_same_argument
from cot_ablation.ablation.arithmetic.equation_text import flat_sum, times_sign, with_sum
from cot_ablation.ablation.arithmetic.origins import Origin, Source, numbers_by_source, numbers_of, trace
from cot_ablation.ablation.arithmetic.parse import expression_of, is_fraction
from cot_ablation.ablation.arithmetic.renumber import with_value
from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale
from cot_ablation.text.equations import Expression, read_equation, read_expression
from cot_ablation.text.numbers import decimals, denoised

_PLANS = 12
_TRIES = 25
_SYMBOLS = "+-*/"
_MOST_OPERANDS = 8


class _Sum(NamedTuple):
    operands: tuple[float, ...]
    symbols: tuple[str, ...]

    @property
    def result(self) -> float:
        return denoised(_flat(self.symbols).evaluate(self.operands))


@cache
def _flat(symbols: tuple[str, ...]) -> Expression:
    expression = read_expression(flat_sum([1.0] * (len(symbols) + 1), symbols))
    assert expression
    return expression


def invalid_sums(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    planner = _Planner(rationale, reading, chance)
    plans = list(filter(None, (planner.plan() for _ in range(_PLANS))))
    if not plans:
        raise UnsuitableError("no wrong chain of true sums reaches the answer")
    # A small closing number passes for a detail of the story; a large one looks like a patch.
    plans.sort(key=planner.size_of_patch)
    without_patch = [plan for plan in plans if not planner.size_of_patch(plan)]
    patched = plans[len(without_patch) :]
    return planner.told(chance.choice([group for group in (without_patch, patched) if group])[0])


Plan = dict[int, _Sum]
"""By the place of the object that it replaces."""


class _Planner:
    def __init__(self, rationale: Rationale, reading: Reading, chance: Chance) -> None:
        self.rationale, self.chance, self.objects = rationale, chance, rationale.objects
        self.fallacies = reading.prompt.source.fallacies
        self.times = times_sign(reading.prompt.text)
        self.origins = trace(rationale, reading.exemplar)
        self.slots = [place for place, item in enumerate(self.objects) if item.needs]
        self.givens = list(dict.fromkeys(numbers_by_source(rationale, reading.exemplar)[Source.GIVEN]))
        self.original = {value for item in self.objects for value in (*numbers_of(item), float(item.value))}
        self.places = min(max(map(decimals, self.original)), 2)
        last = self.objects[self.slots[-1]]
        written = read_equation(last.text) if last.kind == "equation" else None
        if not self.givens or is_fraction(last) or (written and written.value < 0):
            raise UnsuitableError("the sums do not lead from the question's numbers to a plain result")
        if len(self.slots) == 1 and last.unwritten:
            raise UnsuitableError("the only sum is not written out")

    def plan(self) -> Plan | None:
        plan: Plan = {}
        for slot in self.slots[:-1]:
            drawn = (self._wrong_sum(slot, plan) for _ in range(_TRIES))
            wrong = next((each for each in drawn if self._is_natural(each, plan)), None)
            if wrong is None:
                return None
            plan[slot] = wrong
        last = self.slots[-1]
        for landing in self._landings(plan):
            whole = plan | {last: landing}
            told = self.told(whole).objects
            is_other_sum = sorted(landing.operands) != sorted(numbers_of(self.objects[last]))
            if is_other_sum and not is_same_argument(told, self.objects, set(self.givens)):
                return whole
        return None

    def size_of_patch(self, plan: Plan) -> float:
        """The number from nowhere in the last sum, or zero."""
        *earlier, last = plan.values()
        known = {*self.givens, *(each.result for each in earlier)}
        return max((operand for operand in last.operands if operand not in known), default=0)

    def _carried(self, slot: int, plan: Plan) -> list[float]:
        """The slot's own operands, with the wrong results in the places of the right ones."""

        def current(value: float, origin: Origin) -> float:
            return plan[int(origin.key)].result if origin.source is Source.DERIVED and origin.key in plan else value

        return list(map(current, numbers_of(self.objects[slot]), self.origins[slot]))[:_MOST_OPERANDS]

    def _wrong_sum(self, slot: int, plan: Plan) -> _Sum:
        operands = self._carried(slot, plan)
        expression = expression_of(self.objects[slot])
        symbols = [symbol for symbol in (expression.shape if expression else "") if symbol in _SYMBOLS]
        symbols = (symbols + ["+"] * len(operands))[: len(operands) - 1]
        fallacy = self.chance.choice(self.fallacies)
        if fallacy in ("wrong_operation", "unrelated_relation"):
            place = self.chance.between(0, len(symbols) - 1)
            symbols[place] = self.chance.choice(_SYMBOLS.replace(symbols[place], ""))
        if fallacy != "wrong_operation":
            others = [given for given in self.givens if given not in operands]
            invented = [float(number) for number in range(2, 13) if number not in self.original] or [13.0]
            options = others if others and fallacy != "unwarranted_number" else invented
            operands[self.chance.between(0, len(operands) - 1)] = self.chance.choice(options)
        if len(operands) == 2 and symbols[0] in "-/":
            operands.sort(reverse=True)
        return _Sum(tuple(operands), tuple(symbols))

    def _is_natural(self, wrong: _Sum, plan: Plan) -> bool:
        result = wrong.result
        is_new = result not in {*self.original, *wrong.operands, *(each.result for each in plan.values())}
        return is_new and 1 < result <= 3 * max(self.original) + 30 and decimals(result) <= self.places

    def _landings(self, plan: Plan) -> Iterator[_Sum]:
        """Sums that happen to give the answer, and then those that need one number from nowhere."""
        last = self.slots[-1]
        target = float(self.objects[last].value)
        results = [each.result for each in plan.values()]
        mentioned = {value for each in plan.values() for value in each.operands}
        mentioned |= {float(item.value) for item in self.objects if not item.needs}
        owed = [given for given in self.givens if given not in mentioned]
        # It builds on the latest wrong result, and mentions whatever of the question is still unmentioned.
        start = [*results[-1:], *owed[:_MOST_OPERANDS]] or [self.chance.choice(self._carried(last, plan))]
        pool = [value for value in dict.fromkeys([*results[::-1], *self.givens]) if value not in start][:5]
        if len(start) <= 3 and self.chance.between(0, 1):
            extras = [extra for count in range(4 - len(start)) for extra in permutations(pool, count)]
            for operands in (tuple(start) + extra for extra in extras if len(start) + len(extra) > 1):
                sums = (_Sum(operands, symbols) for symbols in product(_SYMBOLS, repeat=len(operands) - 1))
                yield from (each for each in sums if each.result == target and operands.count(target) == 0)
        yield from self._patched(start, target)
        # With very small numbers, the only sum of two that fits may be the right one.
        for other in pool[:2]:
            yield from self._patched([*start, other], target)

    def _patched(self, start: list[float], target: float) -> Iterator[_Sum]:
        for _ in range(3):
            symbols = tuple(self.chance.choice("+-*" if len(start) == 2 else "++-") for _ in start[1:])
            so_far = _Sum(tuple(start), symbols).result
            options = [("+" if target > so_far else "-", denoised(abs(target - so_far)))]
            if len(start) == 1 and target and so_far:
                ratios = (("*", denoised(target / so_far)), ("/", denoised(so_far / target)))
                options += [(symbol, ratio) for symbol, ratio in ratios if ratio in range(2, 13)]
            symbol, patch = self.chance.choice(options)
            if so_far > 0 and patch and patch not in self.original - set(self.givens):
                yield _Sum((*start, patch), (*symbols, symbol))

    def told(self, plan: Plan) -> Rationale:
        return self.rationale.filled(self._object(place, plan) for place in range(len(self.objects)))

    def _object(self, place: int, plan: Plan) -> BridgingObject:
        item = self.objects[place]
        if place not in plan:
            [origin] = self.origins[place]
            is_echo = origin.source is Source.DERIVED and origin.key in plan
            return with_value(item, plan[int(origin.key)].result) if is_echo else item
        wrong = plan[place]
        if item.unwritten:
            return replace(with_value(item, wrong.result), needs=wrong.operands, unwritten=flat_sum(*wrong))
        text = with_sum(item, *wrong, wrong.result, self.times)
        return BridgingObject(text, wrong.result, wrong.operands, "equation")
