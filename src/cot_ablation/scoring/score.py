"""What every scoring returns."""

from typing import NamedTuple


class Score(NamedTuple):
    extracted: str | None
    """The answer that was read from the reply, or None if it gives none."""
    metrics: dict[str, float]
    """Shares from 0 to 1. Inter. scores are absent where the problem has no gold for them."""


def overlap_metrics(hits: int, predicted: int, derived: int, floor: float = 0) -> dict[str, float]:
    recall, precision = hits / derived, hits / predicted if predicted else 0.0
    f1 = 2 * recall * precision / (recall + precision) if recall * precision > floor else 0.0
    return {"inter_recall": recall, "inter_precision": precision, "inter_f1": f1}
