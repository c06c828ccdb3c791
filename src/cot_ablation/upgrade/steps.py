"""Telling whether a study needs upgrading, and the order of the steps."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cot_ablation.ablation.settings import CONTROLS
from cot_ablation.core.errors import NotFetchedError, OutdatedStudyError, StudyError
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.running.freeze import freeze
from cot_ablation.study.layout import PINS
from cot_ablation.study.study import Study
from cot_ablation.upgrade.datasets import upgrade_datasets
from cot_ablation.upgrade.items import freeze_released_items, unfrozen_datasets, was_drawn_by_release
from cot_ablation.upgrade.pins import has_old_pins, upgrade_pins
from cot_ablation.upgrade.prompts import Recovery, noted_hashes
from cot_ablation.upgrade.study_files import outdated_files, upgrade_files


def check_up_to_date(study: Study) -> None:
    if old_files := _old_files(study.root):
        raise OutdatedStudyError(old_files[0])
    for name in unfrozen_datasets(study):
        with suppress(NotFetchedError):
            if was_drawn_by_release(study, name):
                raise OutdatedStudyError(f"the recording of `{name}`")


def upgrade(root: Path) -> Iterator[str]:
    """Yields a line for each change. The files that mark a study as old go last, so that an interruption shows."""
    is_old = bool(_old_files(root))
    yield from upgrade_datasets(Study(root), is_old=is_old)
    study = Study(root)
    for name in unfrozen_datasets(study):
        if is_old or was_drawn_by_release(study, name):
            yield f"froze the items of {name} in {freeze_released_items(study, name).relative_to(root).as_posix()}"
    if not is_old:
        yield from _freeze_what_is_made_again(Study(root))
    noted = noted_hashes(study)
    for name in study.datasets:
        yield from Recovery(study, name, noted).run()
    yield from upgrade_pins(Study(root))
    yield from upgrade_files(root)


def _freeze_what_is_made_again(study: Study) -> Iterator[str]:
    """In a study of this release that lost its frozen prompts, the generator knows more than a cassette tells."""
    recorded = (triple for triple in study.triples if CassetteFile.is_at(study.cassette(triple)))
    own = [triple for triple in recorded if study.is_live(triple)]
    for (dataset, setting), triple in {(each.dataset, each.setting): each for each in own}.items():
        prompts = study.prompts[dataset]
        with suppress(StudyError):  # Its cassettes hold another prompt, which is recovered from them next.
            is_made = setting in CONTROLS or prompts.has_draws(setting)
            if is_made and prompts.draw(setting, 0).to_freeze:
                freeze(study, [triple])
                yield f"froze {setting} of {dataset}, which comes out as it was recorded"


def _old_files(root: Path) -> list[Path]:
    pins = root / PINS
    return outdated_files(root) + ([pins] if has_old_pins(pins) else [])
