"""Finding the recorded replies, pins and frozen files that no triple asks for."""

import shutil
from collections.abc import Callable

from cot_ablation.analysis.pin_file import PinFile
from cot_ablation.core.errors import StudyError
from cot_ablation.core.paths import path_segment
from cot_ablation.models.cassette import CassetteFile
from cot_ablation.running.freeze import check_not_orphaning
from cot_ablation.running.locks import locked
from cot_ablation.study.layout import FROZEN_ITEMS, FROZEN_PROMPTS, PINS
from cot_ablation.study.plan import Plan
from cot_ablation.study.study import Study


def prune(study: Study, *, delete: bool, say: Callable[[str], None]) -> int:
    """Count them, and optionally drop them."""
    owners = {study.cassette(triple): triple for triple in study.triples}
    total = 0
    for path in sorted((study.root / "cassettes").glob("[!.]*/*/*.json")):
        with locked(study.root, [path], say):
            try:
                wanted = _wanted(study.plan(owners[path])) if path in owners else set()
                cassette = CassetteFile(path)
            except StudyError as error:
                say(f"left alone: {path} ({error})")
                continue
            unused = cassette.interactions.keys() - wanted
            if unused:
                total += len(unused)
                say(f"{path}: {len(unused)} of {len(cassette.interactions)} replies unused")
            if unused and delete:
                cassette.drop(unused)
    return total


def prune_pins(study: Study, *, delete: bool) -> int:
    """Count the cells that are pinned but no longer in the study, and optionally drop their pins."""
    pins = PinFile(study.root / PINS)
    gone = {triple for triple, _ in pins.pinned()}.difference(study.triples)
    if gone and delete:
        pins.drop(gone)
    return len(gone)


def prune_frozen(study: Study, *, delete: bool, say: Callable[[str], None]) -> int:
    """Count the folders of frozen files whose dataset is gone, and optionally drop them."""
    in_use = set(map(path_segment, study.datasets))
    folders = (folder for kind in (FROZEN_PROMPTS, FROZEN_ITEMS) for folder in (study.root / kind).glob("[!.]*"))
    gone = sorted(folder for folder in folders if folder.is_dir() and folder.name not in in_use)
    for folder in gone:
        say(f"{folder}: the study has no such dataset")
        if delete:
            shutil.rmtree(folder)
    return len(gone)


def _wanted(plan: Plan) -> set[tuple[str, str]]:
    check_not_orphaning(plan)
    return {request.key for request in plan.requests()}
