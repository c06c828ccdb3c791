"""`results.json`, for programs."""

from collections import Counter
from typing import Any

import msgspec

from cot_ablation.analysis.claims import Finding
from cot_ablation.analysis.conclusions import Conclusions
from cot_ablation.analysis.experiment import Comparison, Experiment
from cot_ablation.core.results import Cell

VERSION = 1


def results_json(conclusions: Conclusions) -> bytes:
    experiments = conclusions.scored
    document = {
        "version": VERSION,
        "cells": [_cell(cell) for experiment in experiments for cell in experiment.cells.values()],
        "comparisons": [_comparison(each, found) for each in experiments for found in each.comparisons],
        "findings": [_finding(each.experiment, found) for each in conclusions.assessments for found in each.findings],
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
        "n": cell.n,
        "draws": cell.draws,
        "scoring": cell.scoring,
        "scoring_version": cell.scoring_version,
        "metrics": cell.metrics,
        "outcomes": dict(sorted(Counter(cell.samples.outcomes).items())),
        "rules": dict(sorted(Counter(filter(None, cell.samples.rules)).items())),
        "traits": cell.style,
        "notes": cell.notes,
        "provenance": {name: value for name, value in vars(cell.provenance).items() if name != "transcripts"},
    }


def _comparison(experiment: Experiment, found: Comparison) -> dict[str, Any]:
    low, high = found.difference.interval()
    figures = vars(found) | {"difference": found.difference.value, "low": low, "high": high}
    # The last digits of a sum vary with the processor, and the file should not.
    rounded = {name: float(f"{value:.10g}") if isinstance(value, float) else value for name, value in figures.items()}
    return {"setting": found.setting, "dataset": experiment.dataset, "model": experiment.model} | rounded


def _finding(experiment: Experiment, finding: Finding) -> dict[str, str]:
    return {
        "dataset": experiment.dataset,
        "model": experiment.model,
        "claim": finding.claim.text,
        "verdict": finding.verdict,
        "evidence": finding.evidence,
        "note": finding.note,
    }
