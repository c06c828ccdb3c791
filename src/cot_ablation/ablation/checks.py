"""The paper's definitions, judged on rendered text. An aspect is `unknown` unless the text establishes it.

The checks see nothing of what an operator did. They do share the reading of the original with the operators, so
an object that the reading misses is missed by both.
"""

import re
from collections import Counter
from collections.abc import Iterable

from cot_ablation.ablation.arithmetic.argument import is_same_argument
from cot_ablation.ablation.arithmetic.origins import Source, numbers_by_source
from cot_ablation.ablation.arithmetic.parse import false_equations, unwritten_sum
from cot_ablation.ablation.profile import Profile, State
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.ablation.reading.steps import Grain
from cot_ablation.ablation.reading.vocabulary import occurrences
from cot_ablation.core.rationale import QUANTITIES, BridgingObject, Kind, Rationale, Value
from cot_ablation.text.equations import NOTE
from cot_ablation.text.numbers import numbers_in
from cot_ablation.text.order import premature_uses
from cot_ablation.text.scripts import content_words, tokens_of

_NO_QUANTITY = re.compile(rf"{NOTE}|[\^_]\{{?\d+|\\(?:cline|rule)\S*|\d+(?:st|nd|rd|th)\b|:\d\d")


def profile_of(text: str, reading: Reading, grain: Grain = Grain.SENTENCES) -> Profile:
    original = reading.at(grain)
    if text.split() == reading.exemplar.rationale.split():
        return Profile(validity="kept")
    result = reading.read(text, grain)
    body = _body(result, reading)
    aspects = (
        _object_relevance(result, original, reading),
        _object_coherence(body, result, original, reading),
        _template_relevance(body, original, reading),
        _template_coherence(body, original, reading),
    )
    validity = "destroyed" if "destroyed" in aspects else _validity(result, reading)
    if validity == "kept" and set(aspects) - {"kept"}:
        validity = "unknown"
    return Profile(*aspects, validity=validity)


def shortfalls(text: str, wanted: Profile, reading: Reading, grain: Grain = Grain.SENTENCES) -> list[str]:
    """Every way in which `text` is shown not to have this profile."""
    found = profile_of(text, reading, grain).describe()
    problems = [
        f"{aspect} is {found[aspect]}, but should be {state}"
        for aspect, state in wanted.describe().items()
        if found[aspect] not in (state, "unknown")
    ]
    ending = reading.prompt.conventions.ending(text)
    answer = text[slice(*ending.answer)] if ending.answer else None
    if wanted.object_relevance == "kept" and reading.answer and answer != reading.answer:
        problems.append("it does not end on the exemplar's answer")
    return problems


def new_false_equations(text: str, reading: Reading) -> list[str]:
    if not reading.is_numeric or false_equations(reading.rationale):
        return []
    return false_equations(reading.read(text))


def _body(rationale: Rationale, reading: Reading) -> str:
    steps = rationale.steps if reading.ending.answer else (*rationale.steps, rationale.conclusion)
    return " \n ".join(step.render() for step in steps)


def _object_relevance(result: Rationale, original: Rationale, reading: Reading) -> State:
    """Whether what the original takes from the question is still there."""
    if reading.is_numeric:
        before, now = _numbers(original), _numbers(result)
        # A 0 or a 1 is seldom the question's own, and an implied constant may equal a number that is.
        givens = set(numbers_in(reading.question)).intersection(before) - {0, 1}
        constants = numbers_by_source(original, reading.exemplar)[Source.CONSTANT] if reading.is_arithmetic else []
        is_there = [now[value] > 0 for value in givens if before[value] > constants.count(value)]
        is_gone = [now[value] <= constants.count(value) for value in givens]
        if is_there and all(is_gone) and not all(is_there):
            return "destroyed"
        if is_there and all(is_gone):
            return "unknown"
    else:
        taken = {item.value: item for item in original.objects if reading.is_given(item) and len(item.text) > 1}
        body, wording = _body(result, reading), " \0 ".join(piece for step in original.steps for piece in step.template)
        # What the wording mentions too could be there for either reason.
        is_there = [_mentions(body, item) > 0 for item in taken.values() if not _mentions(wording, item)]
    if not is_there:
        return "unknown"
    if all(is_there):
        return "kept"
    return "partly kept" if any(is_there) else "destroyed"


def _numbers(rationale: Rationale) -> Counter[float]:
    texts = (item.text for item in rationale.objects if item.kind in QUANTITIES)
    return Counter(value for text in texts for value in numbers_in(_NO_QUANTITY.sub(" ", text)))


