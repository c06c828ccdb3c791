"""The operators that break order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import TypeVar

from cot_ablation.ablation.exemplar import UnsuitableError
from cot_ablation.ablation.reading.reading import Reading
from cot_ablation.ablation.reading.steps import Grain
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import BridgingObject, Rationale, Value

T = TypeVar("T")
_SHUFFLES = 3


def _well_shuffled(items: Sequence[T], looks: Sequence[object], chance: Chance) -> list[T]:
    """Of a few shuffles, the one that changes the look of the most places. One alone often changes little."""
    orders = (chance.shuffled(range(len(items))) for _ in range(_SHUFFLES))
    best = max(orders, key=lambda order: sum(looks[old] != looks[new] for new, old in enumerate(order)))
    return [items[index] for index in best]


def shuffle_objects(rationale: Rationale, reading: Reading, chance: Chance) -> Rationale:
    """Permute the objects: where it can be done, so that one comes before something that it needs."""
    links = _object_links(rationale.objects)
    if not links:
        raise UnsuitableError("it has fewer than two different objects")
    now = [item.value for item in rationale.objects]
    shuffles = [_well_shuffled(rationale.objects, now, chance) for _ in range(_SHUFFLES)]
    broken = [_with_link_broken(objects, *chance.choice(links)) for objects in shuffles]
    # If the templates have moved too, the objects must not follow them home: the sentences would be true again.
    # Two objects have nowhere else to go, and their sentences are at least in the wrong order.
    sentences = {step.render(capital=True) for grain in Grain for step in reading.at(grain).steps}
    for objects in (*broken, *shuffles):
        result = rationale.filled(objects)
        is_home = all(step.render(capital=True) in sentences for step in result.steps)
        if (not is_home or len(objects) == 2) and [item.value for item in objects] != now:
            return result
    raise UnsuitableError("its objects can only stay in order or go back to their own sentences")


def _with_link_broken(objects: list[BridgingObject], dependent: BridgingObject, need: Value) -> list[BridgingObject]:
    here, supplier = objects.index(dependent), [item.value for item in objects].index(need)
    swapped = list(objects)
    if supplier < here:
        swapped[supplier], swapped[here] = objects[here], objects[supplier]
    return swapped


def _object_links(objects: tuple[BridgingObject, ...]) -> list[tuple[BridgingObject, Value]]:
    """Each object with what it needs. Where none is known to need another, each follows on the first."""
    met: set[Value] = set()
    links = []
    for item in objects:
        links += [(item, need) for need in item.needs if need in met and need != item.value]
        met.add(item.value)
    return links or [(item, objects[0].value) for item in objects if item.value != objects[0].value]


def shuffle_templates(rationale: Rationale, _: Reading, chance: Chance) -> Rationale:
    """Permute the templates, so that at least one comes before one that it builds on."""
    wording = [step.wording.strip() for step in rationale.steps]

    def visible(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        # Two steps of the same wording, or of none, could trade places unseen.
        worded = (pair for pair in pairs if all(any(map(str.isalpha, wording[place])) for place in pair))
        return [(earlier, later) for earlier, later in worded if wording.index(wording[later]) > earlier]

    links = visible(rationale.step_dependencies()) or visible(list(combinations(range(len(wording)), 2)))
    if not links:
        raise UnsuitableError("it has fewer than two differently worded parts")
    earlier, later = chance.choice(links)
    order = _well_shuffled(range(len(wording)), wording, chance)
    late_places = [place for place, index in enumerate(order) if wording[index] == wording[later]]
    early_places = [place for place, index in enumerate(order) if wording[index] == wording[earlier]]
    movers = [order[place] for place in (*late_places, *early_places)]
    for place, index in zip(sorted(late_places + early_places), movers, strict=True):
        order[place] = index
    return replace(rationale, steps=tuple(rationale.steps[index] for index in order)).filled(rationale.objects)
