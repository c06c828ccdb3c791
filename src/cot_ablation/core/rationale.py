"""A rationale as the paper sees it: language templates with bridging objects in their slots."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

Value = float | str
Kind = Literal["number", "equation", "formula", "date", "quote", "name", "term", "symbols"]
QUANTITIES: tuple[Kind, ...] = ("number", "equation", "formula")
_STOPS = (".", "。", "।")
_ENDS_ITSELF = re.compile(r"(?:[:?!：？！]|[.,](?:\$|\$\$|\s*\\\]|\"|”|\)))$|\$\$$|\\\]$|\\end\{\w+\*?\}$")


@dataclass(frozen=True, slots=True)
class BridgingObject:
    text: str
    value: Value
    """What it brings in: a number, an equation's result, or else its text in a standard form."""
    needs: tuple[Value, ...] = ()
    """What it is derived from."""
    kind: Kind = "number"
    unwritten: str = ""
    """For a number that was worked out in the head, the sum that gives it."""
    is_count_noun: bool = False
    """Whether it is known to take an `s` in the plural."""


@dataclass(frozen=True, slots=True)
class Step:
    """A sentence or a clause, without its full stop or comma."""

    template: tuple[str, ...]
    """The text around the slots, so one piece more than there are objects."""
    objects: tuple[BridgingObject, ...] = ()
    opens_on_common_word: bool = False
    """Whether it loses its capital in the middle of a sentence."""

    @property
    def wording(self) -> str:
        return " ".join(self.template)

    @property
    def opens_on_word(self) -> bool:
        if self.template[0] or not self.objects:
            return self.template[0][:1].isalpha()
        return self.objects[0].kind in ("term", "name")

    def render(self, *, capital: bool | None = None) -> str:
        slots = zip(self.objects, self.template[1:], strict=True)
        text = self.template[0] + "".join(item.text + after for item, after in slots)
        if capital and self.opens_on_word and text[0].islower():
            return text[0].upper() + text[1:]
        if capital is False and self.template[0] and self.opens_on_common_word:
            return text[0].lower() + text[1:]
        return text


@dataclass(frozen=True, slots=True)
class Gap:
    """The punctuation, white space, cue and list marker before a step. It stays where it is when steps move."""

    text: str
    capital: bool = True
    after_closed_step: bool = False
    """Whether the step before it brought its own punctuation, such as a colon."""

    def after(self, text: str) -> str:
        """With just one mark between the two steps, whichever now comes before it."""
        is_closed = is_closed_step(text)
        if is_closed and not self.after_closed_step and self.text.startswith((*_STOPS, ",")):
            return self.text[1:]
        if self.after_closed_step and not is_closed and not self.text.startswith(_STOPS):
            return f".{self.text or ' '}"
        return self.text


def is_closed_step(text: str) -> bool:
    return bool(_ENDS_ITSELF.search(text[-20:]))


@dataclass(frozen=True, slots=True)
class Rationale:
    steps: tuple[Step, ...]
    conclusion: Step
    """The final-answer sentence, with its full stop."""
    gaps: tuple[Gap, ...]
    """One before each step, and one before the conclusion."""

    @property
    def objects(self) -> tuple[BridgingObject, ...]:
        return tuple(item for step in self.steps for item in step.objects)

    def render(self) -> str:
        text = ""
        for gap, step in zip(self.gaps, (*self.steps, self.conclusion), strict=True):
            text += gap.after(text) + step.render(capital=gap.capital)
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
            between.append(_next_gap(between, self.gaps[-1]))
        return replace(self, steps=new, gaps=(*between[: len(new)], self.gaps[-1]))

    def with_conclusion_as_step(self) -> "Rationale":
        """For a last sentence in no set form, which reasons as much as the others do."""
        *pieces, ending = self.conclusion.template
        words = ending.rstrip("".join(_STOPS))
        last = replace(self.conclusion, template=(*pieces, words))
        return Rationale((*self.steps, last), Step(("",)), (*self.gaps, Gap(ending[len(words) :])))

    def step_dependencies(self) -> list[tuple[int, int]]:
        """Index pairs (earlier, later), where the later step needs what the earlier one brought in."""
        origin: dict[Value, int] = {}
        pairs: set[tuple[int, int]] = set()
        for index, step in enumerate(self.steps):
            for item in step.objects:
                pairs.update((origin[need], index) for need in item.needs if origin.get(need, index) < index)
                origin.setdefault(item.value, index)
        return sorted(pairs)


def _next_gap(gaps: list[Gap], before_conclusion: Gap) -> Gap:
    """A list goes on counting: after `2. ` comes `3. `."""
    last = gaps[-1] if len(gaps) > 1 else before_conclusion
    return replace(last, text=re.sub(r"\d+", lambda number: str(int(number[0]) + 1), last.text))
