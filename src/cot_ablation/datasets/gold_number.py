"""A gold number, however a file writes it."""

import re

from cot_ablation.core.errors import StudyError
from cot_ablation.datasets.config import Dataset
from cot_ablation.datasets.latex import as_plain
from cot_ablation.datasets.refusals import NoAnswerError, line
from cot_ablation.datasets.tables import Row
from cot_ablation.text.numbers import CURRENCY
from cot_ablation.text.values import VALUE, canonical

_MULTIPLIER = r"(?:bn|mn|mil|dozen|half|halves|third|quarter|fourth|fifth|tenth|hundred|thousand|.{1,3}illion|lakh)s?\b"
_UNIT = re.compile(
    rf"""\s?(?:%|{CURRENCY})?
    (?: [ ](?!{_MULTIPLIER})[^\W\d]{{2,}}(?:[ /][^\W\d]+){{0,2}}
      | [ ][a-jln-z]                              # Neither k nor m, which may multiply.
      | [ ]?\([^\d()]+(?:(?<=[a-z^])[23])?\)      # As ASDiv has it: it names what the question counts.
    )?\.?""",
    re.VERBOSE,
)
_SCALE_IN_BRACKETS = re.compile(r"\((?:in )?(?:hundred|thousand|.{1,3}illion|lakh)s?\b")
_GROUPED_BY_POINT = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])0,\d|\d,(?!\d{3}\b|\d\d,\d)\d")
_MARK = re.compile(r"(?<=\d)[.,](?=\d)")
_LIKE_MATHEMATICS = re.compile(r"[\\^√π=]|^[(\[].*,.*[)\]]$")


def gold_number(text: str, row: Row, dataset: Dataset) -> str:
    if text.isdecimal() and len(text) < 100:
        return str(int(text))
    plain = as_plain(text) if "\\" in text or "{" in text or text.endswith("$") else text
    # Advice on the decimal mark helps only where some mark would make a number of it.
    could_be_one = number_in(plain) or number_in(_marks_swapped(plain))
    if could_be_one and (number := number_in(with_decimal_points(plain, row, "answer", dataset))):
        return number
    advice = f"To score such answers, set in datasets.toml:{line('task', 'math')}"
    raise NoAnswerError(
        f"{row.place}: the answer `{text[:60]}` is not a number", advice if _LIKE_MATHEMATICS.search(text) else ""
    )


def number_in(text: str) -> str | None:
    """As a plain decimal or `a/b`, if the text is one number with at most a unit."""
    written = text.lower().removeprefix("+").replace("usd", "$")
    found = VALUE.match(written)
    if found and _UNIT.fullmatch(written, found.end()) and not _SCALE_IN_BRACKETS.search(written):
        return canonical(found)
    return None


def with_decimal_points(text: str, row: Row, field: str, dataset: Dataset) -> str:
    if "," not in text and "." not in text:
        return text
    if dataset.decimal == "," and isinstance(row.fields[field], str):
        text = _marks_swapped(text)
    if _DECIMAL_COMMA.search(text) or (dataset.decimal is None and row.semicolons and _GROUPED_BY_POINT.search(text)):
        raise StudyError(
            f"{row.place}: the {field} `{text[:60]}` is ambiguous; say whether the decimal mark is "
            'decimal = "," or decimal = "." in datasets.toml, and put a space after a comma in a list'
        )
    return text


def _marks_swapped(text: str) -> str:
    return _MARK.sub(lambda mark: "." if mark[0] == "," else ",", text)
