"""The robust scoring for arithmetic. Every pattern looks at a bounded window, so time is linear."""

import re
from collections.abc import Iterator

from cot_ablation.problem import Problem
from cot_ablation.scoring.cleaning import CHATTER, REFUSAL, first_answer, without_latex
from cot_ablation.scoring.gold import read_gold, value
from cot_ablation.scoring.score import Score, overlap_metrics
from cot_ablation.text.equations import NOTE
from cot_ablation.text.numbers import CURRENCY, DIGITS, numbers_in, value_of
from cot_ablation.text.values import VALUE, canonical, same_value
from cot_ablation.text.words import SENTENCE_GAP

_WINDOW = 400
_CONCLUSION = 2000
_DIGIT = re.compile(r"\d|[Aa]nswer is")
_NOTE = re.compile(NOTE)
_MARKER = re.compile(r"[Aa]nswer\b|ANSWER\b|\\boxed ?\{|\\fbox\{|####")
_LINK = re.compile(
    r"""(?:[ ](?:to|for|in|here|then|therefore|now|\()[^.:=\n]{0,80}?)??[\s,*_")]{0,4}
    (?:\b(?:is|was|be|remains|becomes|equals|of|(?:would|should|must|will)[ ]be|comes(?:[ ]out)?[ ]to)\b
      |[:=—–>\n]|-[ ]|->|→|(?=\d))""",
    re.VERBOSE,
)
_FILLER = re.compile(
    r"(?:[\s*_`\"'“(\[{:=≈~,>—]|[-•] |\$(?!\d)|\\boxed|\b[a-zA-Z] ?="
    r"|\b(?:about|approximately|around|roughly|exactly|just|only|still|indeed|actually|therefore|thus|then|simply"
    r"|equal to|a total of)\b){0,24}+"
)
_HEADING = re.compile(r"[.):] +\**[A-Za-z]")
_CONTINUES = re.compile(r"[ )%A-Za-z]{0,16}?(?:[-+*/×÷−^=]|\bx\b) ?[($]{0,2}\.?\d")
_HYPOTHETICAL = re.compile(
    r"\b(?:[Ii]f|[Ww]hether|[Ss]uppose|think|thought|wrong|incorrect|previous|earlier)\b[\w ]{0,16}$"
)
_STATED_BEFORE = re.compile(r"[^\d.\n]{0,24} is (?:the|our|my) (?:final |correct |right )?$")
_CORRECTION = re.compile(r"\b(?:forgot|mistake|wrong|[Ss]orry|[Cc]orrection|[Aa]ctually|miscounted|should be)\b")
_BOLD = re.compile(r"\*\*([^*\n]{1,120})\*\*")
_ASIDE = re.compile(r"\([^()]{0,200}\)|,? (?:and )?not \$?[\d.,]{1,20}")
_CIRCUMSTANCE = re.compile(
    r"\b(?:after|in|for|over|out of|per|each|every|on|all|the|her|his|those|these|than|from) \$?$", re.IGNORECASE
)
_RESULT = re.compile(rf"[=≈] {{0,3}}[*_]{{0,2}}(?:\\boxed\{{ ?)?[-−]?{CURRENCY}?[-−]?({DIGITS}(?:/\d++)?+)")
_OR = re.compile(r"(?:[^.\n]{0,30}?,)?(?: [a-z]{1,12})? or ")
_UNIT = re.compile(r" ?(%|[a-z]{3,12})")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


def score_arithmetic(reply: str, problem: Problem, cut_off: bool) -> Score:
    text, cut_off = first_answer(reply, cut_off, _DIGIT)
    text = _NOTE.sub("", without_latex(text))
    answer = _explicit(text, problem.question, cut_off) or (None if cut_off else _concluded(text, problem.question))
    right = answer is not None and any(same_value(answer, gold) for gold in problem.answers)
    metrics = {"answer_accuracy": float(right)}
    if derived := {round(abs(gold), 2) for gold in read_gold(comparable_steps(problem)).derived}:
        results = (match[1] for match in _RESULT.finditer(text) if not _is_operand(text, match.end()))
        predicted = {round(abs(value(found.replace(",", ""))), 2) for found in (*results, *filter(None, [answer]))}
        metrics |= overlap_metrics(len(predicted & derived), len(predicted), len(derived))
    return Score(answer, metrics)


