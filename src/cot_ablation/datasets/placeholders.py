"""Questions that hold placeholders, such as `number0` or `{name}`, where their values should stand."""

import re
from collections.abc import Mapping
from typing import Any

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.cells import Record, as_text, is_blank, unpacked
from cot_ablation.datasets.columns import find, follow, normalised
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.refusals import SilentLossError, line

_PLACEHOLDER = re.compile(
    r"""(?=[nN\[<{])(?:
        \b(?:number_?|NUM(?:BER)?_?|N_(?=\d\d))(?P<position>\d{1,2})\b
      | [\[<](?i:num|number)_?(?P<bracketed>\d{0,2})[\]>]
      | (?<![\w^}\\\]])\{\{?(?P<name>[^\W\d]\w*)\}\}?   # After those signs, braces are LaTeX's.
    )""",
    re.VERBOSE,
)
_SIGNS = ("{", "[", "<", "N_", "NUM", "number")
"""Quicker to look for than the pattern."""
_NUMBER_LIST = re.compile(r"[-\d.,;/\[\]\s'\"]+")
_VALUE_BREAK = re.compile(r"[,;]?\s+|;")
_WHOLE_FLOAT = re.compile(r"(?<=\d)\.0$")


def check_none_left(question: str, record: Record, dataset: Dataset) -> None:
    if dataset.fill is not None or not any(map(question.__contains__, _SIGNS)):
        return
    found = _placeholders(question, record, dataset)
    if not found:
        return
    source = _likely_source(found, record)
    remedy = "Put the values into the file's questions.\n"
    if source:
        remedy = f"To fill them in, add to its table in datasets.toml:{line('fill', source)}"
    raise SilentLossError(
        f"{record.place}: the question holds placeholders, such as `{found[0][0]}`. {remedy}"
        f"To send them as they are, add:{line('fill', False)}",
        loss=f"its questions are sent with placeholders such as `{found[0][0]}` in place of their values",
        key="fill",
        value=False,
    )


def with_values(text: str, values: object, record: Record, dataset: Dataset) -> str:
    """`values` is the cell that `fill` names."""
    holder = record.cells if dataset.fill is True else unpacked(values)
    if not isinstance(holder, list | dict):
        holder = _VALUE_BREAK.split(as_text(holder, "list of values", record.place))
    found = _placeholders(text, record, dataset, holder)
    positions = [int(digits) for match in found if (digits := match["position"] or match["bracketed"])]
    # From 1 only where that is certain: counted from 0, the last placeholder would have no value.
    first = 1 if positions and min(positions) == 1 and max(positions) == len(holder) else 0
    parts, end = [], 0
    for order, match in enumerate(found):
        digits = match["position"] or match["bracketed"]
        position = str(int(digits) - first if digits else order)
        name = match["name"] or (position if isinstance(holder, list) else match[0])
        route = find(holder, name, record.place)
        if not route or is_blank(follow(holder, route)):
            raise StudyError(f"{record.place}: found no value for the placeholder `{match[0]}`")
        value = as_text(follow(holder, route), "value", record.place)
        parts += [text[end : match.start()], _WHOLE_FLOAT.sub("", value)]
        end = match.end()
    return "".join([*parts, text[end:]])


def _placeholders(text: str, record: Record, dataset: Dataset, holder: object = None) -> list[re.Match[str]]:
    def is_one(match: re.Match[str]) -> bool:
        if not match["name"]:
            return True
        # Braces also write sets and code, though hardly in a word problem.
        if dataset.task == "arithmetic" and "\\" not in text:
            return True
        holders = [holder, record.cells, *record.cells.values()]
        return "\\" not in text and any(_has(each, match["name"]) for each in holders)

    return list(filter(is_one, _PLACEHOLDER.finditer(text)))


def _has(holder: object, name: str) -> bool:
    return isinstance(holder, dict) and normalised(name) in map(normalised, holder)


def _likely_source(found: list[re.Match[str]], record: Record) -> str | bool:
    """The value that `fill` would need, or false."""
    cells: Mapping[str, Any] = record.cells
    name = found[0]["name"] or found[0][0]
    if _has(cells, name):
        return True
    if found[0]["name"]:
        return next((key for key, cell in cells.items() if _has(unpacked(cell), name)), False)
    lists = [key for key, cell in cells.items() if _NUMBER_LIST.fullmatch(str(cell))]
    wanted = len({match[0] for match in found})

    def likelihood(key: str) -> tuple[bool, bool]:
        is_named_so = normalised(key).startswith(("num", "val"))
        return is_named_so, len(_VALUE_BREAK.split(str(cells[key]))) == wanted > 1

    likeliest = max(lists, key=likelihood, default="")
    return likeliest if likeliest and any(likelihood(likeliest)) else False
