"""What one cell of a file holds: nothing, a text, or several."""

import ast
import json
import math
import re
import warnings
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from cot_ablation.core.errors import StudyError

_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")
_AFTER_WORKING = re.compile(r"(?<!\S)#### +([^\s#][^\n#]*)\s*\Z")
_NUMPY_WRAPPING = re.compile(r"\barray\((?=\[)|(?<=\]),\s*dtype=object\)")


class Record(NamedTuple):
    """A row as its file holds it."""

    place: str
    cells: dict[str, Any]
    semicolons: bool = False


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def as_text(cell: object, what: str, place: str) -> str:
    if isinstance(cell, str):
        text = cell.replace("\r\n", "\n").strip()
        return text if text.isascii() else text.encode(errors="replace").decode()
    if is_blank(cell):
        return ""
    if isinstance(cell, float):
        return f"{Decimal(repr(cell)).normalize():f}"
    if isinstance(cell, int | Decimal):
        return str(cell)
    raise StudyError(f"{place}: the {what} is a {type(cell).__name__} ({str(cell)[:60]}); store it as text")


def as_texts(cell: object, what: str, place: str) -> list[str]:
    """Of a list or of a single value, without the blank ones."""
    if isinstance(cell, list):
        return [text for item in cell if (text := as_text(item, what, place))]
    text = as_text(cell, what, place)
    return [text] if text else []


def listed_texts(cell: object, what: str, place: str) -> list[str]:
    """Like `as_texts`, but the list may have been written into a text cell."""
    if isinstance(cell, str) and cell.startswith("["):
        cell = unpacked(cell)
    return as_texts(cell, what, place)


def unpacked(cell: object) -> object:
    """A list or an object that was written into a text cell, as JSON or by pandas."""
    if not isinstance(cell, str) or cell[:1] + cell[-1:] not in ("[]", "{}"):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    # NumPy writes no commas, and Python would join the neighbouring strings.
    with_commas = _QUOTED.sub(lambda found: f"{found[1]}," if found[2] else found[1], cell)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
        value = ast.literal_eval(_NUMPY_WRAPPING.sub("", with_commas))
        if isinstance(value, dict):
            return {str(key): inner for key, inner in value.items()}
        return value if isinstance(value, list) else cell
    return cell


def flattened(cell: object, what: str, place: str) -> str:
    """A passage that is stored in parts, a part a line. Of an object, only the texts are parts."""
    if isinstance(cell, dict):
        cell = [value for value in cell.values() if isinstance(value, str | list | dict)]
    if isinstance(cell, list):
        return "\n".join(filter(None, (flattened(part, what, place) for part in cell)))
    return as_text(cell, what, place)


def squeezed(text: str) -> str:
    """For comparing texts regardless of white space and case."""
    return "".join(text.split()).casefold()


def without_working(cell: object) -> object:
    """Sets of any kind borrow GSM8K's way to give the answer after its working: `... #### answer`."""
    found = _AFTER_WORKING.search(cell) if isinstance(cell, str) else None
    return found[1].strip() if found else cell
