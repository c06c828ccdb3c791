"""`cot-ablation regenerate`: making a dataset's frozen prompts, and optionally its items, anew."""

from cot_ablation.ablation.settings import SETTINGS
from cot_ablation.core.errors import SkippedError
from cot_ablation.core.files import check_choices
from cot_ablation.running.forecast import describe_cost
from cot_ablation.running.freeze import frozen_files, holds_edits, replace_frozen
from cot_ablation.study.study import Study


def regenerate(study: Study, dataset: str, settings: list[str], *, items: bool, confirmed: bool) -> None:
    check_choices("dataset", [dataset], study.datasets, "regenerate")
    check_choices("setting", settings, SETTINGS, "regenerate")
    prompts = study.prompts[dataset]
    in_use = study.settings(dataset)
    chosen = [name for name in settings or SETTINGS if not prompts.written(name)]
    prompts.unfrozen.update(chosen)
    if items:
        study.unfrozen_items.add(dataset)
    affected = in_use if items else chosen
    plans = []
    for triple in study.triples:
        if triple.dataset == dataset and triple.setting in affected and study.is_live(triple):
            try:
                plans.append(study.plan(triple))
            except SkippedError as reason:
                print(f"{triple.id} would be skipped: {reason}")
    print(f"Recording {dataset} would then take:\n{describe_cost(study, plans)}\n")
    for path in filter(holds_edits, frozen_files(study, dataset, chosen)):
        print(f"{path} was edited; it is kept as a .bak file.")
    if not confirmed:
        print("Nothing was changed. To go ahead, run the same command with --yes.")
        return
    replace_frozen(study, dataset, chosen, items=items)
    print("Generated anew. The old replies stay until `cot-ablation prune`. Now run: pytest evals --cot-record")
