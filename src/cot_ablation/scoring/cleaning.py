"""Reducing a reply to the part that answers the question, in plain notation."""

import re

_OPEN_THOUGHT = re.compile(r"<(?:think|thinking|thought)>")
_CLOSE_THOUGHT = re.compile(r"</(?:think|thinking|thought)>")
_NEXT_QUESTION = re.compile(r"(?:\n[*#\s]{0,8}|(?<=[.!?] ))(?:Q|(?:Next q|Q)uestion|Problem|User)(?: ?\d{1,2})?\**:")
_LATEX = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\d)(?:\{,\}|,?\\[,!; ]{1,2})(?=\d{3})", ","),
        (r"\\(?:text|math|operatorname|mbox)[a-z]{0,4} ?\{([^{}]{0,200})\}", r" \1 "),
        (r"(?<=\d)(?=\\[dtc]?frac)", " "),
        (r"\\[dtc]?frac ?\{ ?([-\\$\d.,]{1,40}) ?\} ?\{ ?([\d.,]{1,40}) ?\}|\\[dtc]?frac(\d)(\d)", r"\1\3/\2\4"),
        (r"\\[dtc]?frac ?\{([^{}]{1,80})\} ?\{([^{}]{1,80})\}", r"(\1)/(\2)"),
        (r"\\(?:times|cdot)", "*"),
        (r"\\div", "/"),
        (r"\\approx", "="),
        (r"\\\\|\\(?:begin|end)\{[a-z*]{1,12}\}", "\n"),
        (r"\\(?:left|right|displaystyle|q?quad|[()\[\],!; ])|&(?==)|\\(?=[$%])|\^\{?\\circ\}?", ""),
    )
]

# Sentences that follow an answer without being one.
CHATTER = re.compile(
    r"\W*(?:let me know|i hope|hope th|would you|do you|if you|feel free|is there|note\b|n\.b|check\b"
    r"|double.check|(?:to |let'?s |we can )(?:check|verify|confirm)|verif|thanks|thank you)",
    re.IGNORECASE,
)
REFUSAL = re.compile(
    r"\bI(?: a|['’])m (?:sorry|unable|not (?:sure|able))|\bI (?:can ?not|can['’]t|do not|don['’]t|need more|won['’]t)"
    r"|(?:can ?not|can['’]t) (?:be )?(?:determine|answer|solve|calculate|tell|know)"
    r"|(?:not enough|insufficient|n['’]t enough|no) (?:information|data)|(?:impossible|not possible|no way|unable) to",
    re.IGNORECASE,
)


def split_thinking(reply: str) -> tuple[str, str]:
    """The visible reply, and the thinking. A server may have put the opening tag in the prompt."""
    if "<" not in reply:
        return reply, ""
    *closed, rest = _CLOSE_THOUGHT.split(reply)
    visible, *unclosed = _OPEN_THOUGHT.split(rest, maxsplit=1)
    if not closed and not unclosed:
        return reply, ""
    return visible.strip(), _OPEN_THOUGHT.sub("", "\n".join(closed + unclosed)).strip()


def first_answer(reply: str, cut_off: bool, substance: re.Pattern[str]) -> tuple[str, bool]:
    """The reply up to a question of the model's own making, and whether that part was cut off.

    A label before the first match of `substance` restates our question instead.
    """
    start = substance.search(reply) if ":" in reply else None
    run_on = _NEXT_QUESTION.search(reply, start.end()) if start else None
    return (reply[: run_on.start()], False) if run_on else (reply, cut_off)


def without_latex(text: str) -> str:
    if "\\" in text or "{," in text:
        for pattern, replacement in _LATEX:
            text = pattern.sub(replacement, text)
    return text
