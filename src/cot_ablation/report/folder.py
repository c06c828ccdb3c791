"""Which files in the report's folder are ours to replace or delete."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from cot_ablation.core.errors import StudyError
from cot_ablation.core.files import write_file
from cot_ablation.core.paths import path_segment

MANIFEST = ".cot-ablation-files"
_FIRST_RELEASE_FILES = ("report.md", "results.json", "samples.jsonl", "tables/table2.tex")
_FIRST_RELEASE_TABLES = ("table2", "findings", "comparisons", "depth", "flips", "rationales", "health")
_FIRST_RELEASE_FIGURES = ("differences.svg", "depth.svg", "models.svg")


class _Cell(msgspec.Struct):
    model: str
    dataset: str


class _Results(msgspec.Struct):
    """Enough of a `results.json` to know it for one of ours."""

    version: int
    cells: list[_Cell]
    comparisons: msgspec.Raw
    findings: msgspec.Raw
    missing: msgspec.Raw


@contextmanager
def claiming(folder: Path, names: Iterable[str]) -> Iterator[None]:
    """Refuses before anything is written if a name is taken. Afterwards, what is left of the last report goes."""
    wanted, earlier = set(names), _written_before(folder)
    if taken := sorted(name for name in wanted - earlier if (folder / name).exists()):
        raise StudyError(
            f"{folder} holds {', '.join(taken)}, which cot-ablation did not write. Nothing there was changed: "
            "give --cot-report another folder. Every reply is kept, so that costs no request."
        )
    _list(folder, wanted | earlier)  # First, so that a run that dies here leaves no file unlisted.
    yield
    for name in earlier - wanted:
        (folder / name).unlink(missing_ok=True)
    _list(folder, wanted)


def _list(folder: Path, names: set[str]) -> None:
    write_file(folder / MANIFEST, "".join(f"{name}\n" for name in sorted(names)))


def _written_before(folder: Path) -> set[str]:
    if not (folder / MANIFEST).is_file():
        return _written_by_first_release(folder)
    listed = (folder / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
    return {name for name in listed if folder.resolve() in (folder / name).resolve().parents}


def _written_by_first_release(folder: Path) -> set[str]:
    """It kept no list, but its results and its report name what it wrote."""
    try:
        results = msgspec.json.decode((folder / "results.json").read_bytes(), type=_Results)
    except (OSError, ValueError):
        return set()
    names = {*_FIRST_RELEASE_FILES, *(f"tables/{table}.csv" for table in _FIRST_RELEASE_TABLES)}
    for cell in results.cells:
        page = f"pages/{path_segment(cell.model)},{path_segment(cell.dataset)}"
        names |= {f"{page}.prompts.md", f"{page}.flips.md"}
    with suppress(OSError):
        report = (folder / "report.md").read_bytes()
        names.update(figure for figure in _FIRST_RELEASE_FIGURES if f"({figure})".encode() in report)
    return names
