"""No relevance for objects: others in the places of the question's, carried through every step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cot_ablation.ablation.arithmetic.remap import remap
from cot_ablation.ablation.arithmetic.renumber import renumber
from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.ablation.operators.length import first_of_like_length
from cot_ablation.ablation.operators.strangers import Strangers
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import QUANTITIES, BridgingObject, Rationale, Step
from cot_ablation.text.english import plural_for_place, with_article_for


def replace_objects(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    if not rationale.objects:
        raise UnsuitableError("it has no object to replace")
    if reading.is_arithmetic:
        ways = [renumber, remap]
    elif reading.is_numeric and all(item.kind != "date" for item in rationale.objects):
        ways = [remap]
    else:
        ways = [_from_twin, _from_strangers]
    return first_of_like_length((partial(way, rationale, reading, chance) for way in ways), rationale)


def _from_twin(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    """An exemplar with the very same wording has objects that fit each other, which strangers may not."""
    for twin in (other.rationale for other in reading.lenders(chance)):
        if _wording(twin) == _wording(rationale) and twin.objects != rationale.objects:
            words = (item for item in twin.objects if len(item.text) > 1)
            if not any(map(reading.is_given, words)):
                conclusion = replace(rationale.conclusion, objects=twin.conclusion.objects)
                return replace(rationale.filled(twin.objects), conclusion=conclusion)
    raise UnsuitableError("no other exemplar has the same wording")


def _wording(rationale: Rationale) -> tuple[object, ...]:
    return *(step.template for step in rationale.steps), len(rationale.conclusion.objects)


def _from_strangers(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    strangers = Strangers(reading, chance)
    has_sums = reading.is_numeric or any(item.kind == "equation" for item in rationale.objects)
    if has_sums:
        rationale = remap(rationale, reading, chance)

    def other(item: BridgingObject) -> BridgingObject:
        return item if has_sums and item.kind in QUANTITIES else strangers.like(item)

    steps = tuple(with_objects(step, other) for step in rationale.steps)
    # A final answer stands as it is, without an article or an ending.
    answers = (other(item) for item in rationale.conclusion.objects)
    bare = tuple(replace(item, text=item.text.removeprefix("the ")) for item in answers)
    return replace(rationale, steps=steps, conclusion=replace(rationale.conclusion, objects=bare))


def with_objects(step: Step, other: Callable[[BridgingObject], BridgingObject]) -> Step:
    """With the article before each new object, and the ending of each new noun, made to fit."""
    pieces, objects = list(step.template), []
    for slot, old in enumerate(step.objects):
        new = other(old)
        if new.text != old.text:
            if new.is_count_noun and plural_for_place(old.text, *step.template[slot : slot + 2]):
                new = replace(new, text=f"{new.text}s")
            pieces[slot] = with_article_for(pieces[slot], new.text)
        objects.append(new)
    return replace(step, template=tuple(pieces), objects=tuple(objects))
