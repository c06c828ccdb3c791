"""The mean of paired differences over items and draws, with its uncertainty."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, stdtr, stdtrit

Matrix = NDArray[np.float64]
"""A row for each draw and a column for each item. One row stands for every draw."""

ALPHA = 0.05


def matrix(column: Sequence[float | None], items: int) -> Matrix:
    """NaN stands for an item that the metric does not apply to."""
    return np.asarray(column, dtype=np.float64).reshape(-1, items)


@dataclass(frozen=True)
class Estimate:
    value: float
    items: int
    draws: int
    item_variance: float
    draw_variance: float
    freedom: float

    @property
    def error(self) -> float:
        return math.sqrt(self.item_variance + self.draw_variance)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        reach = float(stdtrit(self.freedom, 1 - alpha / 2)) * self.error
        return max(self.value - reach, -1.0), min(self.value + reach, 1.0)

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self.freedom, -abs(self.value) / self.error))


def pooled_freedom(variance: float, *parts: tuple[float, float]) -> float:
    """The degrees of freedom of a variance, from those of its (variance, freedom) parts.

    Satterthwaite's formula squares these weights, and then covers too rarely at two or three draws.
    """
    return variance / sum(part / freedom for part, freedom in parts)


def estimate(differences: Matrix) -> Estimate:
    """Items and draws are crossed random effects: each item counts once, and so does each draw."""
    differences = differences[:, ~np.isnan(differences).any(axis=0)]
    draws, items = differences.shape
    by_item = differences.mean(axis=0)
    # Two pseudo-items, which disagree half the time, keep the variance honest when few items do, or none.
    padded = items + 2
    mean_square = (float(np.square(by_item).sum()) + 1) / padded
    padded_mean = float(by_item.sum()) / padded
    item_variance = (mean_square - padded_mean**2) / padded
    freedom, draw_variance = max(items - 1.0, 1.0), 0.0
    if draws > 1:
        between = float(differences.mean(axis=1).var(ddof=1)) / draws
        residuals = differences - by_item - differences.mean(axis=1, keepdims=True) + by_item.mean()
        noise = float(np.square(residuals).sum()) / (freedom * (draws - 1)) / differences.size
        draw_variance = max(between - noise, 0.0)
        freedom = pooled_freedom(item_variance + draw_variance, (item_variance, freedom), (between, draws - 1))
        freedom = max(freedom, draws - 1.0) if items > 1 else 1.0
    return Estimate(float(by_item.mean()), items, draws, item_variance, draw_variance, freedom)


def paired_p_value(first: Matrix, second: Matrix) -> float:
    """Two-sided. Exact McNemar for one draw of right or wrong; otherwise the test that matches the interval."""
    differences = first - second
    if len(differences) > 1 or not (np.isin(first, (0, 1)).all() and np.isin(second, (0, 1)).all()):
        return estimate(differences).p_value
    gained, lost = int((differences > 0).sum()), int((differences < 0).sum())
    return min(1.0, 2 * float(bdtr(min(gained, lost), gained + lost, 0.5))) if gained + lost else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm in the family is at most the level used."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted


def is_right(scores: Matrix) -> NDArray[np.bool_]:
    """For each item, whether it has a full score in most draws."""
    return np.asarray((scores == 1).mean(axis=0) > 0.5)
