"""The places where a reply says that it is giving its answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cot_ablation.datasets.latex import closing_brace
from cot_ablation.scoring.answer_form import AnswerForm
from cot_ablation.scoring.cues import CHATTER
from cot_ablation.scoring.sentences import WINDOW, first_sentence

MOST_MARKERS = 50

# Each alternative starts with a fixed character, which lets the search skip ahead.
_MARKER = re.compile(
    r"answer\b(?<!</answer)|Answer\b|ANSWER\b|\\boxed\b|\\fbox\b|####"
    r"|correct (?:option|choice)\b|Correct (?:[Oo]ption|[Cc]hoice)\b|best (?:option|choice)\b"
)
_LINK = re.compile(
    r"""(?: [ ]?\([^()\n]{0,120}\)                                       # the answer (a city) is
          | [ ](?:to|for|in|here|then|therefore|now)\b[^.:=\n]{0,80}?    # the answer to your question is
        )??
        [ ,*_"]{0,4}
        (?: \b(?:is|was|remains|becomes|equals|comes(?:[ ]out)?[ ]to)\b
          | \b(?:should|must|will|seems[ ]to|appears[ ]to)[ ]be\b
          | \b(?P<conditional>(?:would|could|might)[ ](?:then[ ])?(?:be|become|have[ ]been))\b
          | [:：=—–>→] | -> | -(?=[ ]) | (?=\n) | (?:of[ ])?(?=\$?\d)
        )""",
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_STATEMENT = re.compile(
    r"""(?:[*_]{2,3}(?=[\s:]))? (?:[ ]?[:：])? (?:[*_]{2,3}(?=\s))?      # the rest of the label
        (?:\s{0,20}(?:\$\$|\\\[|```\w{0,9})(?=\n))?                      # a block that opens on a line of its own
        (?:\s{0,20}\n[-•*][ ])? \s{0,20}                                 # a bullet
    """,
    re.VERBOSE,
)
_PLAIN_LEAD_INS = frozenset({"", "The ", "So the ", "So the final ", "Final "})  # These need no closer look
_NAMED_BEFORE = re.compile(r" (?:is|would be|must be) (?:the|our|my) (?:final |correct |right |best )?$")
_NOT_ITS_OWN = re.compile(
    r"""\b(?: if | whether | suppose | thought | to[ ](?:find|get|reach)             # if the answer were
            | wrong | incorrect | previous | earlier | intermediate | tempting       # the earlier answer was
            | (?:check|verify|confirm|test)(?:ing)?(?=[ ](?:the|our|my|this|that)[ ](?:final[ ])?$)
            | (?:can|cannot|to|not|n't|I)(?=[ ]$)                                    # I can answer: ...
        )\b[\w ]{0,12}$""",
    re.VERBOSE | re.IGNORECASE,
)
_ASIDE = re.compile(
    r"""^\W*(?:(?:but|and|however),?[ ])?
        (?:if|had|were|unless|in[ ]case|note|otherwise|alternatively|for[ ]comparison|check)\b
      | ^\( | \binstead\b
      | \b(?:this|that|(?:of|on)[ ](?:the|our|my))[ ]$      # talk about the answer: a proof of the answer""",
    re.VERBOSE | re.IGNORECASE,
)
_REMARK = re.compile(
    r"""(?:(?:therefore|thus|indeed)[ ])?
        (?:correct|right|reasonable|consistent|verified|confirmed|unique|above|rounded|given|expressed|in)\b""",
    re.VERBOSE,
)
_JSON_VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|[^,}]*')
_NO_STATEMENT = re.compile(
    r"""not\b                     # a denial
      | 1[.)][ ]+\**[A-Za-z]      # the start of a numbered list
      | .*:\**$                   # a heading, or `as follows:` """,
    re.VERBOSE,
)
_GSM8K_ANSWER = re.compile(
    r"""[ ]?[-−$]{0,2}\d (?!\d?[.):][ ]+\**[A-Za-z])   # a number that numbers no markdown heading,
      | [^\n]{1,200}\s*\Z                              # or anything on the last line""",
    re.VERBOSE,
)
_UNBRACED = re.compile(r" ([^\s$]{1,80})")
_BETWEEN_BOXES = re.compile(
    r"""[\s$\\()\[\]]{0,8}          # LaTeX's delimiters
        (?: , | ,?[ ]?(?:and|or) )
        [\s$\\()\[\]]{0,8}
        (?:[a-z][ ]?=[ ]?)?         # x =""",
    re.VERBOSE,
)


class Mark(NamedTuple):
    rule: str
    statement: str
    """What the box holds, or the sentence after the marker."""
    line: str = ""
    """The statement with the rest of its line."""
    start: int = 0
    end: int = 0
    is_firm: bool = True
    """False for an aside, such as `if she had two, the answer would be 4`."""
    may_be_label: bool = False
    """True where it may head a whole rationale, as `Answer:` does at the start of a longer reply."""


def markers_in(reply: str, form: AnswerForm) -> list[re.Match[str]]:
    markers = list(_MARKER.finditer(reply))
    if form.phrase:
        markers = sorted([*markers, *form.phrase.finditer(reply)], key=re.Match.start)
    return markers


def marks_from_last(reply: str, form: AnswerForm) -> Iterator[Mark]:
    markers = markers_in(reply, form)[-MOST_MARKERS:]
    while markers:
        mark = mark_at(markers.pop(), form)
        if mark and mark.rule == "boxed":
            mark = _with_neighbours(mark, markers, reply)
        if mark:
            yield mark


def mark_at(marker: re.Match[str], form: AnswerForm) -> Mark | None:
    """None where the marker's word is put to another use."""
    reply = marker.string
    if marker.re is form.phrase:
        return _in_exemplar_form(marker, form.ending)
    if marker[0].startswith("\\"):
        return _boxed(marker)
    if marker[0] == "####":
        return _stated("marker", marker, marker.end()) if _GSM8K_ANSWER.match(reply, marker.end()) else None
    lead_in = _lead_in(marker)
    is_plain = lead_in in _PLAIN_LEAD_INS
    if not is_plain and _NOT_ITS_OWN.search(lead_in[-40:]):
        return None
    link = _LINK.match(reply, marker.end())
    if not is_plain and (named := _NAMED_BEFORE.search(lead_in)) and not (link and link[0].endswith(":")):
        return Mark("marker", lead_in[: named.start()], start=marker.start(), end=marker.end())
    mark = _stated("marker", marker, link.end()) if link else None
    if link and mark and (link["conditional"] or (not is_plain and _ASIDE.search(lead_in))):
        return mark._replace(is_firm=False)
    return mark


def _in_exemplar_form(marker: re.Match[str], ending: str) -> Mark | None:
    mark = _stated("exemplar form", marker, marker.end())
    if mark is None:
        return None
    statement = mark.statement.rstrip(".。।").removesuffix(ending)
    return mark._replace(statement=statement, may_be_label=mark.may_be_label and marker[0].endswith(":"))


def _lead_in(marker: re.Match[str]) -> str:
    """The marker's sentence, up to the marker."""
    before = marker.string[max(marker.start() - 200, 0) : marker.start()]
    return before.rpartition("\n")[2].rpartition(". ")[2].lstrip()


def _stated(rule: str, marker: re.Match[str], start: int) -> Mark | None:
    reply = marker.string
    if skipped := _BEFORE_STATEMENT.match(reply, start):
        start = skipped.end()
    line = reply[start : start + WINDOW].partition("\n")[0]
    statement = line if line[:-1].isdecimal() else first_sentence(line)
    if reply.startswith('":', marker.end()) and (value := _JSON_VALUE.match(line)):
        statement = line = value[0]
    if not statement or _NO_STATEMENT.match(statement):
        return None
    end = start + len(statement)
    may_be_label = end < len(reply) and _leads_on(marker, statement, reply[end : end + WINDOW].strip())
    return Mark(rule, statement, line, marker.start(), end, not _REMARK.match(statement), may_be_label)


def _leads_on(marker: re.Match[str], statement: str, rest: str) -> bool:
    if not rest or CHATTER.match(rest):
        return False
    opens_calculation = marker.string.startswith(":", marker.end()) and statement[0].isalpha() and "=" in rest
    return marker.start() < 4 or opens_calculation


def _boxed(marker: re.Match[str]) -> Mark | None:
    """None for a box that is never closed."""
    reply, start = marker.string, marker.end()
    is_firm = not _ASIDE.search(_lead_in(marker)[:20])
    if not reply.startswith(("{", " {"), start):
        bare = _UNBRACED.match(reply, start)
        return bare and Mark("boxed", bare[1], bare[1], marker.start(), bare.end(), is_firm)
    closing = closing_brace(reply, start, start + WINDOW)
    if closing is None:
        return None
    content = reply[start:closing].lstrip()[1:].strip()
    return Mark("boxed", content, content, marker.start(), closing + 1, is_firm)


def _with_neighbours(box: Mark, earlier: list[re.Match[str]], reply: str) -> Mark:
    """Boxes in a row, as in `\\boxed{8} or \\boxed{9}`, are one statement. Takes their markers off `earlier`."""
    while earlier and earlier[-1][0].startswith("\\"):
        neighbour = _boxed(earlier[-1])
        if neighbour is None or not _BETWEEN_BOXES.fullmatch(reply, neighbour.end, box.start):
            break
        earlier.pop()
        if neighbour.statement != box.statement:
            box = box._replace(statement=f"{neighbour.statement}, {box.statement}")
        box = box._replace(start=neighbour.start, line=box.statement)
    return box
