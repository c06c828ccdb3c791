"""LaTeX turned into the plain notation that the readers of numbers and names understand."""

import re

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # Thousands separators: 1{,}000 and 1\,000
        (r"(?<=\d)(?:\{,\}|,?\\[,!; ]{1,2})(?=\d{3})", ","),
        # Type faces
        (r"\\(?:text|math|operatorname|mbox)[a-z]{0,4} ?\{([^{}]{0,200})\}", r" \1 "),
        # A mixed number, a fraction of two numbers, and any other fraction
        (r"(?<=\d)(?=\\[dtc]?frac)", " "),
        (r"\\[dtc]?frac ?\{ ?([-\\$\d.,]{1,40}) ?\} ?\{ ?([\d.,]{1,40}) ?\}|\\[dtc]?frac(\d)(\d)", r"\1\3/\2\4"),
        (r"\\[dtc]?frac ?\{((?:[^{}]|\{[^{}]{0,20}\}){1,80})\} ?\{((?:[^{}]|\{[^{}]{0,20}\}){1,80})\}", r"(\1)/(\2)"),
        # Operators
        (r"\\(?:times|cdot)", "*"),
        (r"\\div", "/"),
        (r"\\approx", "="),
        # Line breaks
        (r"\\\\|\\(?:begin|end)\{[a-z*]{1,12}\}", "\n"),
        # Delimiters, spacing, alignment, escapes and the degree sign
        (r"\\(?:left|right|displaystyle|q?quad|[()\[\],!; ])|&(?==)|\\(?=[$%])|\^\{?\\circ\}?", ""),
    )
]


def without_latex(text: str) -> str:
    if "\\" in text or "{," in text:
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
    return text
