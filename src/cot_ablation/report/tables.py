"""The tables that describe one model on one dataset."""

import json
from collections import Counter

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, STANDARD, label
from cot_ablation.analysis.aspects import ASPECTS, dependence
from cot_ablation.analysis.conclusions import Assessment
from cot_ablation.analysis.depth import depth_scores, depth_settings, items_by_depth
from cot_ablation.analysis.effects import Effect
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.flips import ERROR_TYPES, error_shares
from cot_ablation.analysis.wording import percent, points, score, span
from cot_ablation.core.results import NOT_ASKED, Cell
from cot_ablation.report.first_screen import effect_cell
from cot_ablation.report.formats import Markdown, Row, metric_label

_VERDICT_MARKS = {"supported": "✅\xa0", "contradicted": "❌\xa0"}


def identity(experiment: Experiment) -> Row:
    return {"Model": experiment.model, "Dataset": experiment.dataset, "Scoring": experiment.any_cell.scoring}


def experiment_tables(assessment: Assessment) -> dict[str, list[Row]]:
    experiment = assessment.experiment
    return {
        "findings": _finding_rows(assessment),
        "comparisons": [_comparison_row(effect) for effect in assessment.effects],
        "depth": _depth_rows(experiment),
        "flips": _flip_rows(experiment),
        "rationales": [_style_row(cell) for setting, cell in experiment.cells.items() if setting != STANDARD],
        "health": [_health_row(cell) for cell in experiment.cells.values()],
    }


def dependence_row(assessment: Assessment) -> Row:
    row, found = identity(assessment.experiment), dependence(assessment.answer_effects)
    for aspect in ASPECTS:
        effect = found.get(aspect)
        cell = Markdown(f"{label(effect.setting)[0]} {effect_cell(effect)}") if effect else "not run"
        row[f"Breaking {aspect.name}"] = cell
    return row


def verdict_grid(assessments: list[Assessment]) -> list[Row]:
    """A row for each model and dataset, and a column for each claim that any of them could test."""
    findings = (finding for assessment in assessments for finding in assessment.findings)
    tested = {finding.claim for finding in findings if finding.verdict != "not run"}
    if not tested:
        return []
    rows = []
    for assessment in assessments:
        shown = [finding for finding in assessment.findings if finding.claim in tested]
        verdicts = {found.claim.title: _VERDICT_MARKS.get(found.verdict, "") + found.verdict for found in shown}
        rows.append(identity(assessment.experiment) | verdicts)
    return rows


def parameter_sets(experiment: Experiment) -> dict[str, list[str]]:
    """Each distinct set of parameters that was sent, with the settings that used it."""
    found: dict[str, list[str]] = {}
    for setting, cell in experiment.cells.items():
        found.setdefault(json.dumps(cell.provenance.parameters, ensure_ascii=False, default=str), []).append(setting)
    return found


def _finding_rows(assessment: Assessment) -> list[Row]:
    return [
        {"Claim": finding.claim.text, "Verdict": finding.verdict, "Evidence": finding.evidence, "Note": finding.note}
        for finding in assessment.findings
        if finding.verdict != "not run"
    ]


def _comparison_row(effect: Effect) -> Row:
    found = effect.comparison
    return {
        "Metric": metric_label(found.metric),
        "Setting": label(found.setting),
        "Difference": points(effect.difference.value),
        "95% interval": span(effect.difference),
        "Effect": effect.kind,
        "p": _p_value(found.p_value),
        "p (Holm)": _p_value(found.p_corrected),
        "Score kept": percent(found.score_kept),
        "Gain kept": percent(found.gain_kept),
        "Note": effect.note,
    }


def _p_value(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _depth_rows(experiment: Experiment) -> list[Row]:
    series = {}
    for metric in (experiment.inter_metric, experiment.answer_metric):
        for setting in depth_settings(experiment):
            heading = f"{metric_label(metric)}, {'CoT' if setting == CHAIN_OF_THOUGHT else 'invalid'}"
            series[heading] = depth_scores(experiment, setting, metric)
    counts = items_by_depth(experiment)
    return [
        {"Depth": str(depth), "Items": str(counts[depth])}
        | {name: score(by[depth]) if depth in by else "N/A" for name, by in series.items()}
        for depth in sorted(counts.keys() - {0})
        if series
    ]


def _flip_rows(experiment: Experiment) -> list[Row]:
    rows = []
    for found in experiment.answer_comparisons:
        row = {
            "Setting": label(found.setting),
            "Flipped items": str(found.only_setting + found.only_baseline),
            "Only this setting right": str(found.only_setting),
            "Only CoT right": str(found.only_baseline),
        }
        if "equations" in experiment.any_cell.style:
            gained, lost = experiment.flips(found.setting, found.baseline, found.metric)
            row[f"Its errors ({' / '.join(ERROR_TYPES)})"] = _errors(experiment.cells[found.setting], lost)
            row["CoT's errors"] = _errors(experiment.cells[found.baseline], gained)
        rows.append(row)
    return rows


def _errors(cell: Cell, wrong_items: list[int]) -> str:
    shares = error_shares(cell, wrong_items)
    return " / ".join(map(percent, shares.values())) if shares else "N/A"


def _style_row(cell: Cell) -> Row:
    style = cell.style
    row = {
        "Setting": label(cell.triple.setting),
        "Replies that reason": percent(style["reasons"]),
        "Off topic": percent(style["off_topic"]),
        "Out of order": percent(style.get("out_of_order")),
        "Copies new wording": percent(style.get("copying")),
    }
    if "equations" in style:
        row["Query coverage"] = f"{style['coverage']:.2f}" if "coverage" in style else "N/A"
        row["True equations"] = percent(style["true_equations"] / style["equations"] if style["equations"] else None)
    return row


def _health_row(cell: Cell) -> Row:
    counts, origin = Counter(cell.samples.outcomes), cell.provenance
    return {
        "Setting": label(cell.triple.setting),
        "Replies": str(cell.replies),
        "Cut off": str(counts["cut off"]) if origin.has_finish_reasons else "unknown",
        "Empty": str(counts["empty"]),
        "Refused": str(counts["refused"]),
        "No answer": str(cell.samples.extracted.count(None) - counts[NOT_ASKED]),
        "Tokens in / out": "{:,} / {:,}".format(*origin.tokens) if origin.tokens else "unknown",
        "Cost": "N/A" if origin.cost is None else f"${origin.cost:.4f}",
        "Prompt hash": origin.prompts_hash,
    }
