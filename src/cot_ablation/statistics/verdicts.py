"""From intervals to a verdict on a claim that one or more margins are above zero."""

import math
from collections.abc import Sequence
from typing import Literal

from cot_ablation.statistics.paired import ALPHA, Estimate

Verdict = Literal["supported", "contradicted", "inconclusive"]

# 1.96 for the interval, plus 0.84 for an 80% chance that it then clears zero.
_POWERED_REACH = 2.8


def verdict(margins: Sequence[Estimate]) -> Verdict:
    """Support needs every margin, which calls for no correction. Any one can contradict, which does."""
    if all(margin.interval()[0] > 0 for margin in margins):
        return "supported"
    if any(margin.interval(ALPHA / len(margins))[1] < 0 for margin in margins):
        return "contradicted"
    return "inconclusive"


def items_to_settle(margin: Estimate) -> int | None:
    """If the margin stays as measured. None where no number of items would do."""
    room = (margin.value / _POWERED_REACH) ** 2 - margin.draw_variance
    if room <= 1e-12:
        return None
    needed = math.ceil(max(margin.items * margin.item_variance / room, margin.items * 1.5))
    return round(needed, 2 - len(str(needed)))
