"""Storing generated prompts and items before they are first sent, and making them anew."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cot_ablation.core.errors import SkippedError, StudyError
from cot_ablation.core.files import back_up
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.study.frozen_prompt import read_frozen_prompt, write_frozen_prompt
from cot_ablation.study.items import write_frozen_items
from cot_ablation.study.layout import frozen_prompts_folder
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study


def check_not_orphaning(plan: Plan) -> None:
    """Replies to a prompt that is stored nowhere else must not be paid for again."""
    if plan.has_frozen_prompt or not CassetteFile.is_at(plan.cassette):
        return
    cassette = CassetteFile(plan.cassette)
    if cassette.prefixes and not _is_made_again(plan, cassette):
        raise StudyError(
            f"{plan.cassette}: holds replies to a prompt that is not in prompts/frozen. Restore that folder, or run "
            f"`cot-ablation upgrade` to recover the prompt from the cassette, or `cot-ablation regenerate "
            f"{plan.triple.dataset}` to see what a new one would cost to record."
        )


def _is_made_again(plan: Plan, cassette: CassetteFile) -> bool:
    """Whether today's generator gives the recorded prompts, for the items that they were recorded with."""
    recorded = {name: prefix.transcript("") for name, prefix in cassette.prefixes.items()}
    made = [asker.prefix.transcript("") for asker in plan.askers]
    if not plan.dealt:
        return made[0] in recorded.values()
    prompt_of = {request.text: made[plan.draw_of(sample)] for sample, request in enumerate(plan.requests())}
    asked = {text for _, text in cassette.interactions if text in prompt_of}
    asked_alike = {text for name, text in cassette.interactions if prompt_of.get(text) == recorded.get(name)}
    return not set(made).isdisjoint(recorded.values()) and asked <= asked_alike


def freeze(study: Study, triples: Iterable[Triple]) -> None:
    """Store what these triples send, where it is not stored yet."""
    pairs = {(triple.dataset, triple.setting) for triple in triples if study.is_live(triple)}
    # All models share these prompts, so those that were not selected are checked too.
    for triple in study.triples:
        if (triple.dataset, triple.setting) in pairs and study.is_live(triple):
            check_not_orphaning(study.plan(triple))
    for dataset in {dataset for dataset, _ in pairs}:
        _freeze_items(study, dataset)
    for dataset, setting in pairs:
        _freeze_prompts(study, dataset, setting)


def _freeze_items(study: Study, dataset: str) -> None:
    if items := study.items(dataset).to_freeze:
        write_frozen_items(study.frozen_items_path(dataset), items)


def _freeze_prompts(study: Study, dataset: str, setting: str) -> None:
    prompts = study.prompts[dataset]
    for number, draw in enumerate(prompts.draws(setting)):
        if draw.to_freeze:
            write_frozen_prompt(prompts.frozen_path(setting, number), draw.to_freeze)


def frozen_files(study: Study, dataset: str, settings: Iterable[str]) -> list[Path]:
    folder = frozen_prompts_folder(study.root, dataset)
    return sorted(path for setting in settings for path in folder.glob(f"{setting}.*.toml"))


def holds_edits(path: Path) -> bool:
    with suppress(StudyError):
        return read_frozen_prompt(path).is_edited
    return True


def replace_frozen(study: Study, dataset: str, settings: list[str], *, items: bool) -> None:
    """Store what a study that ignores these frozen files would send."""
    for path in frozen_files(study, dataset, settings):
        if holds_edits(path):
            back_up(path)
        path.unlink()
    for setting in settings:
        if setting in study.settings(dataset):
            with suppress(SkippedError):
                _freeze_prompts(study, dataset, setting)
    if items:
        _freeze_items(study, dataset)
