"""Looking things up in `providers.toml`, the table of what servers say."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from cot_ablation.core.files import read_toml

Ending = Literal["finished", "cut off", "refused", "interrupted", "unknown"]
Meaning = Literal[
    "rate limit", "busy", "failure", "payment", "no credit", "bad key", "proxy login", "no route", "cut off", "blocked"
]


class _ErrorRule(msgspec.Struct):
    meaning: Meaning
    statuses: tuple[int, ...] = ()
    pattern: str = ""


class _Caution(msgspec.Struct):
    route: str
    marker: str
    text: str


class _Table(msgspec.Struct):
    finish_reasons: dict[Ending, list[str]]
    errors: list[_ErrorRule]
    cautions: list[_Caution]


@cache
def _table() -> _Table:
    return read_toml(Path(__file__).with_name("providers.toml"), _Table)


@cache
def ending_of(finish_reason: str | None) -> Ending:
    """Some servers never give a reason, and the report says so."""
    if not finish_reason:
        return "finished"
    name = finish_reason.partition(":")[0].strip().lower()
    for ending, names in _table().finish_reasons.items():
        if name in names:
            return ending
    return "unknown"


def meaning_of(status: int, body: str) -> Meaning | None:
    for rule in _table().errors:
        fits_status = not rule.statuses or status in rule.statuses
        if fits_status and re.search(rule.pattern, body, re.IGNORECASE):
            return rule.meaning
    if status >= 500:
        return "failure"
    return "no route" if status < 400 else None


def cautions_about(route: str, body: bytes) -> list[str]:
    return [caution.text for caution in _table().cautions if caution.route == route and caution.marker.encode() in body]
