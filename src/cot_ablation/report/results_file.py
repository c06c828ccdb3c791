"""`results.json`, for programs."""

from collections import Counter
from typing import Any

import msgspec

from cot_ablation.analysis.advice import Advice
from cot_ablation.analysis.claims import Finding
from cot_ablation.analysis.conclusions import Conclusions
from cot_ablation.analysis.effects import Effect
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.core.results import NOT_ASKED, Cell

VERSION = 1


def results_json(conclusions: Conclusions) -> bytes:
    experiments, assessments = conclusions.scored, conclusions.assessments
    document = {
        "version": VERSION,
        "cells": [_cell(cell) for experiment in experiments for cell in experiment.cells.values()],
        "comparisons": [_comparison(each.experiment, effect) for each in assessments for effect in each.effects],
        "advice": [_advice(each.experiment, each.advice) for each in assessments if each.advice],
        "findings": [_finding(each.experiment, found) for each in assessments for found in each.findings],
        "missing": [
            entry.triple._asdict() | {"status": entry.status, "reason": entry.reason} for entry in conclusions.missing
        ],
        "notes": conclusions.notes,
        "gate": {
            "cells": [_with_names(entry._asdict()) for entry in conclusions.gate.cells],
            "unused_pins": [_with_names(entry._asdict()) for entry in conclusions.gate.unused_pins],
        },
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"


def _with_names(fields: dict[str, Any]) -> dict[str, Any]:
    return {**fields.pop("triple")._asdict(), **fields}


def _cell(cell: Cell) -> dict[str, Any]:
    return cell.triple._asdict() | {
        "n": cell.asked,
        "stopped_early": cell.stopped_early,
        "draws": cell.draws_used,
        "scoring": cell.scoring,
        "scoring_version": cell.scoring_version,
        "metrics": cell.metrics,
        "outcomes": dict(sorted(Counter(outcome for outcome in cell.samples.outcomes if outcome != NOT_ASKED).items())),
        "rules": dict(sorted(Counter(filter(None, cell.samples.rules)).items())),
        "traits": cell.style,
        "notes": cell.notes,
        "provenance": {name: value for name, value in vars(cell.provenance).items() if name != "transcripts"},
    }


def _comparison(experiment: Experiment, effect: Effect) -> dict[str, Any]:
    low, high = effect.difference.interval()
    figures = vars(effect.comparison) | {"difference": effect.difference.value, "low": low, "high": high}
    # The last digits of a sum vary with the processor, and the file should not.
    rounded = {name: float(f"{value:.10g}") if isinstance(value, float) else value for name, value in figures.items()}
    names = {"setting": effect.setting, "dataset": experiment.dataset, "model": experiment.model}
    reading = {
        "effect": effect.kind,
        "margin": effect.contrast.margin,
        "items_to_settle": effect.items_to_settle,
        "note": effect.note,
    }
    return names | rounded | reading


def _advice(experiment: Experiment, advice: Advice) -> dict[str, Any]:
    return {
        "dataset": experiment.dataset,
        "model": experiment.model,
        "decision": advice.decision,
        "action": advice.action,
        "grounds": [*advice.worth, *advice.content],
    }


def _finding(experiment: Experiment, finding: Finding) -> dict[str, str]:
    return {
        "dataset": experiment.dataset,
        "model": experiment.model,
        "claim": finding.claim.text,
        "verdict": finding.verdict,
        "evidence": finding.evidence,
        "note": finding.note,
    }
