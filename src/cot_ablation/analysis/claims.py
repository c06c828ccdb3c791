"""Assessing the claims of `reporting/claims.toml` on one model and dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from cot_ablation.ablation.settings import BASELINES, CHAIN_OF_THOUGHT, STANDARD, label
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.paired import Estimate, Matrix
from cot_ablation.analysis.verdicts import MOST_ITEMS, items_to_settle, verdict
from cot_ablation.analysis.wording import percent, points, span
from cot_ablation.core.files import convert, read_toml

FLOOR, CEILING = 0.05, 0.95


class Claim(msgspec.Struct, frozen=True):
    """Each setting in `higher` scores above `share` times the score of `lower`."""

    title: str
    text: str
    higher: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    lower: str
    share: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1.0
    metric: Literal["answer", "inter"] = "answer"


class _Document(msgspec.Struct):
    claim: list[object] = []


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdict: str
    evidence: str = ""
    note: str = ""


def read_claims(path: Path) -> list[Claim]:
    document = read_toml(path, _Document)
    return [convert(table, Claim, f"{path}, claim {number}") for number, table in enumerate(document.claim, 1)]


def assess(claim: Claim, experiment: Experiment) -> Finding:
    metric = experiment.answer_metric if claim.metric == "answer" else experiment.inter_metric
    settings = (*claim.higher, claim.lower)
    if not all(setting in experiment.cells for setting in settings):
        return Finding(claim, "not run")
    if not all(experiment.has(setting, metric) for setting in settings):
        return Finding(claim, "N/A", note="The dataset has no gold steps or entities.")
    if not experiment.can_compare(settings, metric):
        return Finding(claim, "N/A", note="No item has a scored reply in all of its settings.")
    margins = _margins(claim, experiment, metric)
    outcome = verdict(margins)
    closest = min(range(len(margins)), key=lambda index: margins[index].value / margins[index].error)
    evidence = _evidence(claim, claim.higher[closest], margins[closest], experiment, metric)
    if reason := _reason_to_withhold(claim, experiment, metric, outcome):
        return Finding(claim, "withheld", evidence, reason)
    notes = [_what_would_settle(margins[closest], len(margins))] if outcome == "inconclusive" else []
    if STANDARD in settings:
        notes.append(f"{percent(experiment.cells[STANDARD].style['reasons'])} of the standard replies reason anyway.")
    return Finding(claim, outcome, evidence, " ".join(notes))


def _margins(claim: Claim, experiment: Experiment, metric: str, forgiving: tuple[str, ...] = ()) -> list[Estimate]:
    """In the settings of `forgiving`, a reply that was cut off gets full marks."""

    def scores(setting: str) -> Matrix:
        found = experiment.scores(setting, metric)
        if setting not in forgiving:
            return found
        is_cut_off = np.array([outcome == "cut off" for outcome in experiment.cells[setting].samples.outcomes])
        return np.asarray(np.maximum(found, is_cut_off.reshape(found.shape)))

    return [experiment.estimate(scores(setting) - claim.share * scores(claim.lower)) for setting in claim.higher]


def _evidence(claim: Claim, higher: str, margin: Estimate, experiment: Experiment, metric: str) -> str:
    top, bottom = experiment.means((higher, claim.lower), metric)
    text = f"{100 * top:.1f} against {100 * bottom:.1f}: "
    if len(claim.higher) > 1:
        text = f"Closest is {label(higher)}, {text}"
    if claim.share < 1:
        text += (
            f"keeps {percent(top / bottom if bottom else None)}, and its lead over the {percent(claim.share)} line is "
        )
    return f"{text}{points(margin.value)} points {span(margin)}"


def _reason_to_withhold(claim: Claim, experiment: Experiment, metric: str, outcome: str) -> str | None:
    settings = (*claim.higher, claim.lower)
    if not set(settings) <= set(BASELINES):
        known = [name for name in (CHAIN_OF_THOUGHT, *settings) if name in experiment.cells]
        scores = [experiment.cells[name].metrics[experiment.answer_metric] for name in known]
        if scores[0] < FLOOR:
            return f"Scores are at the floor (under {percent(FLOOR)})."
        if min(scores) > CEILING:
            return f"Scores are at the ceiling (over {percent(CEILING)})."
        if experiment.has_gain is False:
            return "CoT's gain over standard prompting is not established, so there may be none to lose."
    behind = {"supported": (claim.lower,), "contradicted": claim.higher}.get(outcome)
    if behind and verdict(_margins(claim, experiment, metric, forgiving=behind)) != outcome:
        return "Cut-off replies could explain the gap; raise max_tokens."
    return None


def _what_would_settle(margin: Estimate, rivals: int) -> str:
    if items := items_to_settle(margin, rivals):
        grouped = ", in new groups of the present size," if margin.items_per_unit > 1 else ""
        return f"About {items:,} items{grouped} would settle it, {'for' if margin.value > 0 else 'against'} the claim."
    if margin.draw_variance:
        return "More items alone would not settle it; add draws."
    return f"It would take over {MOST_ITEMS:,} items to settle so small a margin."
