"""The tables that describe one model on one dataset."""

import json
from collections import Counter

import numpy as np

from cot_ablation.report.blocks import METRIC_LABELS, Block
from cot_ablation.report.formats import Row, percent, points, score, span
from cot_ablation.results import Cell, mean
from cot_ablation.settings import CHAIN_OF_THOUGHT, INVALID_REASONING, STANDARD, label

ERROR_TYPES = ("calculation", "missing step", "semantic", "no answer")
_EXAMPLES_EACH_WAY = 3
_EXAMPLE_CHARACTERS = 1200


def comparison_rows(block: Block) -> list[Row]:
    return [
        {
            "Metric": METRIC_LABELS[found.metric],
            "Setting": label(found.setting),
            "Difference": points(found.difference.value),
            "95% interval": span(found.difference),
            "p (Holm)": "<0.001" if found.p_corrected < 0.001 else f"{found.p_corrected:.3f}",
            "Score kept": percent(found.score_kept),
            "Gain kept": percent(found.gain_kept),
        }
        for found in block.comparisons
    ]


def depth_scores(block: Block, setting: str, metric: str) -> dict[int, float]:
    by_item, depths = block.scores(setting, metric).mean(axis=0), np.array(block.any_cell.depths)
    return {depth: float(by_item[depths == depth].mean()) for depth in sorted(set(block.any_cell.depths) - {0})}


def depth_settings(block: Block) -> list[str]:
    """Figure 2 sets invalid reasoning beside chain of thought."""
    has_depths = bool(block.cells) and any(block.any_cell.depths)
    return [
        name for name in (CHAIN_OF_THOUGHT, INVALID_REASONING) if has_depths and block.has(name, block.inter_metric)
    ]


def depth_rows(block: Block) -> list[Row]:
    counts = Counter(block.any_cell.depths)
    series = {
        f"{METRIC_LABELS[metric]}, {'CoT' if name == CHAIN_OF_THOUGHT else 'invalid'}": depth_scores(
            block, name, metric
        )
        for metric in (block.inter_metric, block.answer_metric)
        for name in depth_settings(block)
    }
    return [
        {"Depth": str(depth), "Items": str(counts[depth])} | {name: score(by[depth]) for name, by in series.items()}
        for depth in sorted(counts.keys() - {0})
        if series
    ]


def flip_rows(block: Block) -> list[Row]:
    rows = []
    for found in block.answer_comparisons:
        row = {
            "Setting": label(found.setting),
            "Flipped items": str(found.only_setting + found.only_baseline),
            "Only this setting right": str(found.only_setting),
            "Only CoT right": str(found.only_baseline),
        }
        if "equations" in block.any_cell.traits:
            gained, lost = block.flips(found.setting, found.metric)
            row[f"Its errors ({' / '.join(ERROR_TYPES)})"] = _error_types(block.cells[found.setting], lost)
            row["CoT's errors"] = _error_types(block.cells[CHAIN_OF_THOUGHT], gained)
        rows.append(row)
    return rows


def _wrong_sample(cell: Cell, item: int) -> int:
    """The first draw in which the item is wrong."""
    return min(range(item, len(cell.replies), cell.n), key=lambda sample: cell.scores[cell.columns[-1]][sample] or 0)


def _error_types(cell: Cell, items: list[int]) -> str:
    if cell.triple.setting == STANDARD or not items:
        return "N/A"
    counts = Counter(_error_type(cell, _wrong_sample(cell, item)) for item in items)
    return " / ".join(percent(counts[kind] / len(items)) for kind in ERROR_TYPES)


def _error_type(cell: Cell, sample: int) -> str:
    if cell.extracted[sample] is None:
        return "no answer"
    if cell.traits["true_equations"][sample] != cell.traits["equations"][sample]:
        return "calculation"
    if "inter_recall" not in cell.scores:
        return "semantic"
    on_track = cell.scores["inter_precision"][sample] == 1 and cell.scores["inter_recall"][sample] != 1
    return "missing step" if on_track else "semantic"


def rationale_rows(block: Block) -> list[Row]:
    rows = []
    for setting, cell in block.cells.items():
        shares = {name: mean(column) for name, column in cell.traits.items()}
        row = {"Setting": label(setting), "Replies that reason": percent(shares["reasons"])}
        row |= {"Off topic": percent(shares["off_topic"]), "Out of order": percent(shares.get("out_of_order"))}
        if "equations" in shares:
            coverage, written = shares.get("coverage"), shares["equations"]
            row["Query coverage"] = "N/A" if coverage is None else f"{coverage:.2f}"
            row["True equations"] = percent((shares["true_equations"] or 0) / written if written else None)
        if setting != STANDARD:
            rows.append(row)
    return rows


def health_rows(block: Block) -> list[Row]:
    rows = []
    for setting, cell in block.cells.items():
        counts, origin = Counter(cell.outcomes), cell.provenance
        known = origin.has_finish_reasons
        rows.append(
            {
                "Setting": label(setting),
                "Replies": str(len(cell.replies)),
                "Cut off": str(counts["cut off"]) if known else "unknown",
                "Empty": str(counts["empty"]),
                "Refused": str(counts["refused"]),
                "No answer": str(cell.extracted.count(None)),
                "Tokens in / out": "{:,} / {:,}".format(*origin.tokens) if origin.tokens else "unknown",
                "Cost": "N/A" if origin.cost is None else f"${origin.cost:.4f}",
                "Prompt hash": origin.prompts_hash,
            }
        )
    return rows


def parameter_sets(block: Block) -> dict[str, list[str]]:
    """Each distinct set of parameters that was sent, with the settings that used it."""
    found: dict[str, list[str]] = {}
    for setting, cell in block.cells.items():
        found.setdefault(json.dumps(cell.provenance.parameters, ensure_ascii=False, default=str), []).append(setting)
    return found


def flipped_examples(block: Block, setting: str) -> list[Row]:
    own, baseline = block.cells[setting], block.cells[CHAIN_OF_THOUGHT]
    gained, lost = block.flips(setting, block.answer_metric)

    def shown(cell: Cell, item: int, right: bool) -> str:
        scores = cell.scores[block.answer_metric]
        sample = next(at for at in range(item, len(scores), cell.n) if (scores[at] == 1) == right)
        return f"{'RIGHT' if right else 'WRONG'}: {_shortened(cell.replies[sample])}"

    return [
        {
            "Item": str(item),
            "Question": _shortened(own.questions[item]),
            "Gold": _shortened(own.answers[item]),
            "CoT": shown(baseline, item, not is_gained),
            "This setting": shown(own, item, is_gained),
        }
        for items, is_gained in ((lost, False), (gained, True))
        for item in items[:_EXAMPLES_EACH_WAY]
    ]


def _shortened(text: str) -> str:
    half = _EXAMPLE_CHARACTERS // 2
    return text.strip() if len(text) <= _EXAMPLE_CHARACTERS else f"{text[:half]} […] {text[-half:]}"
