"""The mean of paired differences over items and draws, with its uncertainty."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, chdtri, stdtr, stdtrit

Matrix = NDArray[np.float64]
"""A row for each draw and a column for each item. One row stands for every draw."""

Groups = Sequence[int] | NDArray[np.int64] | None
"""For each item, a number that it shares with those that it is not independent of."""

ALPHA = 0.05
_SMALLEST_RELIABLE = 1e-10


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
    items_per_unit: float = 1.0
    alpha_share: float = 1.0
    """Where the data were looked at several times, this look's part of any error rate."""

    @property
    def error(self) -> float:
        return math.sqrt(self.item_variance + self.draw_variance)

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        reach = float(stdtrit(self.freedom, 1 - alpha * self.alpha_share / 2)) * self.error
        return max(self.value - reach, -1.0), min(self.value + reach, 1.0)

    @property
    def p_value(self) -> float:
        return min(1.0, float(2 * stdtr(self.freedom, -abs(self.value) / self.error)) / self.alpha_share)


def pooled_freedom(variance: float, *parts: tuple[float, float]) -> float:
    """The degrees of freedom of a variance, from those of its (variance, freedom) parts.

    Satterthwaite's formula squares these weights, and then covers too rarely at two or three draws.
    """
    return variance / sum(part / freedom for part, freedom in parts)


def estimate(
    differences: Matrix, groups: Groups = None, dealt: bytes | None = None, alpha_share: float = 1.0
) -> Estimate:
    """Units and draws are crossed random effects: each unit counts once, and so does each draw.

    A unit is an item, or a group of them. The value is the mean over items either way, as in the tables.
    `dealt` gives each item's draw, where it met only one: the units are then nested in the draws.
    """
    applies = is_scored(differences)
    draws, items = len(differences), int(applies.sum())
    totals, sizes = _by_unit(differences[:, applies], None if groups is None else np.asarray(groups)[applies])
    means, shares = totals / sizes, sizes / items
    # Kish's effective number: a few large groups among many small ones count as a few.
    units = items**2 / float(np.square(sizes).sum())
    weights = np.square(shares * units)
    if len(sizes) > 1:  # A large group pulls the mean towards itself, and so hides part of its own deviation.
        weights *= np.square((1 - 1 / units) / (1 - shares))
    by_unit, by_draw = means.mean(axis=0), totals.sum(axis=1) / items
    value = float(by_draw.mean())
    # Two pseudo-units, which disagree half the time, keep the variance honest when few units do, or none.
    padded = units + 2
    padded_mean = value * units / padded
    squares = float(weights @ np.square(by_unit - padded_mean)) + 1 + 2 * padded_mean**2
    item_variance = squares / padded**2
    freedom, draw_variance = max(units - 1.0, 1.0), 0.0
    if draws > 1:
        between = float(by_draw.var(ddof=1)) / draws
        residuals = means - by_unit - by_draw[:, np.newaxis] + value
        noise = float((weights * np.square(residuals)).sum()) / (freedom * (draws - 1)) / (units * draws)
        draw_variance = max(between - noise, 0.0)
        pooled = pooled_freedom(item_variance + draw_variance, (item_variance, freedom), (between, draws - 1))
        freedom = max(pooled, min(draws - 1.0, freedom)) if len(sizes) > 1 else 1.0
    if dealt is not None:
        met = np.frombuffer(dealt, dtype=np.uint8)[applies].astype(np.int64)
        draws = max(draws, len(np.unique(met)))
        if met.min() != met.max():
            between, of_draws = _variance_over_draws(differences[:, applies], met)
            # It holds the items' variance too. Where chance makes it less than theirs, theirs stands.
            if between > item_variance * chdtri(of_draws, ALPHA) / of_draws:
                draw_variance = max(draw_variance, between - item_variance)
            else:  # The excess may well be chance, which more items would shrink.
                item_variance = max(item_variance, between)
            freedom = min(freedom, of_draws)
    return Estimate(value, items, draws, item_variance, draw_variance, freedom, items / units, alpha_share)


def _variance_over_draws(differences: Matrix, met: NDArray[np.int64]) -> tuple[float, float]:
    """Of the mean, with each draw's items as one cluster (Bell and McCaffrey's CR2), and its degrees of freedom."""
    totals, sizes = _by_unit(differences.mean(axis=0, keepdims=True), met)
    shares = sizes / sizes.sum()
    deviations = totals[0] / sizes - totals.sum() / sizes.sum()
    variance = float((np.square(shares * deviations) / (1 - shares)).sum())
    return variance, max(1 / float(np.square(shares).sum()) - 1, 1.0)


def _by_unit(differences: Matrix, groups: Groups) -> tuple[Matrix, NDArray[np.float64]]:
    """Each unit's total in each draw, and its number of items."""
    if groups is None:
        return differences, np.ones(differences.shape[1])
    _, units = np.unique(groups, return_inverse=True)
    return np.array([np.bincount(units, draw) for draw in differences]), np.bincount(units).astype(np.float64)


def paired_p_value(first: Matrix, second: Matrix, groups: Groups = None, found: Estimate | None = None) -> float:
    """Two-sided. Exact McNemar for one draw of right or wrong; otherwise the test that matches the interval.

    `found` is the estimate of their difference, where it knows of rounds or of stopping.
    """
    found = found or estimate(first - second, groups)
    common = is_scored(first - second)
    first, second = first[:, common], second[:, common]
    if found.draws > 1 or not (np.isin(first, (0, 1)).all() and np.isin(second, (0, 1)).all()):
        return found.p_value
    exact = _exact_p_value(first - second, None if groups is None else np.asarray(groups)[common])
    return min(1.0, exact / found.alpha_share)


def _exact_p_value(differences: Matrix, groups: Groups) -> float:
    if groups is not None:
        totals, _ = _by_unit(differences, groups)
        return _sign_flip_p_value(totals[0].astype(np.int64))
    gained, lost = int((differences > 0).sum()), int((differences < 0).sum())
    return min(1.0, 2 * float(bdtr(min(gained, lost), gained + lost, 0.5))) if gained + lost else 1.0


def _sign_flip_p_value(totals: NDArray[np.int64]) -> float:
    """McNemar's test for groups: by chance alone, each group's total is as likely to have the other sign."""
    gained, lost = int(totals[totals > 0].sum()), -int(totals[totals < 0].sum())
    outcomes = gained + lost + 1
    # The distribution of `gained` is a convolution over the groups, and so a product of their Fourier transforms.
    angles = -2j * np.pi * np.arange(outcomes) / outcomes
    transform = np.ones(outcomes, dtype=np.complex128)
    for size, count in zip(*np.unique(np.abs(totals), return_counts=True), strict=True):
        transform *= ((1 + np.exp(angles * size)) / 2) ** count
    tail = float(np.fft.ifft(transform).real[: min(gained, lost) + 1].sum())
    return min(1.0, max(2 * tail, _SMALLEST_RELIABLE))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm in the family is at most the level used."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted


def is_scored(scores: Matrix) -> NDArray[np.bool_]:
    """For each item, whether it has a score in every draw."""
    return np.asarray(~np.isnan(scores).any(axis=0))


def is_right(scores: Matrix) -> NDArray[np.bool_]:
    """For each item, whether it has a full score in most draws."""
    return np.asarray((scores == 1).mean(axis=0) > 0.5)
