"""What to say beside a difference that is real, but may have another cause than the one under test."""

from typing import NamedTuple

import numpy as np

from cot_ablation.ablation.settings import BASELINES, CHAIN_OF_THOUGHT, CONTROLS, REORDERED
from cot_ablation.analysis.contrast import Contrast
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.paired import is_scored
from cot_ablation.analysis.wording import percent, score

MUCH_COPYING = 0.25


class Caveat(NamedTuple):
    tag: str
    sentence: str


def caveats(contrast: Contrast) -> list[Caveat]:
    experiment, settings = contrast.experiment, (contrast.first, contrast.second)
    ablations = [setting for setting in settings if setting not in (*BASELINES, *CONTROLS)]
    found = []
    for setting in ablations:
        copying = experiment.cells[setting].style.get("copying", 0)
        if copying >= MUCH_COPYING:
            whose = f" under {setting}" if len(ablations) > 1 else ""
            sentence = f"{percent(copying)} of replies{whose} copy the ablation's wording, which may be the cause."
            found.append(Caveat("wording copied", sentence))
    noise = None if REORDERED in settings else reordering_noise(experiment, contrast.metric)
    if noise is not None:
        first, second = experiment.means(settings, contrast.metric)
        if round(noise - abs(first - second), 9) >= 0:
            sentence = f"Merely reordering the exemplars moves the score as much ({score(noise)} points)."
            found.append(Caveat("reordering does as much", sentence))
    return found


def reordering_noise(experiment: Experiment, metric: str) -> float | None:
    """The most that any one order moves the score. In a mean over orders, gains and losses would cancel."""
    if not experiment.can_compare((REORDERED, CHAIN_OF_THOUGHT), metric):
        return None
    differences = experiment.scores(REORDERED, metric) - experiment.scores(CHAIN_OF_THOUGHT, metric)
    return float(np.abs(differences[:, is_scored(differences)].mean(axis=1)).max())
