"""Paths that do not depend on a study."""

from pathlib import Path


def starter_study() -> Path:
    """The bundled study: inside the package when installed from a wheel, else the checkout."""
    package = Path(__file__).parents[1]
    return package / "starter" if (package / "starter").is_dir() else package.parents[1]


def own_or_bundled(root: Path, relative: str) -> Path:
    """The study's own copy of a file, or the bundled one if it has none."""
    return root / relative if (root / relative).exists() else starter_study() / relative


def path_segment(name: str) -> str:
    """A model's or dataset's name as one segment that Windows accepts too."""
    return name.replace("/", "%2F").replace(":", "%3A")
