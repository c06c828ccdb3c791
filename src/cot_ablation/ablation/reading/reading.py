"""An exemplar as it is read beside the others: what they all say is template, and what is its own may be an object."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from string import ascii_lowercase

from cot_ablation.ablation.arithmetic.parse import with_unwritten_sums
from cot_ablation.ablation.exemplar import Exemplar, ExemplarSet
from cot_ablation.ablation.reading.ending import Conventions
from cot_ablation.ablation.reading.finder import ObjectFinder
from cot_ablation.ablation.reading.steps import Grain, assemble
from cot_ablation.ablation.reading.vocabulary import occurrences, options_of
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Value
from cot_ablation.text import english
from cot_ablation.text.scripts import content_words

_ASKING = re.compile(r"(?<![^.!?:\n])[^.!?:\n]*+\?")


class PromptReading:
    def __init__(self, source: ExemplarSet) -> None:
        self.source = source
        rationales = [exemplar.rationale for exemplar in source.exemplars]
        self.text = "\n".join(f"{exemplar.question}\n{exemplar.rationale}" for exemplar in source.exemplars)
        self.is_english = english.is_english(" ".join(rationales)) or english.is_english(self.text)
        self.conventions = Conventions(rationales)
        self.readings = [Reading(exemplar, self, index) for index, exemplar in enumerate(source.exemplars)]

    def is_common(self, word: str) -> bool:
        """Whether the word is written without a capital inside a sentence."""
        if self.is_english and word.lower() in english.NEVER_IN_NAMES:
            return word != "I"
        return word.lower() in self._words or (self.is_english and len(word) > 1 and english.is_common(word))

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(re.findall(r"[^\W\d_]+", self.text))

    @cached_property
    def asks_one_thing(self) -> bool:
        """Whether every exemplar asks the same of other objects, so that none is unrelated to another."""
        asked = [content_words(" ".join(_ASKING.findall(each.question))) for each in self.readings]
        return len(asked) > 2 and bool(frozenset.intersection(*asked))

    @cached_property
    def usual_words(self) -> frozenset[str]:
        """Those that many exemplars share. In a language that we do not know, they stand for its function words."""
        counts = Counter(word for each in self.readings for word in content_words(each.text))
        return frozenset(word for word, count in counts.items() if count > max(len(self.readings) / 3, 1))


class Reading:
    def __init__(self, exemplar: Exemplar, prompt: PromptReading, index: int) -> None:
        self.exemplar, self.prompt, self.index = exemplar, prompt, index
        self.question = exemplar.question
        self.text = f"{exemplar.question}\n{exemplar.rationale}"
        self.ending = prompt.conventions.ending(exemplar.rationale)
        self.answer = exemplar.rationale[slice(*self.ending.answer)] if self.ending.answer else None
        others = [other for other in prompt.source.exemplars if other is not exemplar]
        self._finder = ObjectFinder(exemplar, others, prompt.conventions, is_english=prompt.is_english)
        self._by_grain: dict[Grain, Rationale] = {}

    @property
    def others(self) -> list["Reading"]:
        return [other for other in self.prompt.readings if other is not self]

    def lenders(self, chance: Chance) -> list["Reading"]:
        """The other exemplars, in such an order that each exemplar of a draw turns first to another one."""
        order = chance.common("lenders").shuffled(self.prompt.readings)
        own = order.index(self)
        return [*order[own + 1 :], *order[:own]]

    @property
    def rationale(self) -> Rationale:
        return self.at(Grain.SENTENCES)

    def at(self, grain: Grain) -> Rationale:
        if grain not in self._by_grain:
            self._by_grain[grain] = self.read(self.exemplar.rationale, grain)
        return self._by_grain[grain]

    def read(self, text: str, grain: Grain = Grain.SENTENCES) -> Rationale:
        """Any rationale for this exemplar, however garbled. It renders back to the same text."""
        objects = self._finder.find(text, finest=grain == Grain.PHRASES)
        rationale = assemble(text, objects, self.prompt.conventions.body(text), grain, self.prompt.is_common)
        if self.is_numeric:
            rationale = with_unwritten_sums(rationale, self.exemplar)
        return self._with_needs(rationale)

    def is_given(self, item: BridgingObject) -> bool:
        return self._finder.is_given(item)

    @property
    def is_numeric(self) -> bool:
        return self._finder.is_numeric

    @cached_property
    def is_arithmetic(self) -> bool:
        """Whether it is plain sums, which can be followed and redone."""
        objects = self.rationale.objects
        are_numbers = all(isinstance(item.value, float) for item in objects)
        return self.is_numeric and are_numbers and any(item.needs for item in objects)

    @property
    def has_verdict(self) -> bool:
        """Whether its answer is a word such as `yes`, which no object of the steps stands for."""
        return (self.answer or "").lower() in english.CLOSED_ANSWERS

    def is_chosen_option(self, item: BridgingObject) -> bool:
        options = dict(zip(ascii_lowercase, options_of(self.question), strict=False))
        chosen = options.get((self.answer or "").strip("()").lower(), "")
        return any(occurrences(chosen, {str(item.value): "term", item.text: "term"}))

    @cached_property
    def topic(self) -> frozenset[str]:
        """What the question and the wording of the steps are about."""
        objects = " ".join(item.text for item in self.rationale.objects if item.kind != "equation")
        closing = english.ASIDE.sub("", self.exemplar.rationale[self.ending.start :]) if self.answer else ""
        words = content_words(self.text) - content_words(f"{objects} {self.rationale.gaps[0].text} {closing}")
        return words if self.prompt.is_english else words - self.prompt.usual_words

    def _with_needs(self, rationale: Rationale) -> Rationale:
        """Outside sums, what a step brings in needs what that step takes from the question or from earlier steps."""
        known: set[Value] = {item.value for item in rationale.objects if self.is_given(item)}
        objects = []
        for step in rationale.steps:
            anchors = tuple(dict.fromkeys(item.value for item in step.objects if item.value in known))
            for item in step.objects:
                is_sum = item.kind == "equation" or (self.is_numeric and item.kind == "number")
                objects.append(item if is_sum or item.value in known else replace(item, needs=anchors))
                known.add(item.value)
        return rationale.filled(objects)
