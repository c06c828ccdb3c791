"""The questions that a dataset's prompts show as exemplars."""

from collections.abc import Iterable
from contextlib import suppress

from cot_ablation.ablation.settings import CHAIN_OF_THOUGHT, CONTROLS, ZERO_SHOT
from cot_ablation.core.errors import StudyError
from cot_ablation.core.problem import Problem
from cot_ablation.datasets.lead_in import shared_lead_in
from cot_ablation.datasets.options import OptionStyle, style_of
from cot_ablation.study.frozen_prompt import read_frozen_prompt
from cot_ablation.study.prompts import DatasetPrompts

_MOST_QUOTED = 100


def shown_questions(prompts: DatasetPrompts, settings: Iterable[str]) -> list[str]:
    """Of all these settings together, so that every setting has the same items."""
    return [question for setting in settings for question in _questions(prompts, setting)]


def missing_lead_in(prompts: DatasetPrompts, problems: list[Problem]) -> tuple[str, ...]:
    """A note, if the items as they are sent lack what opens every exemplar."""
    lead_in = shared_lead_in(_questions(prompts, CHAIN_OF_THOUGHT)) if prompts.config.prompts else ""
    if not lead_in:
        return ()
    with suppress(StudyError):  # The triples that send the prompt report its faults.
        chain = prompts.draw(CHAIN_OF_THOUGHT, 0).prompt
        if not any(lead_in in chain.ask(problem.question) for problem in problems):
            return (
                f"Every exemplar's question opens with {lead_in[:_MOST_QUOTED]!r}, and no item does. "
                "If the items need it, add it with `template` in datasets.toml.",
            )
    return ()


def option_style(prompts: DatasetPrompts) -> OptionStyle:
    """That of the user's own exemplars. Bundled ones may be reworded by a release, and the items must not be."""
    if prompts.config.task != "choice" or not prompts.config.prompts:
        return OptionStyle()
    return style_of(_questions(prompts, CHAIN_OF_THOUGHT))


def _questions(prompts: DatasetPrompts, setting: str) -> list[str]:
    # A prompt that cannot be read is reported by the triples that send it.
    with suppress(StudyError):
        if setting in CONTROLS and not prompts.written(setting):
            return [] if setting == ZERO_SHOT else _questions(prompts, CHAIN_OF_THOUGHT)
        if prompts.written(setting):
            return [shown.question for shown in prompts.draw(setting, 0).prompt.demonstrations]
        frozen = prompts.frozen_path(setting, 0)
        if setting not in prompts.unfrozen and frozen.exists():
            return [shown.question for shown in read_frozen_prompt(frozen).prompt.demonstrations]
        return [exemplar.question for exemplar in prompts.exemplars.exemplars]
    return []
