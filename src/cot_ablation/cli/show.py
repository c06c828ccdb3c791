"""`cot-ablation show`: the prompts as they are sent, and all that is wrong with them."""

import textwrap
from collections import Counter
from contextlib import suppress

from cot_ablation.ablation.profile import Profile
from cot_ablation.ablation.settings import SETTINGS
from cot_ablation.core.errors import NotFetchedError, SkippedError, StudyError
from cot_ablation.core.files import check_choices
from cot_ablation.models.config import Model
from cot_ablation.models.request import Asker
from cot_ablation.study.prompts import DatasetPrompts
from cot_ablation.study.study import Study

_PLACEHOLDER = "{question}"


def show(study: Study, dataset: str, setting: str | None, draw: int, model_name: str | None) -> None:
    """Shows whatever can be made, and only then raises, with every problem."""
    check_choices("dataset", [dataset], study.datasets, "show")
    settings = [setting] if setting else study.settings(dataset)
    check_choices("setting", settings, dict.fromkeys([*SETTINGS, *study.settings(dataset)]), "show")
    check_choices("model", filter(None, [model_name]), study.live_models, "show")
    model = study.models[model_name] if model_name else Model(api="completions")
    problems, question = [], _PLACEHOLDER
    with suppress(StudyError):  # Named below, after the prompts.
        question = study.items(dataset).problems[0].question
    for name in settings:
        try:
            _show_prompt(study.prompts[dataset], name, draw, model, question)
        except NotFetchedError:
            raise
        except SkippedError as reason:
            print(f"===== {name}")
            _remark(f"skipped: {reason}")
        except StudyError as error:
            problems.append(str(error))
    try:
        _show_first_item(study, dataset)
    except StudyError as error:
        problems.append(str(error))
    if problems:
        raise StudyError("\n".join(dict.fromkeys(problems)))


def _show_prompt(prompts: DatasetPrompts, setting: str, number: int, model: Model, question: str) -> None:
    number = number if prompts.has_draws(setting) else 0
    draw = prompts.draw(setting, number)
    # The labels around a question depend on those that it has itself.
    request = Asker(model, draw.prompt).request(question)
    before, _, after = request.text.rpartition(question)
    print(f"===== {setting}\n{request.prefix.transcript(before + _PLACEHOLDER + after)}\n")
    for note in draw.notes:
        _remark(note)
    if prompts.written(setting):
        _remark("a written prompt, which is not checked")
    elif draw.to_freeze is None:
        _remark(f"frozen in {prompts.frozen_path(setting, number)}")
    elif draw.generated and (profiles := draw.generated.profiles()):
        _remark(f"what the checks establish: {_established(profiles)}")


def _established(profiles: list[Profile]) -> str:
    parts = []
    for aspect in profiles[0].describe():
        counts = Counter(profile.describe()[aspect] for profile in profiles)
        states = [state if len(counts) == 1 else f"{state} in {count}" for state, count in counts.most_common()]
        parts.append(f"{aspect} {', '.join(states)}")
    return "; ".join(parts)


def _show_first_item(study: Study, dataset: str) -> None:
    items = study.items(dataset)
    first = items.problems[0]
    print(f"===== the first of {len(items.problems):,} items, which takes the question's place\n{first.question}\n")
    for remark in (f"gold: {' | '.join(first.answers)}", *items.notes):
        _remark(remark)


def _remark(text: str) -> None:
    print(textwrap.fill(f"----- {text}", 100, break_long_words=False, break_on_hyphens=False), end="\n\n")
