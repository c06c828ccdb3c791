"""Keeping a study of 0.1.0 whole: it has no `reordered`, and its `zero_shot` asked for nothing."""

from collections.abc import Iterator
from dataclasses import replace

from cot_ablation.ablation.settings import STANDARD, TABLE_2, ZERO_SHOT
from cot_ablation.ablation.sources import read_written_prompt
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.study.frozen_prompt import FrozenPrompt, write_frozen_prompt
from cot_ablation.study.study import Study


def models_without_controls(study: Study, dataset: str) -> list[str]:
    """Those that were recorded under the default settings, which have since gained the controls."""
    config = study.datasets[dataset]
    if config.settings is not None or config.without_controls:
        return []
    return _recorded_models(study, dataset, TABLE_2)


def freeze_written_zero_shot(study: Study, dataset: str) -> Iterator[str]:
    """With a folder of written prompts, 0.1.0 sent what stands around the exemplars of `standard`."""
    prompts = study.prompts[dataset]
    path = prompts.frozen_path(ZERO_SHOT, 0)
    if path.exists() or not _recorded_models(study, dataset, (ZERO_SHOT,)) or prompts.written(ZERO_SHOT):
        return
    if prompts.file.is_dir():
        sent = replace(read_written_prompt(prompts.file / f"{STANDARD}.txt"), demonstrations=(), verbatim=None)
        write_frozen_prompt(path, FrozenPrompt.of(sent, prompts.source(ZERO_SHOT)))
        yield f"froze the {ZERO_SHOT} of {dataset}, as it was sent"


def _recorded_models(study: Study, dataset: str, settings: tuple[str, ...]) -> list[str]:
    live = [name for name, model in study.models.items() if not model.release]
    return [
        name
        for name in live
        if any(CassetteFile.is_at(study.cassette(Triple(setting, dataset, name))) for setting in settings)
    ]
