"""Lines for `datasets.toml` that keep a recorded dataset as 0.1.0 read it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import tomlkit

from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import read_text, write_file
from cot_ablation.datasets.cells import squeezed
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.options import OptionStyle
from cot_ablation.datasets.refusals import SilentLossError
from cot_ablation.datasets.tables import RowReader
from cot_ablation.study.layout import DATASETS, frozen_prompts_folder
from cot_ablation.study.shown import shown_questions
from cot_ablation.study.study import Study
from cot_ablation.upgrade.controls import models_without_controls
from cot_ablation.upgrade.items import asked_questions, recorded_datasets

_RELEASED_TASKS = ("arithmetic", "qa")


class _Line(NamedTuple):
    key: str
    value: object
    consequence: str
    """What the line makes wrong, if anything."""


def upgrade_datasets(study: Study, *, is_old: bool) -> Iterator[str]:
    """`is_old` says that other files show the study to be from 0.1.0."""
    lines: dict[str, list[_Line]] = {}
    for name in recorded_datasets(study):
        is_from_release = is_old or not frozen_prompts_folder(study.root, name).exists()
        if is_from_release and study.datasets[name].task in _RELEASED_TASKS:
            lines[name] = [*_for_its_file(study, name, has_pins=is_old), *_for_exemplars(study, name)]
            if models := models_without_controls(study, name):
                lines[name].append(_Line("without_controls", models, ""))
    if not any(lines.values()):
        return
    # The warnings come first, so that no interruption leaves a line in place unannounced.
    for name, added in lines.items():
        for key, value, consequence in added:
            now_has = f"Its table in datasets.toml now has `{key} = {tomlkit.item(value).as_string()}`"
            if consequence:
                remedy = "to put this right, remove that and run the study again"
                yield f"WARNING: {name}: {consequence}, as when it was recorded. {now_has}; {remedy}"
            else:
                yield f"{name} was recorded without the controls. {now_has}; to add them, remove that and record"
    _add(lines, study.root / DATASETS)


def _for_its_file(study: Study, name: str, *, has_pins: bool) -> Iterator[_Line]:
    dataset = study.datasets[name]
    # A file that cannot be read is reported by the triples that need it.
    with suppress(StudyError):
        while dataset.path:
            reader = RowReader(study.root / "fixtures" / dataset.path, dataset, OptionStyle())
            try:
                with_aliases = sum(bool(row.fields.get("aliases")) for row in reader)
            except SilentLossError as error:
                dataset = msgspec.structs.replace(dataset, **{error.key: error.value})
                yield _Line(error.key, error.value, error.loss)
                continue
            if not (with_aliases and has_pins and _scores_aliases(dataset)):
                return
            column = reader.columns_read["aliases"]
            dataset = msgspec.structs.replace(dataset, ignore=(*dataset.ignore, column))
            yield _Line("ignore", list(dataset.ignore), f"the answers in `{column}` are NOT ACCEPTED")


def _scores_aliases(dataset: Dataset) -> bool:
    return dataset.task == "qa" and dataset.columns.aliases is None


def _for_exemplars(study: Study, name: str) -> Iterator[_Line]:
    if study.datasets[name].keep_exemplar_items:
        return
    shown = set(map(squeezed, shown_questions(study.prompts[name], study.settings(name))))
    leaked = sorted(question for question in asked_questions(study, name) if squeezed(question) in shown)
    if leaked:
        consequence = f"the item {leaked[0][:80]!r} is scored although THE PROMPT SHOWS ITS ANSWER"
        yield _Line("keep_exemplar_items", True, consequence)


def _add(lines: dict[str, list[_Line]], path: Path) -> None:
    document = tomlkit.parse(read_text(path))
    for name, added in lines.items():
        for key, value, _ in added:
            document[name][key] = value
    write_file(path, tomlkit.dumps(document), durable=True)
