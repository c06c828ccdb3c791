"""Deciding what one exemplar's bridging objects are, and finding them in a text."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from cot_ablation.ablation.arithmetic.parse import quantities
from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.ablation.reading import notation, vocabulary
from cot_ablation.ablation.reading.ending import Conventions
from cot_ablation.ablation.reading.notation import Located
from cot_ablation.ablation.reading.steps import marker_spans
from cot_ablation.core.rationale import BridgingObject, Kind
from cot_ablation.text import english
from cot_ablation.text.numbers import numbers_in

Span = tuple[int, int]

_REFERENCE = re.compile(r"\(\d{1,2}\)")
_OPTION_LABEL = re.compile(r"\(?[A-Ja-j]\)?")
_NUMERIC_ANSWER = re.compile(r"\W{0,3}\d[\d.,/]*\W{0,3}(?: ?[^\W\d]+)?")
_WORDED_ANSWER = re.compile(r"[^\d$\\]*[^\W\d][^\d$\\]*")
_LONE_LETTER = re.compile(r"(?<= )[b-hj-z](?=[ ,]|\.(?!\w))")
_LONGEST_QUOTE = 3


class ObjectFinder:
    def __init__(self, exemplar: Exemplar, others: Sequence[Exemplar], conventions: Conventions, *, is_english: bool):
        self.exemplar, self.others, self.conventions, self.is_english = exemplar, others, conventions, is_english
        self.question = exemplar.question
        ending = conventions.ending(exemplar.rationale)
        self.answer = exemplar.rationale[slice(*ending.answer)] if ending.answer else ""
        start, end = conventions.body(exemplar.rationale)
        self.steps = exemplar.rationale[start : end if self.answer else None]

    def find(self, text: str, *, finest: bool) -> list[Located]:
        """In order. With `finest`, ordinary nouns count too, or the numbers inside an only equation."""
        ending = self.conventions.ending(text)
        wording = self._wording_only(text)
        if ending.answer is None:
            return _without_overlaps(self._candidates(text, finest), wording)
        start, end = ending.answer
        wording += [(ending.start, len(text))] if self._has_closed_answer else [(ending.start, start), (end, len(text))]
        answer = text[start:end]
        is_formula = self.is_numeric and re.search(r"[\\^]", answer)
        whole_answer = [(start, BridgingObject(answer, answer, kind="formula"))] if is_formula else []
        return _without_overlaps(chain(whole_answer, self._candidates(text, finest)), wording)

    def is_given(self, item: BridgingObject) -> bool:
        if isinstance(item.value, float):
            return item.kind == "number" and not item.unwritten and item.value in self._asked_numbers
        if item.kind in ("name", "term", "quote"):
            return any(vocabulary.occurrences(self.question, {item.value: "term"}))
        return item.text.strip("$.,") in self.question

    @cached_property
    def is_numeric(self) -> bool:
        """Whether its objects are quantities alone, as in the paper's arithmetic. Names are then wording."""
        if self.exemplar.entity_types:
            return False
        found = [item for _, item in _without_overlaps(self._quantities(self.steps), self._stock_spans(self.steps))]
        calculates = any(item.kind == "equation" or (item.kind == "formula" and _has_maths(item)) for item in found)
        asked = set(numbers_in(notation.DATE.sub("", self.question)))
        takes_numbers = any(asked.intersection(numbers_in(item.text)) for item in found if item.kind != "date")
        if calculates:
            return takes_numbers or any(notation.latex(self.question)) or not self.is_english
        if self._has_closed_answer:
            has_dates = any(item.kind == "date" for item in found)
            return takes_numbers and not has_dates and not any(vocabulary.occurrences(self.steps, self._words))
        return takes_numbers and (bool(_NUMERIC_ANSWER.fullmatch(self.answer)) or not self.answer)

    @cached_property
    def _asked_numbers(self) -> frozenset[float]:
        return frozenset(numbers_in(self.question))

    @cached_property
    def _has_closed_answer(self) -> bool:
        """Whether the answer is a label, such as a letter or `yes`, and so part of the final-answer form."""
        is_letter = _OPTION_LABEL.fullmatch(self.answer) and vocabulary.options_of(self.question)
        return bool(is_letter) or (
            self.answer.lower() in english.CLOSED_ANSWERS and not any(notation.logic(self.steps))
        )

    def _wording_only(self, text: str) -> list[Span]:
        """Where no object is: the cue, list markers and references to them, and what every exemplar says."""
        markers = marker_spans(text)
        spans = [(0, self.conventions.cue_end(text)), *markers, *self._stock_spans(text)]
        if any(text[start] == "(" for start, _ in markers):
            spans += [reference.span() for reference in _REFERENCE.finditer(text)]
        return spans

    def _stock_spans(self, text: str) -> list[Span]:
        places = ((text.find(sentence), len(sentence)) for sentence in self.conventions.stock_sentences)
        return [(start, start + length) for start, length in places if start >= 0]

    def _candidates(self, text: str, finest: bool) -> Iterable[Located]:
        """The surest kinds first."""
        if self.exemplar.entity_types:
            return vocabulary.marked_entities(text, self.exemplar.entity_types)
        if self.is_numeric:
            is_split = finest and self._count(self._quantities(self.steps)) < 2
            return quantities(text, whole_equations=False) if is_split else self._quantities(text)
        terms = self._all_terms if finest else self._needed_terms
        return chain(self._definite(text), vocabulary.occurrences(text, dict.fromkeys(terms, "term")))

    def _count(self, candidates: Iterable[Located]) -> int:
        return len({item.value for _, item in _without_overlaps(candidates, self._wording_only(self.steps))})

    def _quantities(self, text: str) -> Iterable[Located]:
        return chain(notation.latex(text), notation.dates(text), notation.formulas(text), quantities(text))

    def _definite(self, text: str) -> list[Located]:
        is_about_brackets = self.answer and not re.search(r"\w", self.answer)
        brackets = notation.brackets(text) if is_about_brackets else ()
        # A lone capital in quotes is a variable.
        letters = [(at, quote) for at, quote in notation.quotes(text) if len(quote.text) <= 2 and quote.text.islower()]
        letters += notation.spans(text, _LONE_LETTER, "quote") if self.is_english else ()
        numbers = [(at, number) for at, number in quantities(text) if not number.text.isalpha()]
        words = vocabulary.occurrences(text, self._words)
        return [
            *notation.latex(text),
            *notation.logic(text),
            *notation.dates(text),
            *brackets,
            *letters,
            *words,
            *numbers,
        ]

    @cached_property
    def _words(self) -> dict[str, Kind]:
        """Names, short quotations, what tells the options apart, and the answer."""
        found = vocabulary.option_words(self.question, is_english=self.is_english) | self._names()
        for _, quote in notation.quotes(self.question):
            if len(quote.text.split()) <= _LONGEST_QUOTE and quote.text not in self.steps:
                found.update((word, "quote") for word in re.findall(r"\b[a-z]{3,}", quote.text))
        for _, quote in notation.quotes(self.steps):
            is_phrase = len(quote.text.split()) <= _LONGEST_QUOTE and re.fullmatch(r"[^\W\d][\w '’-]{2,}", quote.text)
            holds_others = any(word.text != quote.text for _, word in vocabulary.occurrences(quote.text, found))
            if is_phrase and not holds_others and not self._is_stock(f'"{quote.text}"'):
                found[quote.text] = "name" if quote.text[0].isupper() else "quote"
        if (
            not self._has_closed_answer
            and _WORDED_ANSWER.fullmatch(self.answer)
            and self.answer.lower() in self.steps.lower()
        ):
            if self.answer[0].isupper():
                found.setdefault(self.answer, "name")
            elif self.answer.islower():
                found.setdefault(self.answer, "quote" if f'"{self.answer}"' in self.steps else "term")
        return found

    def _names(self) -> dict[str, Kind]:
        everything = f"{self.question}\n{self.exemplar.rationale}"
        asked = vocabulary.names_in(self.question, everything, is_english=self.is_english)
        names = [name for name in asked if not english.is_common(name)]
        for name in vocabulary.names_in(self.steps, everything, is_english=self.is_english):
            parts = name.split()
            is_list = len(parts) > 1 and name not in self.question and all(part in asked for part in parts)
            if not is_list and (name in self.question or not self._is_stock(name)):
                names.append(name)
        return dict.fromkeys(names, "name")

    def _is_stock(self, words: str) -> bool:
        return bool(self.others) and all(words in other.rationale for other in self.others)

    @cached_property
    def _needed_terms(self) -> list[str]:
        """Plain words are objects only where nothing more definite links the rationale to its question."""
        definite = self._definite(self.steps)
        if self._count(definite) > 1 and any(self.is_given(item) for _, item in definite):
            return []
        terms = self._terms(all_nouns=False)
        return terms if len(terms) > 1 else self._all_terms

    @cached_property
    def _all_terms(self) -> list[str]:
        return self._terms(all_nouns=True)

    def _terms(self, *, all_nouns: bool) -> list[str]:
        if self.is_english:
            terms = vocabulary.english_terms(self.question, self.steps, all_nouns=all_nouns)
            return [term for term in terms if not self._is_stock(term)]
        others = (f"{other.question} {other.rationale}" for other in self.others)
        return vocabulary.shared_terms(self.question, self.steps, others)


def _has_maths(formula: BridgingObject) -> bool:
    return "\\" in formula.text or ("=" in formula.text and any(map(str.isdigit, formula.text)))


def _without_overlaps(candidates: Iterable[Located], excluded: list[Span]) -> list[Located]:
    taken = {at for start, end in excluded for at in range(start, end)}
    kept = []
    for start, item in candidates:
        places = range(start, start + len(item.text))
        if item.text and taken.isdisjoint(places):
            taken.update(places)
            kept.append((start, item))
    return sorted(kept, key=lambda located: located[0])
