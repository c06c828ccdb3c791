"""The tables beside the advice, and the advice as the terminal gives it."""

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, STANDARD, ZERO_SHOT
from cot_ablation.analysis.advice import Advice
from cot_ablation.analysis.conclusions import Assessment
from cot_ablation.analysis.effects import Effect
from cot_ablation.analysis.experiment import Experiment
from cot_ablation.analysis.spend import spend_per_item
from cot_ablation.analysis.wording import points, score, span
from cot_ablation.core.results import Cell
from cot_ablation.report.formats import Markdown, Row, metric_label, pruned
from cot_ablation.report.page_names import page_link

_PROMPTS = {CHAIN_OF_THOUGHT: "CoT", STANDARD: "No rationales", ZERO_SHOT: "No exemplars, told to reason"}


def effect_cell(effect: Effect) -> Markdown:
    """A withheld difference is no finding, so its figures are left to the details."""
    if effect.withheld:
        return Markdown(effect.kind)
    return Markdown(f"{effect.kind}: {points(effect.difference.value)} {span(effect.difference)}")


def action_rows(assessments: list[Assessment]) -> list[Row]:
    return [_action_row(each.experiment, each.advice) for each in assessments if each.advice]


def _action_row(experiment: Experiment, advice: Advice) -> Row:
    cell = experiment.cells[CHAIN_OF_THOUGHT]
    return {
        "Model": experiment.model,
        "Dataset": experiment.dataset,
        "What to do": advice.action,
        "Score": score(cell.metrics[experiment.answer_metric]),
        **_spend(cell),
        "Grounds": Markdown(f"[Details]({page_link(experiment, 'details')})"),
    }


def spend_rows(assessment: Assessment) -> list[Row]:
    experiment, rows = assessment.experiment, []
    any_stopped = any(cell.stopped_early for cell in experiment.cells.values())
    for setting, name in _PROMPTS.items():
        if experiment.has(setting, experiment.answer_metric):
            cell, effect = experiment.cells[setting], assessment.answer_effects.get(setting)
            rows.append(
                {
                    "Prompt": name,
                    metric_label(experiment.answer_metric): score(cell.metrics[experiment.answer_metric]),
                    "Items": str(cell.asked) if any_stopped else "",
                    "Effect [95% interval]": effect_cell(effect) if effect else "",
                    **_spend(cell),
                }
            )
    return pruned(rows)


def _spend(cell: Cell) -> Row:
    spend = spend_per_item(cell)
    return {
        "Tokens per item, in + out": f"{spend.prompt_tokens:,.0f} + {spend.reply_tokens:,.0f}" if spend else "",
        "Cost per 1,000 items": f"${1000 * spend.dollars:,.3f}" if spend and spend.dollars is not None else "",
    }


def advice_lines(assessment: Assessment) -> list[str]:
    experiment, advice = assessment.experiment, assessment.advice
    name = f"{experiment.model} on {experiment.dataset}"
    withheld = [f"withheld: {reason}" for reason in assessment.faults]
    if advice is None:
        return [f"{name}: {line}" for line in withheld]
    return [f"{name}: {advice.action}", *(f"  {line}" for line in (advice.digest, *withheld))]
