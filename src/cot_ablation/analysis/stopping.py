"""When an effect is settled, at an error rate that holds over all the looks and all the settings."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from cot_ablation.analysis.paired import ALPHA, Groups, Matrix, estimate, is_scored, paired_p_value
from cot_ablation.analysis.verdicts import DIRECTED, read

_GRID = 200
_FARTHEST_BOUND = 8


@dataclass(frozen=True)
class StoppingRule:
    totals: tuple[int, ...]
    """The number of items at each look. The last look has them all."""
    comparisons: int
    margin: float
    """In points."""

    @property
    def alpha(self) -> float:
        """Split evenly, so that where one setting stops depends on no other's replies."""
        return ALPHA / self.comparisons

    @cached_property
    def shares(self) -> list[float]:
        """For each look, the level of its test as a share of `alpha`: alpha spending, in step with the items.

        Looks at the same items err together, so the shares add up to more than 1. To find them, the sum of the
        differences under no effect is followed as a random walk, less the walks that have crossed a bound.
        """
        places, mass = np.zeros(1), np.ones(1)
        shares, before = [], 0.0
        for total in self.totals:
            now = total / self.totals[-1]
            step, spread = math.sqrt(now - before), math.sqrt(now)
            due = self.alpha * (now - before)
            bounds = np.linspace(_FARTHEST_BOUND * spread, 0, _GRID)
            crossing = 2 * ndtr((places - bounds[:, np.newaxis]) / step) @ mass
            bound = float(np.interp(due, crossing, bounds))
            # Rounded, so that no processor's last digits move a stop.
            shares.append(float(f"{min(2 * ndtr(-bound / spread) / self.alpha, 1):.3g}"))
            edges = np.linspace(-bound, bound, _GRID + 1)
            mass = np.diff(ndtr((edges[:, np.newaxis] - places) / step), axis=0) @ mass
            places, before = (edges[1:] + edges[:-1]) / 2, now
        return shares

    def is_settled(
        self, look: int, own: Matrix, baseline: Matrix, groups: Groups = None, dealt: bytes | None = None
    ) -> bool:
        """Whether the setting hurts, helps or has no effect. An item that is not in yet is NaN."""
        differences = own - baseline
        if not is_scored(differences).any():
            return False
        found = estimate(differences, groups, dealt, self.shares[look])
        if dealt is not None and found.draws == 1:  # One draw says nothing of how draws differ.
            return False
        margin = self.margin / 100
        effect = read(replace(found, alpha_share=found.alpha_share / self.comparisons), margin)
        if effect != read(found, margin):  # The report reads this narrower interval, and must find the same.
            return False
        return effect == "none" or (effect in DIRECTED and paired_p_value(own, baseline, groups, found) < self.alpha)
