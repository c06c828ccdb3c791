"""Where things are in a study."""

from collections.abc import Iterable
from pathlib import Path

from cot_ablation.core.errors import StudyError
from cot_ablation.core.paths import path_segment
from cot_ablation.core.results import Triple

MODELS = Path("fixtures/models.toml")
DATASETS = Path("fixtures/datasets.toml")
PINS = Path("reporting/pins.json")
FROZEN_PROMPTS = Path("prompts/frozen")
FROZEN_ITEMS = Path("fixtures/frozen")
WORK = Path("cassettes/.work")


def find_study(starts: Iterable[Path]) -> Path:
    """The nearest folder, at or above one of `starts`, that holds a study."""
    for start in starts:
        for folder in (start, *start.parents):
            if (folder / MODELS).is_file() or (folder / DATASETS).is_file():
                return folder
    raise StudyError(f"no study here: found no {MODELS.as_posix()}. Make one with `cot-ablation init DIR`.")


def cassette_path(folder: Path, triple: Triple) -> Path:
    return folder / path_segment(triple.model) / path_segment(triple.dataset) / f"{path_segment(triple.setting)}.json"


def frozen_prompts_folder(root: Path, dataset: str) -> Path:
    return root / FROZEN_PROMPTS / path_segment(dataset)


def frozen_items_folder(root: Path, dataset: str) -> Path:
    return root / FROZEN_ITEMS / path_segment(dataset)
