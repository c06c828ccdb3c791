"""Whether a new recording is significantly worse than the pinned one."""

from cot_ablation.pins import Pins
from cot_ablation.results import Cell
from cot_ablation.statistics.paired import ALPHA, Matrix, estimate, holm, matrix, paired_p_value

_NOT_DELIVERED = ("empty", "refused", "cut off")


def regressions(cells: list[Cell], pins: Pins) -> list[str]:
    """One-sided paired tests, corrected across all the cells and metrics that have a new recording."""
    tests = []
    for cell in cells:
        pin = pins.from_another_recording(cell)
        for metric in cell.columns if pin else ():
            if pin and metric in pin.scores and metric in cell.metrics:
                now, pinned = matrix(cell.scores[metric], cell.n), matrix(pin.scores[metric], cell.n)
                if len(pinned) not in (1, len(now)):
                    pinned = pinned.mean(axis=0, keepdims=True)
                is_lower = estimate(now - pinned).value < 0
                tests.append((cell, metric, now - pinned, paired_p_value(now, pinned) / 2 if is_lower else 1.0))
    adjusted = holm([p_value for *_, p_value in tests])
    return [
        _describe(cell, metric, change, p_value)
        for (cell, metric, change, _), p_value in zip(tests, adjusted, strict=True)
        if p_value < ALPHA
    ]


def _describe(cell: Cell, metric: str, change: Matrix, p_value: float) -> str:
    lost = [outcome for outcome, delta in zip(cell.outcomes, change.flat, strict=True) if delta < -1e-5]
    undelivered = sum(outcome in _NOT_DELIVERED for outcome in lost)
    drop = f"{metric} is {-100 * estimate(change).value:.1f} points below its pin (corrected p = {p_value:.2g})"
    if 2 * undelivered >= len(lost):
        return (
            f"OUTAGE {cell.triple.id}: {drop}, but {undelivered} of the {len(lost)} worse replies are empty, "
            "refused or cut off. Check the server and `max_tokens`, then record again with --cot-afresh."
        )
    return f"REGRESSION {cell.triple.id}: {drop}, with {len(lost)} replies worse. To accept it, run with --cot-pin."
