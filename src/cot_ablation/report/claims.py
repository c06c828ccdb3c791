"""Judging the claims of `reporting/claims.toml` on one model and dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from cot_ablation.errors import StudyError
from cot_ablation.files import convert, parse_toml, read_text
from cot_ablation.report.blocks import Block
from cot_ablation.report.formats import Markdown, Row, percent, points, span
from cot_ablation.results import mean
from cot_ablation.settings import BASELINES, CHAIN_OF_THOUGHT, STANDARD, label
from cot_ablation.statistics.paired import ALPHA, Estimate, Matrix, estimate
from cot_ablation.statistics.verdicts import MOST_ITEMS, items_to_settle, verdict

FLOOR, CEILING = 0.05, 0.95
_ASPECTS = {
    "Breaking validity (①)": "invalid_reasoning",
    "Breaking relevance (⑦)": "no_relevance_both",
    "Breaking order (⑥)": "no_coherence_both",
}


class Claim(msgspec.Struct, frozen=True):
    """Each setting in `higher` scores above `share` times the score of `lower`."""

    title: str
    text: str
    higher: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    lower: str
    share: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1.0
    metric: Literal["answer", "inter"] = "answer"


class _Document(msgspec.Struct):
    version: int = 1
    claim: list[object] = []


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdict: str
    evidence: str = ""
    note: str = ""


def read_claims(path: Path) -> list[Claim]:
    document = convert(parse_toml(read_text(path), path), _Document, str(path))
    if document.version != 1:
        raise StudyError(f"{path}: has format version {document.version}; upgrade cot-ablation")
    return [convert(table, Claim, f"{path}, claim {number}") for number, table in enumerate(document.claim, 1)]


def judge(claim: Claim, block: Block) -> Finding:
    metric = block.answer_metric if claim.metric == "answer" else block.inter_metric
    settings = (*claim.higher, claim.lower)
    if not all(setting in block.cells for setting in settings):
        return Finding(claim, "not run")
    if not all(block.has(setting, metric) for setting in settings):
        return Finding(claim, "N/A", note="The dataset has no gold steps or entities.")
    margins = _margins(claim, block, metric)
    outcome = verdict(margins)
    closest = min(range(len(margins)), key=lambda index: margins[index].value / margins[index].error)
    evidence = _evidence(claim, claim.higher[closest], margins[closest], block, metric)
    if reason := _reason_to_withhold(claim, block, metric, outcome):
        return Finding(claim, "withheld", evidence, reason)
    notes = [_what_would_settle(margins[closest], len(margins))] if outcome == "inconclusive" else []
    if STANDARD in settings and (share := mean(block.cells[STANDARD].traits["reasons"])) is not None:
        notes.append(f"{percent(share)} of the standard replies reason anyway.")
    return Finding(claim, outcome, evidence, " ".join(notes))


def _margins(claim: Claim, block: Block, metric: str, forgiving: tuple[str, ...] = ()) -> list[Estimate]:
    """In the settings of `forgiving`, a reply that was cut off gets full marks."""

    def scores(setting: str) -> Matrix:
        found = block.scores(setting, metric)
        if setting not in forgiving:
            return found
        cut_off = np.array([outcome == "cut off" for outcome in block.cells[setting].outcomes]).reshape(found.shape)
        return np.asarray(np.maximum(found, cut_off))

    return [estimate(scores(setting) - claim.share * scores(claim.lower)) for setting in claim.higher]


def _evidence(claim: Claim, higher: str, margin: Estimate, block: Block, metric: str) -> str:
    top, bottom = (block.cells[setting].metrics[metric] for setting in (higher, claim.lower))
    text = f"{100 * top:.1f} against {100 * bottom:.1f}: "
    if len(claim.higher) > 1:
        text = f"Closest is {label(higher)}, {text}"
    if claim.share < 1:
        text += (
            f"keeps {percent(top / bottom if bottom else None)}, and its lead over the {percent(claim.share)} line is "
        )
    return f"{text}{points(margin.value)} points {span(margin)}"


def _reason_to_withhold(claim: Claim, block: Block, metric: str, outcome: str) -> str | None:
    settings = (*claim.higher, claim.lower)
    if not set(settings) <= set(BASELINES):
        known = [name for name in (CHAIN_OF_THOUGHT, *settings) if name in block.cells]
        scores = [block.cells[name].metrics[block.answer_metric] for name in known]
        if scores[0] < FLOOR:
            return f"Scores are at the floor (under {percent(FLOOR)})."
        if min(scores) > CEILING:
            return f"Scores are at the ceiling (over {percent(CEILING)})."
        if block.has_gain is False:
            return "CoT's gain over standard prompting is not established, so there may be none to lose."
    behind = {"supported": (claim.lower,), "contradicted": claim.higher}.get(outcome)
    if behind and verdict(_margins(claim, block, metric, forgiving=behind)) != outcome:
        return "Cut-off replies could explain the gap; raise max_tokens."
    return None


def _what_would_settle(margin: Estimate, rivals: int) -> str:
    if items := items_to_settle(margin, rivals):
        return f"About {items:,} items would settle it, {'for' if margin.value > 0 else 'against'} the claim."
    if margin.draw_variance:
        return "More items alone would not settle it; add draws."
    return f"It would take over {MOST_ITEMS:,} items to settle so small a margin."


def dependence(block: Block) -> Row:
    """What it costs to break validity, relevance and order outright."""
    found = {comparison.setting: comparison for comparison in block.answer_comparisons}
    row = dict.fromkeys(_ASPECTS, "not run")
    for aspect, setting in _ASPECTS.items():
        if comparison := found.get(setting):
            change, claim = comparison.difference, Claim("", "", (CHAIN_OF_THOUGHT,), setting)
            effect = "unclear" if comparison.p_corrected >= ALPHA else "**hurts**" if change.value < 0 else "**helps**"
            effect = "withheld" if judge(claim, block).verdict == "withheld" else effect
            row[aspect] = Markdown(f"{effect}: {points(change.value)} {span(change)}")
    return row
