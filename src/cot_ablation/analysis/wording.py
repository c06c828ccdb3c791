"""Figures as findings and tables state them."""

from cot_ablation.analysis.paired import Estimate


def score(share: float) -> str:
    return f"{100 * share:.1f}"


def percent(share: float | None) -> str:
    return "N/A" if share is None else f"{round(100 * share)}%"


def points(share: float) -> str:
    # Adding zero turns -0.0 into 0.0.
    return f"{round(100 * share, 1) + 0.0:+.1f}"


def span(estimate: Estimate) -> str:
    low, high = estimate.interval()
    return f"[{points(low)}, {points(high)}]"
