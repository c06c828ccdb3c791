"""From intervals to a verdict on a claim that one or more margins are above zero."""

import math
from collections.abc import Sequence
from typing import Literal

from scipy.special import stdtrit

from cot_ablation.analysis.paired import ALPHA, Estimate, pooled_freedom

Verdict = Literal["supported", "contradicted", "inconclusive"]

MOST_ITEMS = 100_000
_POWER_QUANTILE = 0.84


def verdict(margins: Sequence[Estimate]) -> Verdict:
    """Support needs every margin, which calls for no correction. Any one can contradict, which does."""
    if all(margin.interval()[0] > 0 for margin in margins):
        return "supported"
    if any(margin.interval(ALPHA / len(margins))[1] < 0 for margin in margins):
        return "contradicted"
    return "inconclusive"


def items_to_settle(margin: Estimate, rivals: int = 1) -> int | None:
    """To settle it four times in five, if the margin stays as measured. None past `MOST_ITEMS`.

    `rivals` is the number of margins in its claim.
    """
    alpha = ALPHA / rivals if margin.value < 0 else ALPHA
    items = margin.items
    while (items := math.ceil(items * 1.1)) <= MOST_ITEMS:
        item_variance = margin.item_variance * margin.items / items
        variance = item_variance + margin.draw_variance
        of_items = (item_variance, max(items / margin.items_per_unit - 1, 1))
        freedom = pooled_freedom(variance, of_items, (margin.draw_variance, max(margin.draws - 1, 1)))
        if abs(margin.value) >= (stdtrit(freedom, 1 - alpha / 2) + _POWER_QUANTILE) * math.sqrt(variance):
            return round(items, 2 - len(str(items)))
    return None
