"""The prompt as its own bank: an exemplar's objects in the sentences of unrelated ones."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from cot_ablation.ablation.arithmetic.parse import expression_of
from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.ablation.reading.steps import Grain
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import QUANTITIES, BridgingObject, Rationale, Step
from cot_ablation.text.english import opening_connective
from cot_ablation.text.scripts import content_words

_MOST_LENDERS = 20


class _Offer(NamedTuple):
    lender: int
    place: int
    step: Step


def matching_steps(rationale: Rationale, reading: Reading, chance: Chance) -> list[Step]:
    """For each step, another that takes the same kinds of object and opens alike. Such facts need no common story."""
    offers = [
        offer for offer in _offers(reading, chance, Grain.SENTENCES) if _words(offer.step) - reading.prompt.usual_words
    ]
    if any(item.kind in ("term", "quote", "symbols") for item in rationale.objects):
        raise UnsuitableError("a plain word may be of any part of speech, and so fit no other sentence")
    steps: list[Step] = []
    for step in rationale.steps:
        used = {each.template for each in steps}
        fitting = [
            offer.step for offer in offers if _form(offer.step) == _form(step) and offer.step.template not in used
        ]
        if not step.objects:  # A bare verdict, such as `they are the same`, may fit any question.
            fitting = [other for other in fitting if len(set(other.wording.split()) & set(step.wording.split())) < 3]
        if not fitting:
            raise UnsuitableError("no unrelated exemplar has a sentence that fits its objects")
        fitting.sort(key=lambda other: abs(len(other.wording) - len(step.wording)) // 12)
        steps.append(replace(chance.choice(fitting[:3]), objects=step.objects))
    return steps


def _form(step: Step) -> tuple[object, ...]:
    return bool(opening_connective(step.template[0])), *(item.kind for item in step.objects)


def covering_steps(rationale: Rationale, reading: Reading, chance: Chance, grain: Grain) -> list[Step]:
    """Whatever sentences take the objects in order, from as few lenders as will do. It needs no language."""
    offers = [offer for offer in _offers(reading, chance, grain) if offer.step.objects]
    firsts = dict.fromkeys(offer.lender for offer in offers)
    covers = [cover for lender in firsts if (cover := _cover(rationale, offers, lender, chance))]
    if not covers:
        raise UnsuitableError("no unrelated exemplar has sentences that fit its objects")
    return min(covers, key=lambda cover: cover[0])[1]


def _cover(
    rationale: Rationale, offers: list[_Offer], first_lender: int, chance: Chance
) -> tuple[float, list[Step]] | None:
    """With what it costs in misfits. The lenders come in an order of this exemplar's own, and early ones cost less."""
    objects = rationale.objects
    room_for_each = sum(len(step.wording) for step in rationale.steps) / max(len(objects), 1)
    steps: list[Step] = []
    uses: Counter[_Offer] = Counter()
    last, done, length = _Offer(first_lender, -1, Step(("",))), 0, 0
    total = first_lender / 2 + chance.between(0, 20) / 10

    def cost(offer: _Offer) -> float:
        end = done + len(offer.step.objects)
        misfit = sum(map(_misfit, offer.step.objects, objects[done:end]))
        jump = 5 if offer.lender != last.lender else 2 * (offer.place <= last.place)
        overrun = abs(length + len(offer.step.wording) - room_for_each * end) / room_for_each
        return (misfit + jump + 4 * uses[offer] + 2 * overrun) / len(offer.step.objects)

    while done < len(objects):
        offer = min((offer for offer in offers if _takes(offer.step, objects[done:])), key=cost, default=None)
        if offer is None:
            return None
        count = len(offer.step.objects)
        total += cost(offer) * count
        steps.append(replace(offer.step, objects=objects[done : done + count]))
        uses[offer] += 1
        last, done, length = offer, done + count, length + len(offer.step.wording)
    return (total, steps) if steps else None


def _offers(reading: Reading, chance: Chance, grain: Grain) -> list[_Offer]:
    lenders = reading.lenders(chance)[:_MOST_LENDERS]
    return [
        _Offer(number, place, step)
        for number, lender in enumerate(lenders)
        for place, step in enumerate(lender.at(grain).steps)
        if _words(step).isdisjoint(reading.topic) and _stands_alone(step)
    ]


@lru_cache(maxsize=4096)
def _words(step: Step) -> frozenset[str]:
    return content_words(step.wording)


def _stands_alone(step: Step) -> bool:
    wording = step.wording
    return wording.count("(") == wording.count(")") and not wording.count('"') % 2 and not wording.endswith(":")


def _takes(step: Step, objects: tuple[BridgingObject, ...]) -> bool:
    kinds = zip(step.objects, objects, strict=False)
    are_alike = all((slot.kind in QUANTITIES) == (item.kind in QUANTITIES) for slot, item in kinds)
    return are_alike and len(step.objects) <= len(objects)


def _misfit(slot: BridgingObject, item: BridgingObject) -> float:
    if slot.kind != item.kind:
        return 5
    theirs, ours = expression_of(slot), expression_of(item)
    if theirs and ours:
        return 2 * (theirs.shape != ours.shape)
    return bool(slot.needs) != bool(item.needs)
