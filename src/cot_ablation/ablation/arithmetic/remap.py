"""Other numbers where the sums cannot all be followed: algebra, LaTeX, or divisions that leave few choices.

Each value gets one other, wherever it stands. Plain sums are redone, and so stay true; algebra may not.
"""

import math
import re
from dataclasses import replace

from cot_ablation.ablation.arithmetic.grammar import pluralised
from cot_ablation.ablation.arithmetic.parse import unwritten_sum
from cot_ablation.ablation.arithmetic.renumber import with_value
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import QUANTITIES, BridgingObject, Rationale, Step
from cot_ablation.text.equations import Expression, quantities_in, read_equation, read_expression
from cot_ablation.text.numbers import DIGITS, decimals, denoised, numbers_in, value_of, with_cents, written_like

_TRIES = 24
_NUMERAL = re.compile(rf"[\^_]\{{?\d+|\\(?:cline|rule)\S*|:\d\d|({DIGITS})")
"""Exponents, indices, minutes and the measures of a table are no quantities."""
_VARIABLE = re.compile(
    r"\\(?:begin|end|text\w*)\{[^{}]*\}(?:\{[lcr|]+\})?|\\[A-Za-z]+|\d\.\d+[a-z]{2}|[A-Za-z]{3,}|([A-Za-z])"
)
_SPARE_LETTERS = "tuvwkhqsgj"
_AS_PLAIN = {r"\cdot": "*", r"\times": "*", r"\div": "/", r"\boxed{": ""}


