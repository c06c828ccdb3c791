"""Numbers as the report writes them, and text made inert for markdown, spreadsheets and LaTeX."""

import csv
import io
import re
from collections.abc import Sequence

from tabulate import tabulate

Row = dict[str, str]

_METRIC_LABELS = {
    "inter_recall": "Inter. Recall",
    "inter_f1": "Inter. F1",
    "answer_accuracy": "Answer Acc.",
    "answer_f1": "Answer F1",
}
_MARKDOWN = re.compile(
    r"""[\\`*|~$\#]
    | (?<![^\W_])_ | _(?![^\W_])    # an underscore, unless it is inside a word
    | (?<=\])[(:\[]                 # what makes a link of text in brackets""",
    re.VERBOSE,
)
# A word joiner is invisible, and stops a renderer from making a link out of an address.
_ADDRESS = re.compile(r"(?<=:)(?=//)|(?<=www)(?=\.)|(?<=@)", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u202a-\u202e\u2066-\u2069]")
_NOTHING = ("", "N/A", "unknown", "not run")
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.]+%?$))|[\t\r]")


class Markdown(str):
    """Text that is markdown already, and is not escaped again."""

    __slots__ = ()


def metric_label(metric: str) -> str:
    return _METRIC_LABELS.get(metric, metric)


def escape(value: object) -> Markdown:
    if isinstance(value, Markdown):
        return value
    text = _MARKDOWN.sub(r"\\\g<0>", _CONTROL.sub("\ufffd", str(value))).translate(_ENTITIES)
    return Markdown("<br>".join(_ADDRESS.sub("\u2060", text).splitlines()))


def fenced(text: str) -> Markdown:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return Markdown(f"{fence}text\n{text}\n{fence}")


def _alignment(rows: Sequence[Row]) -> list[str]:
    numeric = re.compile(r"[-+<$]?[\d.,]*%?|N/A|not run|failed|skipped")
    return ["right" if all(numeric.fullmatch(row[name]) for row in rows) else "left" for name in rows[0]]


def pruned(rows: Sequence[Row], *unwanted: str) -> list[Row]:
    """Without the columns that say nothing in any row, or that are named."""
    names = dict.fromkeys(name for row in rows for name in row if name not in unwanted)
    kept = [name for name in names if any(row.get(name, "") not in _NOTHING for row in rows)]
    return [{name: row.get(name, "") for name in kept} for row in rows]


def markdown_table(rows: Sequence[Row]) -> Markdown:
    if not rows:
        return Markdown()
    rule = [Markdown("---:" if side == "right" else "---") for side in _alignment(rows)]
    lines = (f"| {' | '.join(map(escape, line))} |" for line in (rows[0], rule, *(row.values() for row in rows)))
    return Markdown("\n".join(lines))


def plain_table(rows: Sequence[Row], style: str) -> str:
    return tabulate(rows, "keys", style, disable_numparse=True, colalign=_alignment(rows))


def csv_table(rows: Sequence[Row]) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    output = io.StringIO("\ufeff")
    output.seek(1)
    lines = (names, *([row.get(name, "") for name in names] for row in rows))
    csv.writer(output, lineterminator="\n").writerows(
        [f"'{cell}" if _FORMULA.match(cell) else cell for cell in line] for line in lines
    )
    return output.getvalue()
