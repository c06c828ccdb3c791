"""Keeping two runs from writing one cassette, with one open file however many cassettes there are."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from cot_ablation.core.files import write_file
from cot_ablation.study.layout import WORK


@contextmanager
def locked(root: Path, paths: Iterable[Path], say: Callable[[str], None]) -> Iterator[None]:
    """A run lists its cassettes in a claim, which counts for as long as the run holds the lock beside it."""
    folder = root / WORK / "locks"
    names = {path.relative_to(root).as_posix() for path in paths}
    claim = folder / f"{uuid.uuid4().hex}.claim"
    try:
        with _lock_of(claim):
            while rival := _try_to_claim(claim, names):
                other_claim, name = rival
                say(f"waiting for another run that is recording {name}")
                with _lock_of(other_claim):
                    pass
            yield
    finally:
        _remove(claim)


def _try_to_claim(claim: Path, names: set[str]) -> tuple[Path, str] | None:
    """All the names or none, so that two runs cannot wait for each other. Gives the claim in the way."""
    with FileLock(claim.with_name("claims.lock")):
        for other in sorted(claim.parent.glob("*.claim")):
            if not _is_held(other):
                _remove(other)
                continue
            with suppress(FileNotFoundError):  # Its run has just ended.
                if shared := names.intersection(other.read_text(encoding="utf-8").split("\n")):
                    return other, min(shared)
        write_file(claim, "\n".join(names))
    return None


def _lock_of(claim: Path) -> FileLock:
    return FileLock(claim.with_suffix(".lock"))


def _is_held(claim: Path) -> bool:
    try:
        with _lock_of(claim).acquire(blocking=False):
            return False
    except TimeoutError:
        return True


def _remove(claim: Path) -> None:
    for path in (claim, claim.with_suffix(".lock")):
        with suppress(OSError):  # Windows refuses while a waiting run has it open.
            path.unlink()
