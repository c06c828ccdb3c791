"""Whether scores fell from one recording to the next by more than chance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from cot_ablation.analysis.paired import ALPHA, Groups, holm

Array = NDArray[np.float64]

_ANSWER_SHARE = 0.9
"""Of the rate of false alarms. An even split with the Inter. scores would miss falls in the score that matters most."""
_SMALLEST_FAMILY = 2
"""The normal curve is a little generous near 5%, so a lone test is corrected as one of two."""
_ROUNDING = 1e-5
"""Pins are rounded, so a smaller change is none."""


def changes(now: Array, pinned: Array) -> Array:
    """For each draw and item, on the last two axes. NaN where either side has no score.

    Only the draws that both have count: those are the same prompts, and an unchanged model is as likely up as down.
    """
    draws = min(now.shape[-2], pinned.shape[-2])
    change = now[..., :draws, :] - pinned[..., :draws, :]
    return np.where(np.abs(change) < _ROUNDING, 0.0, change)


def fall_p_value(change: Array, groups: Groups = None) -> Array:
    """One-sided: each unit's total change might as well have had the other sign. With one draw, this is McNemar's z.

    The draws are the same on both sides, so how they differ from each other is no uncertainty here.
    """
    totals = np.nansum(change, axis=-2)
    if groups is not None:
        order = np.argsort(groups)
        _, starts = np.unique(np.asarray(groups)[order], return_index=True)
        totals = np.add.reduceat(totals[..., order], starts, axis=-1)
    spread = np.sqrt(np.square(totals).sum(axis=-1))
    normal = ndtr(totals.sum(axis=-1) / np.maximum(spread, _ROUNDING))
    # With a handful of units the normal curve claims more than even all of them falling could show.
    all_falling = 0.5 ** (np.abs(totals) > _ROUNDING).sum(axis=-1)
    return np.asarray(np.maximum(normal, all_falling))


def could_fail(least_p_value: float, cells: int) -> bool:
    """Whether this p-value of an answer score would fail, were it the only fall among so many cells."""
    return least_p_value * max(cells, _SMALLEST_FAMILY) / _ANSWER_SHARE < ALPHA


def corrected(p_values: Sequence[float], is_answer: Sequence[bool]) -> list[float]:
    """Holm's correction within the answer scores and within the others, each at its share of the rate."""
    adjusted = [1.0] * len(p_values)
    for kind, share in ((True, _ANSWER_SHARE), (False, 1 - _ANSWER_SHARE)):
        places = [place for place, each in enumerate(is_answer) if each == kind]
        for place, p_value in zip(places, holm([p_values[place] for place in places]), strict=True):
            adjusted[place] = min(1.0, max(p_value, _SMALLEST_FAMILY * p_values[place]) / share)
    return adjusted
