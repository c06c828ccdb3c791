"""Objects of the same shape as an exemplar's own, and foreign to it."""

import re
import tomllib
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from cot_ablation.ablation.arithmetic.renumber import with_value
from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.ablation.reading.vocabulary import occurrences
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Value
from cot_ablation.text.english import MONTHS
from cot_ablation.text.numbers import decimals, denoised, numbers_in
from cot_ablation.text.scripts import content_words

_OTHER_BRACKETS = str.maketrans("()[]{}<>", "⟦⟧«»⟨⟩\u2039\u203a")
_DATE_PART = re.compile(r"(?P<year>\d{4})|(?P<month>[A-Z][a-z]{2,})|(?<![:\d])\d{1,2}")
_YEARS = frozenset(range(1500, 2100))
_WORD_CLASSES = ("colour", "direction", "weekday")
_DUALS = {"True": "False", "False": "True", "and": "or", "or": "and"}
"""Together they turn a piece of Boolean algebra into another that is as right."""
_DUAL = re.compile(rf"\b(?:{'|'.join(_DUALS)})\b")
_MOST_LENDERS = 24


class Shape(NamedTuple):
    is_capitalised: bool
    has_several_words: bool
    is_letters: bool
    """A letter or two, rather than a word."""


@lru_cache(maxsize=4096)
def shape_of(text: str) -> Shape:
    text = text.removeprefix("the ")
    return Shape(text[0].isupper(), " " in text, len(text) <= 2 and text.isascii())


@cache
def _bank() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))


class Strangers:
    """Each is handed out once: from the other exemplars where they have any, and else from the bank."""

    def __init__(self, reading: Reading, chance: Chance) -> None:
        self.reading, self.chance = reading, chance
        self._chosen: dict[Value, BridgingObject] = {}
        self._taken = set(content_words(reading.text))
        own = set(numbers_in(reading.text))
        # One shift for all numbers, and one for all years, keeps every comparison between them true.
        shifts = [shift for shift in range(2, 60) if own.isdisjoint(number + shift for number in own)]
        self._shift = chance.choice(shifts[:12] or [101])
        self._months = chance.between(1, 5)

    def like(self, item: BridgingObject) -> BridgingObject:
        """The same stranger for each mention of a value."""
        if item.value not in self._chosen or isinstance(item.value, float):
            self._chosen[item.value] = self.another(item)
        return replace(self._chosen[item.value], needs=item.needs)

    def another(self, item: BridgingObject) -> BridgingObject:
        if item.value in _YEARS:
            return with_value(item, float(item.value) - self._shift)
        if isinstance(item.value, float):
            return with_value(item, denoised(item.value + self._shift / 10 ** decimals(item.value)))
        text = self._text_like(item)
        self._taken |= content_words(text) | {text}
        is_count_noun = text in _bank()["names"]["noun"]
        return BridgingObject(text, text.removeprefix("the "), kind=item.kind, is_count_noun=is_count_noun)

    def _text_like(self, item: BridgingObject) -> str:
        if item.kind == "symbols":
            return item.text.translate(_OTHER_BRACKETS)
        if item.kind == "date":
            moved = _DATE_PART.sub(self._date_part, item.text)
            is_full_day = moved in self.reading.question  # The question has a time for every hour.
            return re.sub(r"^\d+(?= ?[ap]m)", r"\g<0>:30", moved) if is_full_day else moved
        is_boolean_algebra = item.kind == "formula" and _DUAL.search(item.text) and "\\" not in item.text
        if is_boolean_algebra or item.text in ("True", "False"):
            return _DUAL.sub(lambda word: _DUALS[word[0]], item.text)
        if item.kind == "formula":
            return re.sub(r"(?<![\^_{\d])\d+", lambda number: str(int(number[0]) + self._shift), item.text)
        for offers in (self._of_its_class, self._from_others, self._bundled):
            if stranger := next(filter(self._is_foreign, offers(item)), None):
                return stranger
        raise UnsuitableError(f"no other word could stand in for `{item.text}`; list some under [entities] in TOML")

    def _is_foreign(self, text: str) -> bool:
        is_own = any(occurrences(self.reading.text, {text: "term"}))
        return not is_own and self._taken.isdisjoint({text, *content_words(text)})

    def _date_part(self, part: re.Match[str]) -> str:
        if part["year"]:
            return str(int(part[0]) - self._shift)
        if part["month"]:
            month = MONTHS[([name[:3] for name in MONTHS].index(part[0][:3]) + self._months) % 12]
            return month if part[0] in MONTHS else month[:3]
        number = int(part[0])
        # Whatever can be a month or an hour still can, and a day stays in every month.
        moved = (number + self._months - 1) % 12 + 1 if number <= 12 else (number + self._months - 13) % 16 + 13
        is_padded = part[0].startswith("0") or "/" in part.string
        return f"{moved:02}" if is_padded else str(moved)

    def _of_its_class(self, item: BridgingObject) -> list[str]:
        """By its marked type, or as one of a class of words that the bank knows."""
        names, types = _bank()["names"], self.reading.exemplar.entity_types
        if item.text.isdecimal():
            return [str(int(item.text) + self._shift)]
        kind = types.get(str(item.value)) or types.get(f"the {item.value}")
        kind = kind or next((name for name in _WORD_CLASSES if item.text in names[name]), None)
        if kind is None and item.kind == "term" and self.reading.prompt.is_english:
            kind = "noun"
        options = self.reading.prompt.source.substitutes.get(kind or "") or names.get(kind, [])
        return self._nearest_in_length(options, item)

    def _from_others(self, item: BridgingObject) -> list[str]:
        """Those between the same words come first: a name after `born in` is a place."""
        own = {words for words, each in _in_context(self.reading) if each.value == item.value}
        offers = [
            (words, other)
            for lender in self.reading.others[:_MOST_LENDERS]
            for words, other in _in_context(lender)
            if other.kind == item.kind and shape_of(other.text) == shape_of(item.text)
        ]

        def rank(offer: tuple[tuple[str, str], BridgingObject]) -> tuple[int, int]:
            (before, after), other = offer
            likeness = max(((before == left) + (after == right) for left, right in own), default=0)
            return -likeness, abs(len(other.text) - len(item.text)) // 6

        ranked = sorted(self.chance.shuffled(offers), key=rank)
        return [other.text for _, other in ranked]

    def _bundled(self, item: BridgingObject) -> list[str]:
        shape, names = shape_of(item.text), _bank()["names"]
        if shape.is_letters:
            letters = ["".join(self.chance.choice(ascii_lowercase) for _ in item.text) for _ in range(40)]
            return [text.upper() for text in letters] if shape.is_capitalised else letters
        if shape.is_capitalised:
            kinds = ("person", "university", "landmark") if shape.has_several_words else ("given", "city", "book")
            return [name.removeprefix("the ") for kind in kinds for name in self._nearest_in_length(names[kind], item)]
        return self._nearest_in_length(names["noun"], item) if self.reading.prompt.is_english else []

    def _nearest_in_length(self, options: list[str], item: BridgingObject) -> list[str]:
        return sorted(self.chance.shuffled(options), key=lambda text: abs(len(text) - len(item.text)) // 3)


@lru_cache(maxsize=256)
def _in_context(reading: Reading) -> list[tuple[tuple[str, str], BridgingObject]]:
    """Each object with the word before it and the two after it."""
    found = []
    for step in reading.rationale.steps:
        for slot, item in enumerate(step.objects):
            before, after = step.template[slot].lower().split()[-1:], step.template[slot + 1].split()[:2]
            found.append((("".join(before), " ".join(after)), item))
    return found
