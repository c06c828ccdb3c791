"""Where each page goes in the report's folder."""

from cot_ablation.analysis.experiment import Experiment
from cot_ablation.core.paths import path_segment

OVERVIEW = "pages/overview.md"


def page_path(experiment: Experiment, kind: str, suffix: str = "md") -> str:
    return f"pages/{path_segment(experiment.model)},{path_segment(experiment.dataset)}.{kind}.{suffix}"
