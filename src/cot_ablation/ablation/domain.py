"""What ablation needs to know about a kind of reasoning."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from cot_ablation.ablation.exemplar import Exemplar
from cot_ablation.core.chance import Chance
from cot_ablation.core.rationale import Rationale, Value

Operator = Callable[[Rationale, Exemplar, Chance], Rationale]


@dataclass(frozen=True)
class Givens:
    values: frozenset[Value]
    """What the original rationale takes from the question."""
    constant_uses: Counter[Value]
    """How often it uses a value as an implied constant instead."""


@dataclass(frozen=True)
class Domain:
    read: Callable[[str, Exemplar], Rationale]
    """Parse any rationale for this exemplar, however garbled. It renders back to the same text."""
    mistake: Callable[[Rationale], str | None]
    """What makes a rationale unfit for any setting, such as a wrong sum."""
    bare_answer: Callable[[Rationale], str]

    replace_objects: Operator
    replace_templates: Operator
    invalidate: Operator

    givens: Callable[[Rationale, Exemplar], Givens]
    mentions: Callable[[Rationale], list[Value]]
    """Every value that the steps state or compute with."""
    in_order: Callable[[Rationale, Rationale, Givens], bool]
    """Whether the objects of a result (the first) are in as good an order as the original's."""
    entails: Callable[[Rationale, Rationale, Givens], bool]
    """Whether the objects of a result lead to the answer as the original's do."""
