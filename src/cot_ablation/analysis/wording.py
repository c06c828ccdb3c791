"""Figures as findings and tables state them."""

from collections.abc import Iterable

from cot_ablation.analysis.paired import ALPHA, Estimate


def score(share: float) -> str:
    return f"{100 * share:.1f}"


def percent(share: float | None) -> str:
    return "N/A" if share is None else f"{round(100 * share)}%"


def points(share: float) -> str:
    # Adding zero turns -0.0 into 0.0.
    return f"{round(100 * share, 1) + 0.0:+.1f}"


def margin_points(share: float) -> str:
    size = f"{100 * share:g}"
    return "1 point" if size == "1" else f"{size} points"


def span(estimate: Estimate, alpha: float = ALPHA) -> str:
    # Which side of zero an end lies on decides the effect, so rounding must not hide it.
    low, high = (points(end) if round(end, 3) else f"{100 * end:+.2f}" for end in estimate.interval(alpha))
    return f"[{low}, {high}]"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
