"""Writing a new study, by copying the bundled one."""

import json
import os
import shutil
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from cot_ablation.core.paths import starter_study

_FOLDERS = ("evals", "prompts", "fixtures", "cassettes", "reporting")
# A checkout that serves as the starter also holds fetched and generated files. The templates stay in the package.
_NOT_BUNDLED = shutil.ignore_patterns(".*", "__pycache__", "paper", "out", "templates", "text-davinci-*", "*.journal")
_PROJECT_FILES = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py", "tests")
_EXTRAS = Path(__file__).with_name("scaffolding")


def write_study(target: Path) -> Iterator[str]:
    """Yields a note for each file that exists already and is kept."""
    starter = starter_study()
    files = {path.relative_to(starter): path.read_bytes() for name in _FOLDERS for path in _bundled(starter / name)}
    files[Path(".github/workflows/evals.yml")] = (
        (_EXTRAS / "workflow.yml").read_bytes().replace(b"REQUIREMENT", _requirement().encode())
    )
    in_a_project = any((folder / name).exists() for folder in target.absolute().parents for name in _PROJECT_FILES)
    # pytest refuses `pytest_plugins` anywhere but at the top of a project.
    conftest = _EXTRAS / "nested_conftest.txt" if in_a_project else starter / "conftest.py"
    if _is_free(target / "conftest.py"):
        files[Path("conftest.py")] = conftest.read_bytes()
    elif _is_free(target / "evals/conftest.py"):
        files[Path("evals/conftest.py")] = (_EXTRAS / "nested_conftest.txt").read_bytes()
    else:
        yield 'add this line to your conftest.py: pytest_plugins = ["cot_ablation.plugin"]'
    # Our settings would change how a project's own tests run.
    if not any((target / name).exists() for name in _PROJECT_FILES):
        files[Path("pytest.ini")] = (_EXTRAS / "pytest.txt").read_bytes()
    files |= _ignore_files(target)
    for relative, content in files.items():
        (target / relative).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (target / relative).open("xb") as file:
                file.write(content)
        except FileExistsError:
            yield f"kept the existing {relative.as_posix()}"


def _is_free(conftest: Path) -> bool:
    return not conftest.exists() or b"cot_ablation" in conftest.read_bytes()


def _bundled(folder: Path) -> Iterator[Path]:
    names = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []
    ignored = _NOT_BUNDLED(os.fspath(folder), names)
    for path in (folder / name for name in names if name not in ignored):
        yield from _bundled(path) if path.is_dir() else [path]


def _ignore_files(target: Path) -> dict[Path, bytes]:
    """Beside a project's own `.gitignore`, each folder gets one, so that the release stays out of git."""
    rules = (_EXTRAS / "gitignore.txt").read_text(encoding="utf-8")
    own = target / ".gitignore"
    if not own.exists() or b"/fixtures/paper/" in own.read_bytes():
        return {Path(".gitignore"): rules.encode()}
    files: dict[Path, bytes] = {}
    for rule in rules.splitlines():
        if rule.startswith("/"):
            _, folder, rest = rule.split("/", 2)
            path = Path(folder, ".gitignore")
            files[path] = files.get(path, b"") + f"/{rest}\n".encode()
    return files


def _requirement() -> str:
    """What CI must install: the git commit that this copy came from, where pip noted one."""
    origin = json.loads(distribution("cot-ablation").read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if "vcs_info" in origin and url.scheme == "https":
        return f"git+https://{url.netloc.rpartition('@')[2]}{url.path}@{origin['vcs_info']['commit_id']}"
    return "${{ vars.COT_ABLATION_URL }}"
