"""Assessing the claims of `reporting/claims.toml` on one model and dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, STANDARD, label
from cot_ablation.analysis.caveats import caveats
from cot_ablation.analysis.contrast import Contrast
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.paired import ALPHA
from cot_ablation.analysis.verdicts import level, verdict
from cot_ablation.analysis.withholding import AT_THE_FLOOR, FLOOR, Withheld, reason_to_withhold
from cot_ablation.analysis.wording import margin_points, percent, points, score, span
from cot_ablation.core.files import convert, read_toml

CEILING = 0.95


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
    withheld: Withheld | None = None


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
    leads = [Contrast(experiment, name, claim.lower, metric, claim.share, len(claim.higher)) for name in claim.higher]
    outcome = verdict([lead.difference for lead in leads], leads[0].margin)
    closest = min(leads, key=_strength)
    deciding = leads if outcome == "supported" else [closest]
    withheld = next(filter(None, map(reason_to_withhold, deciding)), None) or _missing_premise(claim, experiment)
    if withheld:
        return Finding(claim, "withheld", _evidence(closest), withheld.reason, withheld)
    notes = [_why_open(closest)] if outcome == "inconclusive" else [caveat.sentence for caveat in caveats(closest)]
    if STANDARD in settings:
        notes.append(f"{percent(experiment.cells[STANDARD].style['reasons'])} of the standard replies reason anyway.")
    return Finding(claim, outcome, _evidence(closest), " ".join(notes))


def _strength(lead: Contrast) -> tuple[bool, bool, float]:
    """Least for the lead that decides the verdict."""
    return lead.reading != "hurts", lead.reading == "helps", lead.difference.value / lead.difference.error


def _evidence(lead: Contrast) -> str:
    top, bottom = lead.experiment.means((lead.first, lead.second), lead.metric)
    text = f"{score(top)} against {score(bottom)}: "
    if lead.rivals > 1:
        text = f"Closest is {label(lead.first)}, {text}"
    if lead.share < 1:
        kept = percent(top / bottom if bottom else None)
        text += f"keeps {kept}, and its lead over the {percent(lead.share)} line is "
    alpha = level(lead.difference, lead.rivals)
    widening = f" at {1 - alpha:.1%}, as the worst of {lead.rivals}" if alpha != ALPHA else ""
    return f"{text}{points(lead.difference.value)} points {span(lead.difference, alpha)}{widening}"


def _missing_premise(claim: Claim, experiment: Experiment) -> Withheld | None:
    """To keep a share of CoT's score, or to rank ablations, means something only where CoT has a gain to lose."""
    settings = (*claim.higher, claim.lower)
    if claim.share == 1 and CHAIN_OF_THOUGHT in settings:
        return None
    metric = experiment.answer_metric
    known = [name for name in (CHAIN_OF_THOUGHT, *settings) if name in experiment.cells]
    scores = [experiment.cells[name].metrics[metric] for name in known]
    if scores[0] < FLOOR:
        return AT_THE_FLOOR
    if min(scores) > CEILING:
        return Withheld(f"Scores are at the ceiling (over {percent(CEILING)}).")
    if experiment.can_compare((CHAIN_OF_THOUGHT, STANDARD), metric):
        gain = Contrast(experiment, CHAIN_OF_THOUGHT, STANDARD, metric)
        if gain.reading != "helps" or reason_to_withhold(gain):
            return Withheld("CoT's gain over standard prompting is not established, so there may be none to lose.")
    return None


def _why_open(lead: Contrast) -> str:
    if lead.reading == "none":
        return f"Neither leads by as much as the margin of {margin_points(lead.margin)}."
    return lead.what_would_settle
