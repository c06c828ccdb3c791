"""Where things are in a study."""

from collections.abc import Iterable
from pathlib import Path

from cot_ablation.errors import StudyError
from cot_ablation.results import Triple

MODELS = Path("fixtures/models.toml")
DATASETS = Path("fixtures/datasets.toml")


def find_study(starts: Iterable[Path]) -> Path:
    """The nearest folder, at or above one of `starts`, that holds a study."""
    for start in starts:
        for folder in (start, *start.parents):
            if (folder / MODELS).is_file() or (folder / DATASETS).is_file():
                return folder
    raise StudyError(f"no study here: found no {MODELS.as_posix()}. Make one with `cot-ablation init DIR`.")


def starter_study() -> Path:
    """The bundled study: inside the package when installed from a wheel, else the checkout."""
    package = Path(__file__).parent
    return package / "starter" if (package / "starter").is_dir() else package.parents[1]


def path_segment(name: str) -> str:
    """A model's or dataset's name as one segment that Windows accepts too."""
    return name.replace("/", "%2F").replace(":", "%3A")


def cassette_path(folder: Path, triple: Triple) -> Path:
    return folder / path_segment(triple.model) / path_segment(triple.dataset) / f"{path_segment(triple.setting)}.json"
