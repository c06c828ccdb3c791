"""Invalid reasoning, in the exemplar's own words: the premises stay, the rest does not follow, the answer is right."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cot_ablation.ablation.arithmetic.invalid import invalid_sums
from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.ablation.operators.length import first_of_like_length
from cot_ablation.ablation.operators.objects import with_objects
from cot_ablation.ablation.operators.strangers import Strangers, shape_of
from cot_ablation.ablation.operators.wrong_formulas import wrong_formulas
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.ablation.reading.vocabulary import options_of
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Step, Value
from cot_ablation.text.english import CLOSED_ANSWERS, turned_round
from cot_ablation.text.scripts import content_words

_SHARE_RESTATED = 0.8
_FEW_OBJECTS = 3


def invalidate(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    if not reading.answer:
        rationale = rationale.with_conclusion_as_step()
    ways = []
    if reading.exemplar.distractors and "unrelated_relation" in reading.prompt.source.fallacies:
        ways.append(_through_distractors)
    if reading.is_arithmetic and any(item.needs for item in rationale.objects):
        ways.append(invalid_sums)
    ways.append(_derailed)
    return first_of_like_length((partial(way, rationale, reading, chance) for way in ways), rationale)


def _through_distractors(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    """The author's facts that lead nowhere, and then the last step, asked of where they lead."""
    *earlier, last = rationale.steps
    facts = chance.shuffled(reading.exemplar.distractors)[: max(len(earlier), 1)]
    steps = [reading.read(f"{fact}\n{rationale.conclusion.render()}").steps[0] for fact in facts]
    reached = [item for item in steps[-1].objects if not reading.is_given(item)]
    answers = {item.value for item in rationale.conclusion.objects}
    if not reached or all(item.value in answers for item in last.objects):
        raise UnsuitableError("the distractors lead to no marked entity")
    leap = with_objects(last, lambda item: item if item.value in answers else reached[-1])
    return rationale.with_steps([*steps, leap])


