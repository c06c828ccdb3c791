"""`cot-ablation show`: the prompts as they are sent."""

import textwrap

from cot_ablation.ablation.settings import SETTINGS
from cot_ablation.core.files import check_choices
from cot_ablation.models.config import Model
from cot_ablation.models.request import Asker
from cot_ablation.study.study import Study


def show(study: Study, dataset: str, setting: str | None, draw: int, model_name: str | None) -> None:
    check_choices("dataset", [dataset], study.datasets, "show")
    settings = [setting] if setting else study.settings(dataset)
    check_choices("setting", settings, dict.fromkeys([*SETTINGS, *study.settings(dataset)]), "show")
    live = {name: model for name, model in study.models.items() if not model.release}
    check_choices("model", filter(None, [model_name]), live, "show")
    model = live[model_name] if model_name else Model(api="completions")
    prompts = study.prompts[dataset]
    for name in settings:
        found = prompts.draw(name, draw if prompts.is_ablation(name) else 0)
        request = Asker(model, found.prompt).request("{question}")
        print(f"===== {name}\n{request.prefix.transcript(request.text)}\n")
        remarks = list(found.notes)
        if prompts.written(name):
            remarks.append("a written prompt, which is not checked")
        elif found.to_freeze is None:
            remarks.append(f"frozen in {prompts.frozen_path(name, draw if prompts.is_ablation(name) else 0)}")
        elif profile := SETTINGS[name].profile:
            states = "; ".join(f"{aspect} {state}" for aspect, state in profile.describe().items())
            remarks.append(f"checked on every exemplar: {states}")
        for remark in remarks:
            print(textwrap.fill(f"----- {remark}", 100), end="\n\n")
    _show_first_item(study, dataset)


def _show_first_item(study: Study, dataset: str) -> None:
    items = study.items(dataset)
    first = items.problems[0]
    print(f"===== the first of {len(items.problems):,} items, which takes the question's place\n{first.question}\n")
    for remark in (f"gold: {' | '.join(first.answers)}", *items.notes):
        print(textwrap.fill(f"----- {remark}", 100), end="\n\n")
