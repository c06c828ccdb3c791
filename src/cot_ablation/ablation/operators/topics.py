"""The bundled topics, for prompts that have no unrelated wording of their own to lend."""

import re
import tomllib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import cycle
from pathlib import Path

import msgspec

from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.ablation.reading.reading import PromptReading, Reading
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Step
from cot_ablation.text.english import CONNECTIVES, opening_connective
from cot_ablation.text.scripts import content_words

Phrases = tuple[str, ...]
_ROOM_FOR_A_CLAUSE = 26
_ROOM_FOR_A_SETTING = 16
_MOST_SLACK = 15


class Topic(msgspec.Struct, frozen=True):
    """`topics.toml` describes each field."""

    things: str
    packs: str
    sharers: str
    rounds: str
    stock: Phrases
    gain: Phrases
    loss: Phrases
    result: Phrases
    pack_size: str
    repeats: str
    split: str
    share: str
    one: Phrases
    two: Phrases
    asides: Phrases
    settings: Phrases
    is_measured: bool = False


@cache
def _topics() -> list[Topic]:
    document = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
    return msgspec.convert(document["topic"], list[Topic])


@cache
def _subject(topic: Topic) -> frozenset[str]:
    return content_words(f"{topic.things} {topic.packs} {topic.sharers}")


def topic_for(reading: Reading, chance: Chance) -> Topic:
    """Unrelated to the exemplar and, while they last, another for each exemplar of the prompt."""
    topic = _assigned(reading.prompt, tuple(chance.common("topics").shuffled(_topics())))[reading.index]
    if topic is None:
        raise UnsuitableError("it shares its subject with every bundled topic")
    return topic


@lru_cache(maxsize=8)
def _assigned(prompt: PromptReading, order: tuple[Topic, ...]) -> list[Topic | None]:
    uses: Counter[Topic | None] = Counter()
    assigned = []
    for reading in prompt.readings:
        has_fractions = reading.is_numeric and bool(re.search(r"\d[./]\d+\b(?! ?=)|%", reading.exemplar.rationale))
        unrelated = [topic for topic in order if _subject(topic).isdisjoint(reading.topic)]
        fitting = [topic for topic in unrelated if topic.is_measured or not has_fractions]
        topic = min(fitting, key=uses.__getitem__, default=None)
        uses[topic] += 1
        assigned.append(topic)
    return assigned


class Teller(ABC):
    """Words each step of a rationale anew, at about its old length and with its old opening word."""

    def __init__(self, rationale: Rationale, topic: Topic, avoided: frozenset[str], chance: Chance) -> None:
        self.rationale, self.topic, self.avoided, self.chance = rationale, topic, avoided, chance
        self._uses: Counter[str] = Counter()
        self._spare = 0
        self._slack = min(_MOST_SLACK, len(rationale.render()) // 8)
        """By how many characters a step's fullest wording may run over."""
        self._is_cramped = False

    @abstractmethod
    def wordings(self, step: Step) -> list[str]:
        """With `{}` for each of its objects: the fullest first, and then any that are shorter."""

    def worth_telling(self, step: Step) -> tuple[BridgingObject, ...]:
        """Each value once. The old sentence had its own reasons to repeat one."""
        first = {item.value: item for item in reversed(step.objects)}
        return tuple(item for item in step.objects if item.kind == "equation" or first[item.value] is item)

    def steps(self) -> list[Step]:
        return [self.retold(step) for step in self.rationale.steps]

    def fresh(self, phrases: Sequence[str]) -> str:
        """One that shares no word with the exemplar and has been used least; and, where room is short, is short."""

        def rank(phrase: str) -> tuple[bool, int, int]:
            is_related = not self.avoided.isdisjoint(content_words(phrase))
            return is_related, self._uses[phrase], len(phrase) // 4 if self._is_cramped else 0

        phrase = min(self.chance.shuffled(phrases), key=rank)
        self._uses[phrase] += 1
        return phrase

    def retold(self, step: Step) -> Step:
        if step.objects and _says_nothing(step):
            return step
        objects = self.worth_telling(step)
        room = len(step.render()) - sum(len(item.text) for item in objects) + self._spare
        ending = ":" if step.template[-1].endswith(":") else ""
        opening = opening_connective(step.template[0])
        step = Step(("",) * (len(objects) + 1), objects)
        self._is_cramped = room < _ROOM_FOR_A_CLAUSE * len(step.objects)
        wordings = self.wordings(step) if step.objects else [self.fresh(self.topic.asides)]
        fitting = (text for text in wordings if _length(opening + text) <= max(room, 0) + self._slack)
        text = opening + next(fitting, wordings[-1])
        text = self._padded(text, room) + ending
        self._spare = room - _length(text)
        opens_on_name = text[0].isupper() and not opening
        return Step(tuple(text.split("{}")), step.objects, opens_on_common_word=not opens_on_name)

    def _padded(self, text: str, room: int) -> str:
        """With where and when, and for a long step with what else is going on."""
        self._is_cramped = False
        links = self.chance.shuffled([", while ", ", and ", " because ", ", although "])
        for link in cycle([*links[:3], "; meanwhile "]):
            clause = text.rpartition(";")[2]
            settings = [each for each in self.topic.settings if content_words(each).isdisjoint(content_words(clause))]
            if settings and room - _length(text) > _ROOM_FOR_A_SETTING:
                text += f" {self.fresh(settings)}"
            if room - _length(text) <= _ROOM_FOR_A_CLAUSE:
                break
            text += link + self.fresh(
                [aside for aside in self.topic.asides if aside not in clause] or self.topic.asides
            )
        return text


def _says_nothing(step: Step) -> bool:
    """Such as `So {}`, which is about no topic already."""
    return all(word in CONNECTIVES for word in re.findall(r"[^\W\d_]{2,}", step.wording.lower()))


def listed(parts: list[str], before_last: str = " and ") -> str:
    return before_last.join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _length(wording: str) -> int:
    return len(wording.replace("{}", ""))
