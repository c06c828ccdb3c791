"""Objects of any kind as things that someone writes, reads or says, in sentences about something else."""

import re

from cot_ablation.ablation.operators.topics import Teller, listed
from cot_ablation.core.rationale import BridgingObject, Step
from cot_ablation.text.english import is_common
from cot_ablation.text.scripts import content_words

_WORD = re.compile(r"[^\W\d_]{3,}")
_NOTATION = re.compile(r"[;=<(]|: |\? ")
_MOST_WORDS_IN_A_NOTE = 3
_MOST_AMOUNTS = 3
_MENTIONED_IN_QUOTES = ("term", "quote", "symbols")


class Mentions(Teller):
    def wordings(self, step: Step) -> list[str]:
        slots = ['"{}"' if item.kind in _MENTIONED_IN_QUOTES else "{}" for item in step.objects]
        if len(slots) <= _MOST_AMOUNTS and all(item.kind in ("number", "equation") for item in step.objects):
            full = listed([self._amount(item) for item in step.objects])
            return [full, self.fresh(self.topic.one).replace("{}", listed(slots))]
        clauses = [self._mention(slots[start : start + 2]) for start in range(0, len(slots), 2)]
        as_one_list = self.fresh(self.topic.one).replace("{}", listed(slots)) if len(slots) > 1 else clauses[0]
        return [listed(clauses, ", and "), as_one_list]

    def retold(self, step: Step) -> Step:
        """A terse note, such as `1: [ ; stack: [`, keeps its shape and gets other nouns."""
        words = {word for word in _WORD.findall(step.wording) if content_words(word)}
        is_note = step.objects and _NOTATION.search(step.wording) and len(words) <= _MOST_WORDS_IN_A_NOTE
        if not is_note or any(map(is_common, words)) or "'" in step.wording:
            return super().retold(step)
        template = tuple(_WORD.sub(self._noun_for, piece) for piece in step.template)
        return Step(template, step.objects, step.opens_on_common_word)

    def _noun_for(self, word: re.Match[str]) -> str:
        if not content_words(word[0]):
            return word[0]
        nouns = (self.topic.things, self.topic.packs, self.topic.sharers)
        plural = nouns[len(word[0].lower().removesuffix("s")) % len(nouns)]
        noun = plural if word[0].endswith("s") else plural.removesuffix("s")
        return noun.capitalize() if word[0][0].isupper() else noun

    def _amount(self, item: BridgingObject) -> str:
        is_first = item is self.rationale.objects[0]
        phrases = self.topic.stock if is_first else (*self.topic.gain, *self.topic.loss)
        noun = self.topic.things.removesuffix("s") if item.value == 1 else self.topic.things
        return self.fresh(self.topic.result if item.kind == "equation" else phrases).replace("{}", f"{{}} {noun}")

    def _mention(self, slots: list[str]) -> str:
        return self.fresh(self.topic.one if len(slots) == 1 else self.topic.two).format(*slots)
