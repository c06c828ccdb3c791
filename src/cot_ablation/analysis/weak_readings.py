"""Where a setting changes how the model words its answer, which must not pass for a change in accuracy."""

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.wording import percent
from cot_ablation.core.results import WEAKEST_RULE, Cell

NOTABLE_GAP = 0.25


def weak_reading_notes(experiment: Experiment) -> list[str]:
    baseline = experiment.cells.get(CHAIN_OF_THOUGHT)
    if baseline is None or baseline.scoring == "paper":
        return []
    usual = _unmarked_share(baseline)
    shares = {setting: _unmarked_share(cell) for setting, cell in experiment.cells.items()}
    weaker = [f"{percent(share)} under {setting}" for setting, share in shares.items() if share - usual >= NOTABLE_GAP]
    if not weaker:
        return []
    return [
        f"{experiment.dataset}: replies of {experiment.model} that mark no answer, and so are read by the weakest "
        f"rule or by none, are {', '.join(weaker)}, against {percent(usual)} under {CHAIN_OF_THOUGHT}. "
        "Part of the difference in score may be one of style: see `rule` in samples.jsonl."
    ]


def _unmarked_share(cell: Cell) -> float:
    """A bare answer needs no marker. Empty, refused and cut-off replies are reported as such."""
    readings = zip(cell.samples.rules, cell.samples.outcomes, strict=True)
    unmarked = sum(rule == WEAKEST_RULE or (rule is None and outcome == "no answer") for rule, outcome in readings)
    return unmarked / cell.replies
