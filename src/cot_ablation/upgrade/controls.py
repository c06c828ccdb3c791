"""Keeping a study of 0.1.0 whole: it has no `reordered`, and its `zero_shot` asked for nothing."""

from collections.abc import Iterator

from cot_ablation.ablation.settings import REORDERED, STANDARD, TABLE_2, ZERO_SHOT
from cot_ablation.ablation.sources import read_written_prompt
from cot_ablation.core.prompt import Prompt
from cot_ablation.core.results import Triple
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.models.request import Asker
from cot_ablation.study.frozen_prompt import FrozenPrompt, write_frozen_prompt
from cot_ablation.study.study import Study


def models_without_controls(study: Study, dataset: str) -> list[str]:
    """Those that were recorded under the default settings, which have since gained the controls."""
    config = study.datasets[dataset]
    if config.settings is not None or config.without_controls:
        return []
    with_controls = _recorded_models(study, dataset, (REORDERED,))
    return [name for name in _recorded_models(study, dataset, TABLE_2) if name not in with_controls]


def freeze_written_zero_shot(study: Study, dataset: str) -> Iterator[str]:
    """With a folder of written prompts, 0.1.0 sent what stands around the exemplars of `standard`."""
    prompts = study.prompts[dataset]
    path = prompts.frozen_path(ZERO_SHOT, 0)
    models, standard = _recorded_models(study, dataset, (ZERO_SHOT,)), prompts.file / f"{STANDARD}.txt"
    if path.exists() or not models or prompts.written(ZERO_SHOT) or not standard.exists():
        return
    sent = read_written_prompt(standard).without_demonstrations()
    if any(_was_sent(study, Triple(ZERO_SHOT, dataset, model), sent) for model in models):
        write_frozen_prompt(path, FrozenPrompt.of(sent, prompts.source(ZERO_SHOT)))
        yield f"froze the {ZERO_SHOT} of {dataset}, as it was sent"


def _was_sent(study: Study, triple: Triple, prompt: Prompt) -> bool:
    transcript = Asker(study.models[triple.model], prompt).prefix.transcript("")
    return any(prefix.transcript("") == transcript for prefix in CassetteFile(study.cassette(triple)).prefixes.values())


def _recorded_models(study: Study, dataset: str, settings: tuple[str, ...]) -> list[str]:
    return [
        name
        for name in study.live_models
        if any(CassetteFile.is_at(study.cassette(Triple(setting, dataset, name))) for setting in settings)
    ]
