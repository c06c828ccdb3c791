"""The final answer of an arithmetic reply. Every pattern looks at a bounded window, so time is linear."""

import re
from collections.abc import Iterator

from cot_ablation.scoring.cleaning import CHATTER, CORRECTED, REFUSAL, leading_answer
from cot_ablation.text.numbers import numbers_in, value_of
from cot_ablation.text.values import VALUE, canonical
from cot_ablation.text.words import SENTENCE_GAP

_WINDOW = 400
_CONCLUSION = 2000

# A marked answer: the marker, what links it to its value, and what may stand before the value.
_MARKER = re.compile(r"[Aa]nswer\b(?<!</answer)|ANSWER\b|\\boxed ?\{|\\fbox\{|####")
_LINK = re.compile(
    r"""(?:[ ](?:to|for|in|here|then|therefore|now|\()[^.:=\n]{0,80}?)??[\s,*_")]{0,4}
    (?:\b(?:is|was|be|remains|becomes|equals|of|(?:would|should|must|will)[ ]be|comes(?:[ ]out)?[ ]to)\b
      |[:=—–>\n]|-[ ]|->|→|(?=\d))""",
    re.VERBOSE,
)
_FILLER = re.compile(
    r"(?>(?:[\s*_`\"'“(\[{:=≈~,>—]|[-•] |\$(?!\d)|\\boxed|\b[a-zA-Z] ?="
    r"|\b(?:about|approximately|around|roughly|exactly|just|only|still|indeed|actually|therefore|thus|then|simply"
    r"|equal to|a total of)\b){0,24})"
)
_BOX = re.compile(r"(?>(?:[^{}]|\{[^{}]{0,40}\}){1,400})\}")
_ANSWER_FOLLOWS_VALUE = tuple(
    f" is {a} {b}" for a in ("the", "our", "my") for b in ("", "final ", "correct ", "right ")
)
_STANDS_ALONE = re.compile(r"[%*]{0,3}(?: [a-z]{1,15})?(?:[,.;<\n]| \(|$)")

# What makes a marked value something else: a heading, a guess, the start of a sum, or a slip.
_HEADING = re.compile(r"[.):] +\**[A-Za-z]")
_HYPOTHETICAL = re.compile(
    r"\b(?:[Ii]f|[Ww]hether|[Ss]uppose|thought|wrong|incorrect|previous|earlier|[Tt]o (?:find|get|reach))\b[\w ]{0,16}$"
)
_CONTINUES = re.compile(r"[ )%A-Za-z]{0,16}?(?:[-+*/×÷−^=]|\bx\b) ?[($]{0,2}\.?\d")
_ADMISSION = re.compile(r"\b(?:forgot|mistake|wrong|[Ss]orry|[Cc]orrection|[Aa]ctually|miscounted|should be)\b")
_OR = re.compile(r"(?:[^.\n]{0,30}?,)?(?: [a-z]{1,12})? or ")
_UNIT = re.compile(r" ?(%|[a-z]{3,12})")

# Telling the main number of a sentence from the others.
_BOLD = re.compile(r"\*\*([^*\n]{1,120})\*\*")
_ASIDE = re.compile(
    r"\([^()]{0,200}\)|,? (?:and )?not \$?[\d.,]{1,20}|(?<=\w) (?:after|because|since|when)\b[^,=]{1,80}"
)
_CIRCUMSTANCE = re.compile(
    r"\b(?:after|in|for|over|out of|per|each|every|on|all|the|her|his|those|these|than|from) \$?$", re.IGNORECASE
)
_CONCLUDES = re.compile(r"\W*(?:So|Therefore|Thus|Hence|In total|Altogether)\b")
_RESTATES = re.compile(r"\b(?:so|or|is)\b")


def final_number(text: str, question: str, cut_off: bool) -> str | None:
    return _explicit(text, question, cut_off) or (None if cut_off else _concluded(text, question))


def is_operand(text: str, end: int) -> bool:
    """Whether the number that ends here is the start of a further sum."""
    follows = _CONTINUES.match(text, end)
    return follows is not None and "=" not in follows[0]


def _explicit(text: str, question: str, cut_off: bool) -> str | None:
    """The last answer that the reply marks as one."""
    for marker in reversed(list(_MARKER.finditer(text))[-50:]):
        if _HYPOTHETICAL.search(text, max(marker.start() - 30, 0), marker.start()):
            continue
        found = _marked_value(text, marker, question)
        if found is None or (cut_off and found.end() == len(text)):
            continue
        if len(text) - found.end() < 4 or cut_off:
            return canonical(found)
        return _corrected(text[found.end() :], question) or canonical(_in_unit_asked(text, found, question))
    return None


def _corrected(rest: str, question: str) -> str | None:
    """What the text after a stated answer puts in its place, without marking it again."""
    admission = _ADMISSION.search(rest)
    if admission and "=" in rest[admission.end() :]:
        return _concluded(rest[admission.end() :], question)
    restated = (_leading_value(rest, cue.end()) for cue in CORRECTED.finditer(rest[:_CONCLUSION]))
    return next((canonical(found) for found in restated if found and not _CONTINUES.match(rest, found.end())), None)


def _in_unit_asked(text: str, found: re.Match[str], question: str) -> re.Match[str]:
    """Of `120 seconds, or 2 minutes`, the one that the question asks for."""
    link = _OR.match(text, found.end())
    other = VALUE.match(text, link.end()) if link else None
    unit = _UNIT.match(text, other.end()) if other else None
    asked = SENTENCE_GAP.split(question)[-1] if unit else ""
    return other if other and unit and unit[1].replace("%", "percent") in asked else found


