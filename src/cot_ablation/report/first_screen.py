"""The tables beside the advice, and the advice as the terminal gives it."""

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, STANDARD, ZERO_SHOT
from cot_ablation.analysis.conclusions import Assessment
from cot_ablation.analysis.effects import Effect
from cot_ablation.analysis.spend import spend_per_item
from cot_ablation.analysis.wording import points, score, span
from cot_ablation.report.formats import Markdown, Row, metric_label, pruned

_PROMPTS = {CHAIN_OF_THOUGHT: "CoT", STANDARD: "No rationales", ZERO_SHOT: "No exemplars, told to reason"}


def effect_cell(effect: Effect) -> Markdown:
    """A withheld difference is no finding, so its figures are left to the details."""
    if effect.withheld:
        return Markdown(effect.kind)
    return Markdown(f"{effect.kind}: {points(effect.difference.value)} {span(effect.difference)}")


def action_rows(assessments: list[Assessment]) -> list[Row]:
    return [
        {"Model": each.experiment.model, "Dataset": each.experiment.dataset, "What to do": each.advice.action}
        for each in assessments
        if each.advice
    ]


def spend_rows(assessment: Assessment) -> list[Row]:
    experiment, rows = assessment.experiment, []
    any_stopped = any(cell.stopped_early for cell in experiment.cells.values())
    for setting, name in _PROMPTS.items():
        if experiment.has(setting, experiment.answer_metric):
            cell, effect = experiment.cells[setting], assessment.answer_effects.get(setting)
            spend = spend_per_item(cell)
            tokens = f"{spend.prompt_tokens:,.0f} + {spend.reply_tokens:,.0f}" if spend else ""
            cost = f"${1000 * spend.dollars:,.3f}" if spend and spend.dollars is not None else ""
            rows.append(
                {
                    "Prompt": name,
                    metric_label(experiment.answer_metric): score(cell.metrics[experiment.answer_metric]),
                    "Items": str(cell.asked) if any_stopped else "",
                    "Effect [95% interval]": effect_cell(effect) if effect else "",
                    "Tokens per item, in + out": tokens,
                    "Cost per 1,000 items": cost,
                }
            )
    return pruned(rows)


def advice_lines(assessment: Assessment) -> list[str]:
    experiment, advice = assessment.experiment, assessment.advice
    name = f"{experiment.model} on {experiment.dataset}"
    withheld = [f"withheld: {reason}" for reason in assessment.faults]
    if advice is None:
        return [f"{name}: {line}" for line in withheld]
    return [f"{name}: {advice.action}", *(f"  {line}" for line in (advice.digest, *withheld))]