def _derailed(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    """One thing is changed in each derivation. If none can be, then whatever can be in one step."""
    derailer = _Derailer(rationale, reading, chance)
    steps = list(rationale.steps)
    for place, step in enumerate(rationale.steps):
        if not derailer.is_premise(place):
            steps[place] = next(derailer.changes(place), step)
    if tuple(steps) == rationale.steps and (resort := next(derailer.last_resorts(), None)):
        steps[resort[0]] = resort[1]
    if tuple(steps) == rationale.steps:
        raise UnsuitableError("no step has anything to get wrong")
    return replace(rationale, steps=tuple(steps))


def _swapped(old: BridgingObject, new: BridgingObject, item: BridgingObject) -> BridgingObject:
    return new if item is old else item


class _Derailer:
    def __init__(self, rationale: Rationale, reading: Reading, chance: Chance) -> None:
        self.steps, self.reading, self.chance = rationale.steps, reading, chance
        self.fallacies = reading.prompt.source.fallacies
        self.asked = content_words(reading.question)
        self.answers = {item.value for item in rationale.conclusion.objects}
        self.answers |= {item.value for item in rationale.objects[-1:] if not reading.answer}
        self.answers |= {item.value for item in rationale.objects if reading.is_chosen_option(item)}
        self.strangers = Strangers(reading, chance)
        self.words_before: dict[Value, set[str]] = {}
        for step in self.steps:
            for before, item in zip(step.template, step.objects, strict=False):
                self.words_before.setdefault(item.value, set()).add("".join(before.split()[-1:]))

    def is_premise(self, place: int) -> bool:
        """It restates the question, or is what every exemplar says."""
        step = self.steps[place]
        text = step.render()
        if any(sentence.startswith(text) for sentence in self.reading.prompt.conventions.stock_sentences):
            return True
        if not all(map(self.reading.is_given, step.objects)):
            return False
        words = content_words(text)
        is_restated = len(words & self.asked) >= _SHARE_RESTATED * len(words)
        combines_earlier = place > 0 and len(step.objects) >= _FEW_OBJECTS
        return self.reading.is_numeric or (is_restated and not combines_earlier and place < len(self.steps) - 1)

    def changes(self, place: int) -> Iterator[Step]:
        """The surest first: a verdict turned round, a link to an earlier step cut, or a new claim falsified."""
        step, is_last = self.steps[place], place == len(self.steps) - 1
        met = {item.value for earlier in self.steps[:place] for item in earlier.objects}
        handed_on = {item.value for later in self.steps[place + 1 :] for item in later.objects}
        values = [item.value for item in step.objects]
        links, repeats, claims = [], [], []
        for slot, item in enumerate(step.objects):
            is_given = self.reading.is_given(item)
            if is_last and item.value in self.answers and item.kind not in ("formula", "equation"):
                continue
            if item.value in met and not is_given:
                links.append(slot)
            elif item.value in met or values.count(item.value) > 1:
                repeats.append(slot)
            # A first fact that is carried on stays true, so that the step which takes it up can go astray.
            elif not is_given and (place > 0 or item.value not in handed_on or self.reading.is_numeric):
                claims.append(slot)
        if is_last and self.reading.has_verdict and self.chance.between(0, 1):
            yield from self._turned_round(step)
        # In a step that lists a state, the outcome stands last.
        lists_state = len(values) > _FEW_OBJECTS
        outcome = [slot for slot in (*links, *repeats, *claims) if lists_state and slot == len(values) - 1]
        for slots in (outcome, links, claims, repeats):
            yield from self._with_wrong_object(place, slots)
        if is_last and self.reading.has_verdict and not values:
            yield from self._turned_round(step)

    def last_resorts(self) -> Iterator[tuple[int, Step]]:
        """Each with its place. Any object that is not the question's only mention, or else a step turned round."""
        places = list(reversed(range(len(self.steps))))
        values = [item.value for step in self.steps for item in step.objects]
        for place in places:
            objects = enumerate(self.steps[place].objects)
            spare = [slot for slot, item in objects if not self.reading.is_given(item) or values.count(item.value) > 1]
            spare = [slot for slot in spare if self.steps[place].objects[slot].value not in self.answers]
            yield from ((place, step) for step in self._with_wrong_object(place, spare[-1:]))
        # Turned round in the same place each time, the exemplars of one prompt would share a new phrase.
        for place in self.chance.shuffled(places) if self.reading.has_verdict else places:
            yield from ((place, step) for step in self._turned_round(self.steps[place]))

    def _turned_round(self, step: Step) -> Iterator[Step]:
        is_allowed = {"wrong_operation", "unrelated_relation"}.intersection(self.fallacies)
        if is_allowed and self.reading.prompt.is_english and (opposite := turned_round("\0".join(step.template))):
            yield replace(step, template=tuple(opposite.split("\0")))

    def _with_wrong_object(self, place: int, slots: list[int]) -> Iterator[Step]:
        step = self.steps[place]
        for slot in self.chance.shuffled(slots):
            for wrong in self._wrong_objects(step.objects[slot], place):
                old = step.objects[slot]
                yield with_objects(step, partial(_swapped, old, wrong))

    def _wrong_objects(self, item: BridgingObject, place: int) -> Iterator[BridgingObject]:
        if item.kind in ("formula", "equation"):
            yield from (replace(item, text=text) for text in wrong_formulas(item.text, self.reading, self.chance))
            return
        if "wrong_subject" in self.fallacies:
            yield from self._rivals(item, place)
            yield from self._other_options(item)
        if {"unwarranted_number", "wrong_subject"}.intersection(self.fallacies) and item.kind != "symbols":
            with suppress(UnsuitableError):
                yield self.strangers.another(item)

    def _other_options(self, item: BridgingObject) -> list[BridgingObject]:
        """The question's wrong options keep the step relevant, as a stranger would not."""
        worded = [text for text in options_of(self.reading.question) if text.lower() not in CLOSED_ANSWERS]
        short = [text for text in worded if len(text.split()) <= 2 and text[:1].isalpha()]
        options = (BridgingObject(text, text, kind=item.kind) for text in short if item.kind in ("term", "name"))
        unused = (option for option in options if option.text.lower() not in self.reading.exemplar.rationale.lower())
        return self.chance.shuffled(each for each in unused if each.text[0].isupper() == item.text[0].isupper())

    def _rivals(self, item: BridgingObject, place: int) -> list[BridgingObject]:
        """The exemplar's own objects, where they are interchangeable: elsewhere they follow the same word."""
        step = self.steps[place]
        known = {other.value: other for each in self.steps[: place + 1] for other in each.objects}
        slot = next(slot for slot, other in enumerate(step.objects) if other is item)
        near = step.objects if len(step.objects) <= _FEW_OBJECTS else step.objects[max(slot - 1, 0) : slot + 2]
        beside = {other.value for other in near}
        alike = (
            other for other in known.values() if other.kind == item.kind and shape_of(other.text) == shape_of(item.text)
        )
        own_place = self.words_before[item.value]
        rivals = [other for other in alike if other.value not in beside and self.words_before[other.value] & own_place]
        return sorted(self.chance.shuffled(rivals), key=lambda other: abs(len(other.text) - len(item.text)) // 4)
