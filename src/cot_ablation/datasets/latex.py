"""Gold answers that are written in LaTeX."""

import re

_BOX = re.compile(r"\\(?:boxed|fbox)\b\s*")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_UNBRACED = re.compile(r"[^\s$]+")
_DELIMITED = re.compile(r"\$\$?([^$]*[^$\\])\$\$?\.?|\\[(\[]((?:(?!\\[(\[]).)+)\\[)\]]\.?", re.DOTALL)
_AS_PLAIN = (
    (re.compile(r"\\!|\{(?=,\})|(?<=\{,)\}|\\(?=[$%])|\^\{?\\circ\}?"), ""),
    (re.compile(r"\\[ ,;]"), " "),
    (re.compile(r"\s*\\(?:text|mathrm|mbox)\{\s*([^{}]*)\}"), r" \1"),
    (re.compile(r"(?<=\d)(?=\\[dt]?frac)"), " "),
    (re.compile(r"\\[dt]?frac\s*(?:\{(-?\d+)\}|(\d))\s*(?:\{(\d+)\}|(\d))"), r"\1\2/\3\4"),
)


def last_box(text: str) -> str | None:
    boxes = list(_BOX.finditer(text))
    if not boxes:
        return None
    start = boxes[-1].end()
    if not text.startswith("{", start):
        unbraced = _UNBRACED.match(text, start)
        return unbraced[0].rstrip(".") if unbraced else ""
    closing = closing_brace(text, start, len(text))
    return "" if closing is None else text[start + 1 : closing].strip()


def closing_brace(text: str, start: int, end: int) -> int | None:
    """Where the first brace from `start` on is closed, if that is before `end`. Escaped braces do not count."""
    depth = 0
    for brace in _BRACE.finditer(text, start, end):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.start()
    return None


def bare(text: str) -> str:
    """The last box if there is one, and without the dollar signs around it."""
    boxed = last_box(text)
    if boxed is not None:
        text = boxed
    delimited = _DELIMITED.fullmatch(text)
    return (delimited[1] or delimited[2]).strip() if delimited else text


def as_plain(text: str) -> str:
    """Fractions, separators and units as they are written without LaTeX. Anything else stays."""
    text = bare(text)
    for pattern, replacement in _AS_PLAIN:
        text = pattern.sub(replacement, text)
    return text.strip()
