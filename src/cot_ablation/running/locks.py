"""Keeping two runs from writing one cassette."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock

from cot_ablation.core.files import fingerprint
from cot_ablation.study.layout import WORK


@contextmanager
def locked(root: Path, paths: Iterable[Path], say: Callable[[str], None]) -> Iterator[None]:
    """Taken in one order by everyone, so that two runs cannot wait for each other."""
    with ExitStack() as held:
        for name in sorted(path.relative_to(root).as_posix() for path in paths):
            lock = FileLock(root / WORK / "locks" / f"{fingerprint(name)}.lock")
            try:
                held.enter_context(lock.acquire(blocking=False))
            except TimeoutError:
                say(f"waiting for another run that is recording {name}")
                held.enter_context(lock)
        yield