def remap(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    drafts = []
    for _ in range(_TRIES):
        mapping = _Mapping(rationale, reading, chance)
        drafts.append(mapping)
        if not mapping.flaws:
            break
    best = min(drafts, key=lambda draft: draft.flaws)

    def rewritten(step: Step) -> Step:
        return pluralised(step, tuple(map(best.rewritten, step.objects)))

    return replace(rationale, steps=tuple(map(rewritten, rationale.steps)), conclusion=rewritten(rationale.conclusion))


class _Mapping:
    def __init__(self, rationale: Rationale, reading: Reading, chance: Chance) -> None:
        self.chance = chance
        self.asked = set(numbers_in(reading.question))
        self.new: dict[float, float] = {0: 0, 1: 1}
        self.results: dict[str, float] = {}
        """Of each equation, apart from `new`, since a result may equal a number that is given."""
        self.flaws = 0.0
        spare = [
            letter for letter in _SPARE_LETTERS if not re.search(rf"(?<![A-Za-z\\]){letter}(?![A-Za-z])", reading.text)
        ]
        self._spare_letters = chance.shuffled(spare)
        self._letters: dict[str, str] = {}
        objects = [*rationale.objects, *rationale.conclusion.objects]
        self._is_latex = any(item.kind == "formula" and item.text.startswith(("$", "\\")) for item in objects)
        for item in objects:
            self._follow(item)
        for item in objects:
            if item.kind == "equation" and (before := read_equation(item.text)) and before.holds:
                after = read_equation(self.rewritten(item).text)
                self.flaws += 0 if after and after.holds else 10

    def _follow(self, item: BridgingObject) -> None:
        if item.kind not in QUANTITIES:
            return
        for found in quantities_in(_as_plain_sums(item.text)):
            if found.expression and found.holds:
                self.results[item.text] = self._redo(found.expression, found.value)
        for numeral in _NUMERAL.finditer(item.text):
            if numeral[1]:
                self._of(value_of(numeral[1]))
        if item.kind == "number":
            self._of(float(item.value))

    def _redo(self, expression: Expression, stated: float) -> float:
        before: list[float] = []
        after: list[float] = []
        was = expression.evaluate(expression.operands, before)
        now = expression.evaluate([self._of(operand) for operand in expression.operands], after)
        for old, new in zip(before[:-1], after, strict=False):
            if math.isfinite(new):
                self.new.setdefault(denoised(abs(old)), round(abs(new), 2))
                self.flaws += (old < 0) != (new < 0)
        result = 0.0
        if math.isfinite(now):
            scale = round(stated / was) if was and stated / was > 50 else 1  # A share may be stated as a percentage.
            result = round(abs(now * scale), 2)
        self.flaws += 3 * ((was < 0) != (now < 0)) + (decimals(result) > decimals(abs(stated))) + (result in self.asked)
        if abs(stated) not in self.asked | {0, 1}:
            self.new[abs(stated)] = result
        return result

    def _of(self, value: float) -> float:
        if value not in self.new:
            known = [number for number in self.new if number not in (0, 1)]
            unwritten = None if value in self.asked else unwritten_sum(value, known)
            expression = read_expression(unwritten) if unwritten else None
            if expression and value > 3:
                self._redo(expression, value)
            else:
                self.new[value] = self._near(value)
        return self.new[value]

    def _near(self, value: float) -> float:
        unit = 10.0 ** -decimals(value)
        step = next(
            (unit * n for n in (1000, 100, 10) if value >= 3 * unit * n and not denoised(value / unit / n) % 1), unit
        )
        count = round(value / step)
        reach = 15 if 1900 < value < 2100 and step == 1 else max(count // 2, 6)
        draws = (self.chance.between(max(count - reach, 2), count + reach + attempt // 4) for attempt in range(60))
        taken = {value, *self.asked, *self.new.values()}
        free = [option for option in (denoised(step * draw) for draw in draws) if option not in taken]
        # What was smaller stays smaller, so that an interval or a difference still makes sense.
        others = [(old, new) for old, new in self.new.items() if old in self.asked]
        in_order = (option for option in free if all((old < value) == (new < option) for old, new in others))
        return next(in_order, None) or next(iter(free), None) or denoised(max(taken) + step)

    def rewritten(self, item: BridgingObject) -> BridgingObject:
        if item.kind not in QUANTITIES:
            return item
        if item.kind == "number" and item.text[0].isalpha():
            value = self._of(float(item.value))
            return item if value == item.value else with_value(item, value)
        numerals = [numeral for numeral in _NUMERAL.finditer(item.text) if numeral[1]]

        def other(numeral: re.Match[str]) -> str:
            if not numeral[1]:
                return numeral[0]
            ends_note = item.text.startswith(">>", numeral.end())
            is_result = item.kind == "equation" and (ends_note or numeral.start() == numerals[-1].start())
            if is_result and item.text in self.results and value_of(numeral[1]) == item.value:
                return written_like(self.results[item.text], numeral[1])
            return written_like(self._of(value_of(numeral[1])), numeral[1])

        text = _NUMERAL.sub(other, item.text)
        if item.kind != "formula":
            text = with_cents(text)
        elif self._is_latex:  # Outside LaTeX, a variable may also stand in the wording.
            text = _VARIABLE.sub(self._letter, text)
        if not isinstance(item.value, float):
            return replace(item, text=text, value=text)
        value = self.results.get(item.text, self.new.get(item.value, item.value))
        unwritten = _NUMERAL.sub(other, item.unwritten)
        return replace(
            item,
            text=text,
            value=value,
            needs=tuple(self._of(n) for n in item.needs if isinstance(n, float)),
            unwritten=unwritten,
        )

    def _letter(self, found: re.Match[str]) -> str:
        if not found[1] or found[1] in "defi":
            return found[0]
        if found[1] not in self._letters:
            letter = self._spare_letters.pop() if self._spare_letters else found[1]
            self._letters[found[1]] = letter.upper() if found[1].isupper() else letter
        return self._letters[found[1]]


def _as_plain_sums(text: str) -> str:
    for command, plain in _AS_PLAIN.items():
        text = text.replace(command, plain)
    return re.sub(r"(?<=\))(?=\()|(?<=\d)(?=\()", "*", text.strip("$"))
