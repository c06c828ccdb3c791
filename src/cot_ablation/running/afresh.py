"""Where `--cot-afresh` records, until all of its cassettes are whole."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from cot_ablation.core.files import back_up, write_file
from cot_ablation.models.cassette import CassetteFile, journal_of
from cot_ablation.study.layout import WORK, cassette_path
from cot_ablation.study.plan import Plan

STAGING = WORK / "afresh"


def staged_path(root: Path, plan: Plan) -> Path:
    return cassette_path(root / STAGING, plan.triple)


def can_resume(root: Path, plan: Plan) -> bool:
    """Only while the cassette to be replaced is the one that was there at the start."""
    marker = _marker(staged_path(root, plan))
    return marker.exists() and marker.read_bytes() == _state_of(plan.cassette)


def begin(root: Path, plans: list[Plan], say: Callable[[str], None]) -> None:
    outdated = 0
    for plan in plans:
        if not can_resume(root, plan):
            staged = staged_path(root, plan)
            outdated += CassetteFile.is_at(staged)
            for path in filter(Path.exists, (staged, journal_of(staged))):
                back_up(path)
                path.unlink()
            write_file(_marker(staged), _state_of(plan.cassette))
    if outdated:
        say(
            f"an unfinished --cot-afresh is older than {outdated} of the cassettes, so those start over; "
            f"its replies are set aside in {root / STAGING}"
        )


def put_in_place(root: Path, plans: list[Plan]) -> None:
    for plan in plans:
        staged = staged_path(root, plan)
        journal_of(plan.cassette).unlink(missing_ok=True)
        plan.cassette.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(plan.cassette)
        _marker(staged).unlink()


def _marker(staged: Path) -> Path:
    return staged.with_suffix(".replaces")


def _state_of(cassette: Path) -> bytes:
    """Of the replies, not of the file: folding in a journal changes none. A damaged cassette raises."""
    return hashlib.sha256(CassetteFile(cassette).encode()).hexdigest().encode()
