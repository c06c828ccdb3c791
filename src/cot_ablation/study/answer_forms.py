"""The form in which a dataset's own exemplars give their answers."""

from functools import lru_cache

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT
from cot_ablation.scoring.answer_form import AnswerForm, answer_form
from cot_ablation.study.prompts import DatasetPrompts


@lru_cache(maxsize=64)
def answer_form_of(prompts: DatasetPrompts) -> AnswerForm:
    """From the chain-of-thought prompt alone, so that every setting is read by the same rules."""
    return answer_form(prompts.config.answer_pattern, _rationales(prompts))


def _rationales(prompts: DatasetPrompts) -> list[str]:
    """As they were sent, where that is stored."""
    written = prompts.written(CHAIN_OF_THOUGHT)
    if (written or prompts.frozen_path(CHAIN_OF_THOUGHT, 0)).exists():
        return [shown.answer for shown in prompts.draw(CHAIN_OF_THOUGHT, 0).prompt.demonstrations]
    if written or not prompts.config.prompts:  # A folder that lacks this prompt, or our own exemplars
        return []
    return [exemplar.rationale for exemplar in prompts.exemplars.exemplars]