def _marked_value(text: str, marker: re.Match[str], question: str) -> re.Match[str] | None:
    start = marker.end()
    if marker[0].endswith("{"):
        box = _BOX.match(text, start)
        return VALUE.search(text, max(start, text.rfind("=", start, box.end())), box.end()) if box else None
    if marker[0] == "####":
        found = _leading_value(text, start)
        return None if found is None or _HEADING.match(text, found.end()) else found
    reach = max(marker.start() - 80, 0)
    if text.endswith(_ANSWER_FOLLOWS_VALUE, 0, marker.start()):
        return next(reversed(list(VALUE.finditer(text, max(reach, text.rfind(". ", reach, start)), start))), None)
    link = _LINK.match(text, start)
    return _announced_value(text, link.end(), question, may_be_label=marker.start() < 4) if link else None


def _announced_value(text: str, start: int, question: str, *, may_be_label: bool) -> re.Match[str] | None:
    """What follows `the answer is`. At the very start of a reply, `Answer:` may label the whole rationale."""
    found = _leading_value(text, start)
    if found and _is_list_number(text, found):
        return None
    if found and (not may_be_label or _STANDS_ALONE.match(text, found.end())):
        return found
    start, limit = _past_filler(text, start), min(start + _WINDOW, len(text))
    end = gap.start() if (gap := SENTENCE_GAP.search(text, start, limit)) else limit
    if text.startswith("not ", start) or REFUSAL.search(text, max(start - 4, 0), end):
        return None
    if may_be_label and (end < len(text.rstrip()) if found is None else "=" in text[start:end]):
        return None
    more_follows = gap is not None and "=" in text[end : end + _WINDOW] and not CHATTER.match(text, gap.end())
    return found or (None if more_follows else _best_value(text, start, end, question))


def _is_list_number(text: str, found: re.Match[str]) -> bool:
    return found[0] == "1" and text[found.start() - 1] == "\n" and bool(_HEADING.match(text, found.end()))


def _past_filler(text: str, start: int) -> int:
    filler = _FILLER.match(text, start)
    return filler.end() if filler else start


def _leading_value(text: str, start: int) -> re.Match[str] | None:
    """The value right at `start`, or the result if a sum starts there."""
    start = _past_filler(text, start)
    found = VALUE.match(text, start)
    if found and _CONTINUES.match(text, found.end()):
        line = text[start : start + _WINDOW].partition("\n")[0].partition(". ")[0].partition(", ")[0]
        if "=" in line:
            return VALUE.search(text, start + line.rindex("="))
    return found


def _concluded(text: str, question: str) -> str | None:
    """Without a marker: a bare number up front, or the main number of the last sentence that has one."""
    if (lead := leading_answer(text)) and (found := _leading_value(lead, 0)) and "=" not in lead:
        is_alone = len(text.strip()) <= len(lead) + 1
        if len(list(VALUE.finditer(lead))) == 1 and (is_alone or lead.startswith("**") or len(lead.split()) < 3):
            return canonical(found)
    text = text[-_CONCLUSION:]
    bounds = [0, *(at for gap in SENTENCE_GAP.finditer(text) for at in gap.span()), len(text)]
    sentences = list(zip(bounds[::2], bounds[1::2], strict=True))
    if REFUSAL.search(text, *sentences[0]) and "=" not in text:
        return None
    first_chatter = next((i for i, (start, _) in enumerate(sentences) if i and CHATTER.match(text, start)), None)
    if first_chatter and any(_CONCLUDES.match(text, start) for start, _ in sentences[first_chatter:]):
        first_chatter = None
    for candidates in (sentences[:first_chatter], sentences):
        for start, end in reversed(candidates):
            if REFUSAL.search(text, start, end) and "=" not in text[start:end]:
                return None
            if not text[start:end].rstrip().endswith("?") and (found := _best_value(text, start, end, question)):
                return canonical(found)
    return None


def _best_value(text: str, start: int, end: int, question: str) -> re.Match[str] | None:
    if (equals := text.rfind("=", start, end)) >= 0 and (result := VALUE.search(text, equals, end)):
        later = _BOLD.search(text, result.end(), end) or _RESTATES.search(text, result.end(), end)
        return (later and VALUE.search(text, later.start(), end)) or result
    candidates = list(_stated_values(text, start, end))
    if len(candidates) < 2:
        return next(iter(candidates), None)
    given = set(numbers_in(question))
    bold = [match.span() for match in _BOLD.finditer(text, start, end)]
    asides = [match.span() for match in _ASIDE.finditer(text, start, end)]

    def rank(found: re.Match[str]) -> tuple[bool, ...]:
        return (
            any(left <= found.start() < right for left, right in bold),
            not any(left <= found.start() < right for left, right in asides),
            not found["words"],
            not found["digits"] or value_of(re.sub(r"[^\d.]", "", found["digits"])) not in given,
            not _CIRCUMSTANCE.search(text, max(found.start() - 9, 0), found.start()),
        )

    return max(reversed(candidates), key=rank)


def _stated_values(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    for found in VALUE.finditer(text, start, end):
        is_pronoun = found[0].lower() == "one" and end - start > 5
        if not is_pronoun:
            yield found