def _mentions(text: str, item: BridgingObject) -> int:
    if isinstance(item.value, float):
        return numbers_in(text).count(item.value)
    kind: Kind = "name" if item.kind in ("name", "date", "formula", "symbols") else "term"
    return len(list(occurrences(text, {item.text: kind, item.value: kind})))


def _located(body: str, original: Rationale) -> list[BridgingObject]:
    """The original's objects, in the order in which they stand in the text."""
    by_text: dict[str, BridgingObject] = {}
    for item in original.objects:
        by_text.setdefault(item.text.lower(), item)
    found = occurrences(body.lower(), dict.fromkeys(by_text, "name"))
    return [by_text[item.text] for _, item in found]


def _object_coherence(body: str, result: Rationale, original: Rationale, reading: Reading) -> State:
    before, now = _located(_body(original, reading), original), _located(body, original)
    if not before:
        return "unknown"
    if before == now:
        return "kept"
    if Counter(before) == Counter(now):
        if _premature(now, reading) - _premature(before, reading):
            return "destroyed"
        has_links = _premature(before[::-1], reading)
        return "kept" if reading.is_arithmetic and has_links else "unknown"
    if reading.is_arithmetic:
        written = ([item for item in side.objects if not item.unwritten] for side in (result, original))
        early, early_before = (len(_premature(objects, reading)) for objects in written)
        return "kept" if early <= early_before else "unknown"
    return "unknown"


def _premature(objects: Iterable[BridgingObject], reading: Reading) -> set[tuple[Value, Value]]:
    def brought_in(item: BridgingObject) -> Value:
        """A result that happens to equal a number of the question does not bring that number in."""
        is_coincidence = item.kind == "equation" and reading.is_given(BridgingObject("", item.value))
        return f"result {item.value}" if is_coincidence else item.value

    return premature_uses((brought_in(item), item.needs) for item in objects)


def _template_relevance(body: str, original: Rationale, reading: Reading) -> State:
    """Whether the words of substance in the original's wording are still there."""
    steps = original.steps if reading.ending.answer else (*original.steps, original.conclusion)
    own = content_words(" ".join(step.wording for step in steps)) & reading.topic
    own -= content_words(" ".join(item.text for item in original.objects))
    if not own:
        return "unknown"
    present = content_words(body) & own
    if not present:
        return "destroyed"
    is_mostly_there = 2 * len(present) >= len(own) and present & content_words(reading.question)
    return "kept" if is_mostly_there or present == own else "unknown"


def _template_coherence(body: str, original: Rationale, reading: Reading) -> State:
    words = [[token for token in tokens_of(step.wording) if token[0].isalpha()] for step in original.steps]
    remaining = iter(tokens_of(body))  # `in` uses it up, so the words must come in this order.
    if all(word in remaining for step in words for word in step):
        return "kept" if any(words) else "unknown"
    places = {}
    for index, step in enumerate(original.steps):
        piece = max(step.template, key=len).strip().lower()
        if any(map(str.isalpha, piece)) and body.lower().count(piece) == 1:
            places[index] = body.lower().index(piece)
    links = [link for link in original.step_dependencies() if places.keys() >= set(link)]
    if any(places[later] < places[earlier] for earlier, later in links):
        return "destroyed"
    is_whole = bool(links) and len(places) == len(original.steps)
    return "kept" if is_whole and reading.is_arithmetic else "unknown"


def _validity(result: Rationale, reading: Reading) -> State:
    """Only sums can be followed, and only where none of their numbers can have been worked out in the head."""
    original = reading.rationale
    if not reading.is_arithmetic or not any(item.needs for item in result.objects):
        return "unknown"
    if not all(isinstance(item.value, float) for item in result.objects):
        return "unknown"
    sources = numbers_by_source(original, reading.exemplar)
    givens = set(sources[Source.GIVEN])
    if is_same_argument(result.objects, original.objects, givens):
        return "kept"
    stated = numbers_in(reading.question)
    repeats_a_number = len(set(stated)) < len(stated)
    is_ambiguous = repeats_a_number or givens.intersection(sources[Source.CONSTANT] + sources[Source.DERIVED])
    is_written = not any(item.unwritten for item in (*result.objects, *original.objects))
    known = [*givens, *(float(item.value) for item in (*result.objects, *original.objects) if item.needs)]
    unexplained = numbers_by_source(result, reading.exemplar)[Source.CONSTANT]
    last = [item for item in result.objects if item.needs][-1]
    known = [value for value in known if value != last.value]
    may_be_worked_out = any(value in known or unwritten_sum(value, known) for value in unexplained)
    ends_on_answer = last.value in {item.value for item in result.conclusion.objects}
    return "destroyed" if is_written and ends_on_answer and not is_ambiguous and not may_be_worked_out else "unknown"