def comparable_steps(problem: Problem) -> str:
    steps = problem.steps or ""
    return _THOUSANDS.sub("", steps) if "," in steps else steps


def _is_operand(text: str, end: int) -> bool:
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
        correction = _CORRECTION.search(text, found.end())
        if correction and not cut_off and "=" in text[correction.end() :]:
            return _concluded(text[correction.end() :], question)
        return canonical(_in_unit_asked(text, found, question))
    return None


def _in_unit_asked(text: str, found: re.Match[str], question: str) -> re.Match[str]:
    """Of `120 seconds, or 2 minutes`, the one that the question asks for."""
    link = _OR.match(text, found.end())
    other = VALUE.match(text, link.end()) if link else None
    unit = _UNIT.match(text, other.end()) if other else None
    asked = SENTENCE_GAP.split(question)[-1] if unit else ""
    return other if other and unit and unit[1].replace("%", "percent") in asked else found


def _marked_value(text: str, marker: re.Match[str], question: str) -> re.Match[str] | None:
    start, end = marker.end(), marker.end() + _WINDOW
    if marker[0].endswith("{"):
        close = text.find("}", start, end)
        return None if close < 0 else VALUE.search(text, max(start, text.rfind("=", start, close)), close + 1)
    if marker[0] == "####":
        found = _leading_value(text, start)
        return None if found is None or _HEADING.match(text, found.end()) else found
    if before := _STATED_BEFORE.search(text, max(marker.start() - 50, 0), marker.start()):
        return next(reversed(list(VALUE.finditer(text, max(before.start() - 30, 0), before.end()))), None)
    link = _LINK.match(text, start)
    # `Answer:` at the very start may be the label of the whole rationale.
    if link is None or (marker.start() < 4 and "=" in text[start:end].lstrip("*: \n").partition("\n")[0]):
        return None
    if (found := _leading_value(text, link.end())) and not _HEADING.match(text[found.end() :][:9].replace(".", "", 1)):
        return found
    filler = _FILLER.match(text, link.end())
    start = filler.end() if filler else link.end()
    sentence_end = gap.start() if (gap := SENTENCE_GAP.search(text, start, end)) else min(end, len(text))
    is_final = marker.start() > 4 or sentence_end == len(text)
    return _best_value(text, start, sentence_end, question) if is_final and text[start : start + 4] != "not " else None


def _leading_value(text: str, start: int) -> re.Match[str] | None:
    """The value right at `start`, or the result if a sum starts there."""
    filler = _FILLER.match(text, start)
    start = filler.end() if filler else start
    # An em dash or an underscore before the digits is punctuation, which `VALUE` would take for a word.
    found = VALUE.match(text, start) or (VALUE.match(text[start : start + _WINDOW]) if text[start - 1] == "_" else None)
    if found and _CONTINUES.match(text, found.end()):
        line = text[start : start + _WINDOW].partition("\n")[0].partition(". ")[0].partition(", ")[0]
        if "=" in line:
            return VALUE.search(text, start + line.rindex("="))
    return found


def _concluded(text: str, question: str) -> str | None:
    """Without a marker: the main number of the last sentence that has one."""
    text = text[-_CONCLUSION:]
    bounds = [0, *(at for gap in SENTENCE_GAP.finditer(text) for at in gap.span()), len(text)]
    sentences = list(zip(bounds[::2], bounds[1::2], strict=True))
    first_chatter = next((i for i, (start, _) in enumerate(sentences) if i and CHATTER.match(text, start)), None)
    for candidates in (sentences[:first_chatter], sentences):
        for start, end in reversed(candidates):
            if REFUSAL.search(text, start, end) and "=" not in text[start:end]:
                return None
            if not text[start:end].rstrip().endswith("?") and (found := _best_value(text, start, end, question)):
                return canonical(found)
    return None


def _best_value(text: str, start: int, end: int, question: str) -> re.Match[str] | None:
    if (equals := text.rfind("=", start, end)) >= 0 and (result := VALUE.search(text, equals, end)):
        later = _BOLD.search(text, result.end(), end) or re.compile(r"\b(?:so|or|is)\b").search(text, result.end(), end)
        return (later and VALUE.search(text, later.start(), end)) or result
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

    return max(reversed(list(_stated_values(text, start, end))), key=rank, default=None)


def _stated_values(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    for found in VALUE.finditer(text, start, end):
        is_pronoun = found[0].lower() == "one" and end - start > 5
        if not is_pronoun:
            yield found
