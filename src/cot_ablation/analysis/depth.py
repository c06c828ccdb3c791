"""Scores by the depth of the gold reasoning, as in the paper's Figure 2."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, INVALID_REASONING
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.core.results import NOT_ASKED


def depth_settings(experiment: Experiment) -> list[str]:
    """Figure 2 sets invalid reasoning beside chain of thought."""
    if not experiment.cells or not any(experiment.any_cell.items.depths):
        return []
    return [name for name in (CHAIN_OF_THOUGHT, INVALID_REASONING) if experiment.has(name, experiment.inter_metric)]


def _depths(experiment: Experiment) -> NDArray[np.int64]:
    """Zero for an item that one of the settings stopped before, so that they are shown on the same items."""
    depths = np.array(experiment.any_cell.items.depths)
    for cell in (experiment.cells[setting] for setting in depth_settings(experiment)):
        if cell.stopped_early:
            depths[[outcome == NOT_ASKED for outcome in cell.samples.outcomes[: cell.n]]] = 0
    return depths


def items_by_depth(experiment: Experiment) -> Counter[int]:
    return Counter(_depths(experiment).tolist())


def depth_scores(experiment: Experiment, setting: str, metric: str) -> dict[int, float]:
    """Without the depths at which every item was refused."""
    by_item = experiment.scores(setting, metric).mean(axis=0)
    depths = _depths(experiment)
    scored = ~np.isnan(by_item)
    found = sorted(set(depths[scored].tolist()) - {0})
    return {depth: float(by_item[scored & (depths == depth)].mean()) for depth in found}
