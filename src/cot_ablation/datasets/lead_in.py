"""The sentence or label that opens every exemplar's question, and that a dataset's file may leave to its user."""

import re
from collections.abc import Sequence
from os.path import commonprefix

_UP_TO_LAST_BREAK = re.compile(r".*[?:.](?=\s)", re.DOTALL)


def shared_lead_in(questions: Sequence[str]) -> str:
    distinct = list(set(questions))
    found = _UP_TO_LAST_BREAK.match(commonprefix(distinct)) if len(distinct) > 1 else None  # noqa: RUF071
    return found[0] if found else ""
