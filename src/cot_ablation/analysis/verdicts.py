"""The one rule by which an interval is read, as an effect or as a verdict on a claim."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from scipy.special import stdtrit

from cot_ablation.analysis.paired import ALPHA, Estimate, pooled_freedom

Reading = Literal["hurts", "helps", "none", "unclear"]
Verdict = Literal["supported", "contradicted", "inconclusive"]

DIRECTED = ("hurts", "helps")
MOST_ITEMS = 100_000
_POWER_ONE_END, _POWER_BOTH_ENDS = 0.84, 1.28
"""Normal quantiles for four times in five, where one end of the interval must clear a line, and where both must."""
_LARGEST_P = 0.999


def level(difference: Estimate, rivals: int) -> float:
    """A claim needs all of its leads, which calls for no correction. Any one can contradict it, which does."""
    return ALPHA / rivals if difference.value < 0 else ALPHA


def read(difference: Estimate, margin: float = 0.0, rivals: int = 1) -> Reading:
    low, high = difference.interval(level(difference, rivals))
    if -margin <= low and high <= margin:
        return "none"
    if low > 0:
        return "helps"
    return "hurts" if high < 0 else "unclear"


def verdict(leads: Sequence[Estimate], margin: float = 0.0) -> Verdict:
    readings = {read(lead, margin, len(leads)) for lead in leads}
    if readings == {"helps"}:
        return "supported"
    return "contradicted" if "hurts" in readings else "inconclusive"


def widened(difference: Estimate, p_value: float, correction: float) -> Estimate:
    """So that the interval excludes zero only if the corrected test does.

    It takes the error that the test's p-value implies, and the level that the correction leaves to the test.
    """
    if p_value * correction < ALPHA or difference.p_value >= ALPHA:
        return difference
    tail = min(p_value, _LARGEST_P) * difference.alpha_share / 2
    error = difference.value / float(stdtrit(difference.freedom, 1 - tail))
    variance = error**2 - difference.draw_variance
    return replace(difference, item_variance=variance, alpha_share=difference.alpha_share / correction)


def items_to_settle(difference: Estimate, rivals: int = 1, margin: float = 0.0) -> int | None:
    """To leave `unclear` four times in five, if the difference stays as measured. None past `MOST_ITEMS`."""
    size, items = abs(difference.value), difference.items
    tail = level(difference, rivals) * difference.alpha_share / 2
    while (items := math.ceil(items * 1.1)) <= MOST_ITEMS:
        item_variance = difference.item_variance * difference.items / items
        variance = item_variance + difference.draw_variance
        of_items = (item_variance, max(items / difference.items_per_unit - 1, 1))
        freedom = pooled_freedom(variance, of_items, (difference.draw_variance, max(difference.draws - 1, 1)))
        quantile, error = stdtrit(freedom, 1 - tail), math.sqrt(variance)
        clears_zero = size >= (quantile + _POWER_ONE_END) * error
        fits_margin = margin - size >= (quantile + _POWER_BOTH_ENDS) * error
        if clears_zero or fits_margin:
            return round(items, 2 - len(str(items)))
    return None
