"""A question made from several columns. A name in braces is looked up, and nothing is evaluated."""

import re
from collections.abc import Mapping

_PART = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")


def names_in(template: str) -> list[str]:
    return [name for name in _PART.findall(template) if name]


def filled(template: str, texts: Mapping[str, str]) -> str:
    """A doubled brace stands for one."""
    return _PART.sub(lambda part: texts[part[1]] if part[1] else part[0][0], template).strip()
