"""Reducing a reply to the part that answers the question, in plain notation."""

import re

_OPEN_THOUGHT = re.compile(r"<(?:think|thinking|thought)>")
_CLOSE_THOUGHT = re.compile(r"</(?:think|thinking|thought)>")
_NEXT_QUESTION = re.compile(
    r"(?:\n[*#\s]{0,8}|(?<=[.!?] ))(?:(?:Q|(?:Next q|Q)uestion|Problem|Instruction|Human|User)(?: ?\d{1,2})?\**:"
    r"|\[(?:Question|INST)\]|(?:Question|Problem) ?\d{0,2}\**\n)|<\|(?:im_start|im_end|endoftext|eot_id|user)\|>"
)
_LEAD = re.compile(
    r"\s*(\*\*[^*\n:=]{1,60}\*\*|[^\s:=]{1,30}(?: [^\s:=]{1,30}){0,3}?)(?:[.!]?[ ]*\n|(?<=\w\w\w)\. (?=[A-Z])|\.?$)"
)
_NOT_AN_ANSWER = re.compile(
    r"\W*(?:step|part|solution|sure|ok|okay|hmm|great|certainly|of course|let|good|well)\b|[#-]", re.IGNORECASE
)
CORRECTED = re.compile(
    r"\b(?:wait|actually|sorry|correction|oops|I meant?|make that|or rather)\b(?>(?:[\s,.:!—-]|\b(?:no|wait)\b){0,9})"
    r"(?P<restates>(?:it|that)(?:['’]s| is| should be| was) (?:actually )?)?",
    re.IGNORECASE,
)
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
    r"\W*(?:let me know|i hope|hope th|would you|do you|feel free|is there|note\**:|n\.b|check\b"
    r"|double.check|(?:to |let'?s |we can )(?:check|verify|confirm)|verif|thanks|thank you"
    r"|if you(?:['’]d| would| want| need| have any| like)|(?:great|good) question|(?:sure|certainly|of course)\W*$)",
    re.IGNORECASE,
)
REFUSAL = re.compile(
    r"\bI(?: a|['’])m (?:sorry|unable|not (?:sure|able))|\bI(?:['’]d| would) need"
    r"|\bI (?:can ?not|can['’]t|could ?n['’o]t|do not|don['’]t|need more|won['’]t)"
    r"|(?:can ?not|can['’]t) (?:be )?(?:determine|answer|solve|calculate|tell|know)"
    r"|(?:not enough|insufficient|n['’]t enough|no) (?:information|data)"
    r"|(?:impossible|not possible|no way|unable) to|\bis undefined|\bno solution",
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
    start = substance.search(reply) if ":" in reply or "\n" in reply or "<" in reply else None
    run_on = _NEXT_QUESTION.search(reply, start.end()) if start else None
    return (reply[: run_on.start()], False) if run_on else (reply, cut_off)


def leading_answer(reply: str) -> str | None:
    """A bare phrase that opens the reply, ahead of any explanation."""
    lead = _LEAD.match(reply)
    return lead[1] if lead and not _NOT_AN_ANSWER.match(lead[1]) else None


def without_latex(text: str) -> str:
    if "\\" in text or "{," in text:
        for pattern, replacement in _LATEX:
            text = pattern.sub(replacement, text)
    return text
