"""Scores by the depth of the gold reasoning, as in the paper's Figure 2."""

import numpy as np

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, INVALID_REASONING
from cot_ablation.analysis.experiment import Experiment


def depth_settings(experiment: Experiment) -> list[str]:
    """Figure 2 sets invalid reasoning beside chain of thought."""
    if not experiment.cells or not any(experiment.any_cell.items.depths):
        return []
    return [name for name in (CHAIN_OF_THOUGHT, INVALID_REASONING) if experiment.has(name, experiment.inter_metric)]


def depth_scores(experiment: Experiment, setting: str, metric: str) -> dict[int, float]:
    """Without the depths at which every item was refused."""
    by_item = experiment.scores(setting, metric).mean(axis=0)
    depths = np.array(experiment.any_cell.items.depths)
    scored = ~np.isnan(by_item)
    found = sorted(set(depths[scored].tolist()) - {0})
    return {depth: float(by_item[scored & (depths == depth)].mean()) for depth in found}
