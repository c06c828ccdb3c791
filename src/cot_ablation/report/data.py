"""The files for programs: `results.json` and `samples.jsonl`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from cot_ablation.report.blocks import Block, Comparison
from cot_ablation.report.claims import Finding
from cot_ablation.results import Cell, Missing, mean

VERSION = 1


def results_json(blocks: list[Block], missing: list[Missing], findings: list[tuple[Block, Finding]]) -> bytes:
    document = {
        "version": VERSION,
        "cells": [_cell(cell) for block in blocks for cell in block.cells.values()],
        "comparisons": [_comparison(block, found) for block in blocks for found in block.comparisons],
        "findings": [
            {"dataset": block.dataset, "model": block.model, "claim": finding.claim.text, "verdict": finding.verdict}
            | {"evidence": finding.evidence, "note": finding.note}
            for block, finding in findings
        ],
        "missing": [entry.triple._asdict() | {"status": entry.status, "reason": entry.reason} for entry in missing],
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"


def _cell(cell: Cell) -> dict[str, Any]:
    provenance = {name: value for name, value in vars(cell.provenance).items() if name != "transcripts"}
    return cell.triple._asdict() | {
        "n": cell.n,
        "draws": cell.draws,
        "scoring": cell.scoring,
        "metrics": cell.metrics,
        "outcomes": dict(sorted(Counter(cell.outcomes).items())),
        "traits": {name: mean(column) for name, column in cell.traits.items()},
        "provenance": provenance,
    }


def _comparison(block: Block, found: Comparison) -> dict[str, Any]:
    low, high = found.difference.interval()
    figures = vars(found) | {"difference": found.difference.value, "low": low, "high": high}
    # The last digits of a sum vary with the processor, and the file should not.
    rounded = {name: float(f"{value:.10g}") if isinstance(value, float) else value for name, value in figures.items()}
    return {"setting": found.setting, "dataset": block.dataset, "model": block.model} | rounded


def sample_lines(cell: Cell) -> Iterator[dict[str, Any]]:
    triple, items = cell.triple._asdict(), cell.n
    for sample, scores in enumerate(zip(*cell.scores.values(), strict=True)):
        draw, index = divmod(sample, items)
        yield {
            **triple,
            "index": index,
            "draw": draw,
            "question": cell.questions[index],
            "answer": cell.answers[index],
            "reply": cell.replies[sample],
            "thinking": cell.thinking[sample],
            "extracted": cell.extracted[sample],
            "outcome": cell.outcomes[sample],
            "scores": {name: value for name, value in zip(cell.scores, scores, strict=True) if value is not None},
        }
