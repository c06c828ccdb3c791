"""The operators that break order. They serve every task."""

from dataclasses import replace

from cot_ablation.ablation.exemplar import Exemplar, UnsuitableError
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import Rationale, Value


def shuffle_objects(rationale: Rationale, _: Exemplar, chance: Chance) -> Rationale:
    """Permute the objects, so that at least one comes before something that it needs."""
    met: set[Value] = set()
    links = []
    for item in rationale.objects:
        if item.value not in met or not isinstance(item.value, str):
            links += [(item, need) for need in item.needs if need in met and need != item.value]
        met.add(item.value)
    if not links:
        raise UnsuitableError("no object builds on an earlier one, so there is no order to break")
    dependent, need = chance.choice(links)
    objects = chance.shuffled(rationale.objects)
    here, supplier = objects.index(dependent), [item.value for item in objects].index(need)
    if supplier < here:
        objects[supplier], objects[here] = objects[here], objects[supplier]
    return rationale.filled(objects)


def shuffle_templates(rationale: Rationale, _: Exemplar, chance: Chance) -> Rationale:
    """Permute the templates, so that at least one comes before one that it builds on."""
    wording = [step.template for step in rationale.steps]
    # Two steps of the same wording could trade places unseen.
    links = [
        (earlier, later) for earlier, later in rationale.step_dependencies() if wording.index(wording[later]) > earlier
    ]
    if not links:
        raise UnsuitableError("no step builds on a differently worded one, so there is no order to break")
    earlier, later = chance.choice(links)
    order = chance.shuffled(range(len(wording)))
    late_places = [place for place, index in enumerate(order) if wording[index] == wording[later]]
    early_places = [place for place, index in enumerate(order) if wording[index] == wording[earlier]]
    movers = [order[place] for place in (*late_places, *early_places)]
    for place, index in zip(sorted(late_places + early_places), movers, strict=True):
        order[place] = index
    return replace(rationale, steps=tuple(rationale.steps[index] for index in order)).filled(rationale.objects)
