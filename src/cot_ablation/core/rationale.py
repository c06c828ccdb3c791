"""A rationale as the paper sees it: language templates with bridging objects in their slots."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

Value = float | str


@dataclass(frozen=True, slots=True)
class BridgingObject:
    """A number, a whole equation or an entity."""

    text: str
    value: Value
    """What it brings in: the number, the equation's result or the entity's name."""
    needs: tuple[Value, ...] = ()
    """What it is derived from."""


@dataclass(frozen=True, slots=True)
class Step:
    template: tuple[str, ...]
    """The text around the slots, so one piece more than there are objects."""
    objects: tuple[BridgingObject, ...] = ()

    def render(self) -> str:
        slots = zip(self.objects, self.template[1:], strict=True)
        filled = "".join(item.text + after for item, after in slots)
        # An entity carries its article, which takes a capital when it opens the sentence.
        if not self.template[0] and filled.startswith("the "):
            return "T" + filled[1:]
        return self.template[0] + filled


@dataclass(frozen=True, slots=True)
class Rationale:
    steps: tuple[Step, ...]
    conclusion: Step
    """The final-answer sentence."""
    gaps: tuple[str, ...]
    """The white space, cue and list marker before each step, and before the conclusion."""

    @property
    def objects(self) -> tuple[BridgingObject, ...]:
        return tuple(item for step in self.steps for item in step.objects)

    def render(self) -> str:
        text = ""
        for gap, step in zip(self.gaps, (*self.steps, self.conclusion), strict=True):
            # A line without a full stop would otherwise run into whatever now follows it.
            unfinished = text and "\n" not in gap and text[-1] not in ".!?\"'”)"
            text += ("\n" if unfinished and not step.template[0].startswith("#") else gap) + step.render()
        return text

    def filled(self, objects: Iterable[BridgingObject]) -> "Rationale":
        """The same templates, with these objects in their slots from first to last."""
        supply = iter(objects)
        steps = (replace(step, objects=tuple(islice(supply, len(step.objects)))) for step in self.steps)
        return replace(self, steps=tuple(steps))

    def with_steps(self, steps: Iterable[Step]) -> "Rationale":
        """Any number of other steps, laid out as these are."""
        new = tuple(steps)
        between = list(self.gaps[:-1])
        while len(between) < len(new):
            between.append(_next_gap(between))
        return replace(self, steps=new, gaps=(*between[: len(new)], self.gaps[-1]))

    def premises(self) -> tuple[Step, ...]:
        """The steps that only restate the question. The others are derivations."""
        derived: set[Value] = set()
        found = []
        for step in self.steps:
            if not any(item.needs or item.value in derived for item in step.objects):
                found.append(step)
            derived.update(item.value for item in step.objects if item.needs)
        return tuple(found)

    def step_dependencies(self) -> list[tuple[int, int]]:
        """Index pairs (earlier, later), where the later step needs what the earlier one brought in."""
        origin: dict[Value, int] = {}
        pairs: set[tuple[int, int]] = set()
        for index, step in enumerate(self.steps):
            for item in step.objects:
                pairs.update((origin[need], index) for need in item.needs if origin.get(need, index) < index)
                origin.setdefault(item.value, index)
        return sorted(pairs)


def _next_gap(gaps: list[str]) -> str:
    """Continue a list: after `2. ` comes `3. `."""
    marker = gaps[0].rpartition("\n")[2]
    if len(gaps) > 1:
        last = gaps[-1]
    elif 0 < len(marker.strip()) < 9:
        last = f"\n{marker}"
    else:
        last = " "
    return last.replace(str(len(gaps)), str(len(gaps) + 1))
