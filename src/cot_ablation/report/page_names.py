"""Where each page goes in the report's folder."""

from urllib.parse import quote

from cot_ablation.analysis.experiment import Experiment
from cot_ablation.core.paths import path_segment
from cot_ablation.report.formats import Markdown

OVERVIEW = "pages/overview.md"


def page_path(experiment: Experiment, kind: str, suffix: str = "md") -> str:
    return f"pages/{path_segment(experiment.model)},{path_segment(experiment.dataset)}.{kind}.{suffix}"


def page_link(experiment: Experiment, kind: str, suffix: str = "md") -> Markdown:
    return Markdown(quote(page_path(experiment, kind, suffix)))
