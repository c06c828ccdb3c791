"""Reading a number as the answer."""

import re

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.expressions import evaluate, leading_calculation, with_counts_worked_out
from cot_ablation.scoring.main_number import is_circumstance, is_given, main_number
from cot_ablation.scoring.marks import Mark
from cot_ablation.scoring.rules import Reader
from cot_ablation.scoring.sentences import declines, opening_phrase, past, sentences_of
from cot_ablation.text.values import VALUE, canonical, ordinal_at, same_value

_PLAIN_INTEGER = re.compile(r"\$?([1-9]\d{0,30})\.?")
_FILLER = re.compile(
    r"""(?>(?: [\s*_`"'“\[:=≈~,>—] | \((?![^()]{1,40}\)[ ]?[-+*/^]) | \$(?!\d) | \\boxed\{   # mark-up
             | \b[a-zA-Z][ ]?=                                                               # x =
             | \b(?:about|approximately|around|roughly|exactly|just|only|still|indeed|actually
                   |therefore|thus|then|simply|either|between|equal[ ]to|a[ ]total[ ]of)\b
        ){0,24})""",
    re.VERBOSE,
)
_NO_NUMBER = re.compile(r"(?:infinit|undefined|unknown|impossible|indetermin|none\b|∞|\\infty)", re.IGNORECASE)
_ALGEBRA = re.compile(
    r"""[a-z][ ]?[-+][ ]?\d | [nxy](?:\^|\W*$)       # 2n + 1 and 3x, unlike 54m^2
      | [ ]?[-+*][ ]?[a-z]\b(?![ '’]\w)              # 5 + k
      | \^(?!\{?[ ]?(?:st|nd|rd|th))                 # 2^n, unlike 12^{th}
      | [ ]?\\(?:sqrt|pi|log|ln|sin|cos|tan|pm)      # what `evaluate` could not work out""",
    re.VERBOSE,
)
_SUM_GOES_ON = re.compile(
    r"""[ )%A-Za-z]{0,16}?          # past any unit,
        (?:[-+*/×÷−^=]|\bx\b)       # an operator
        [ ]?[($]{0,2}\.?\d          # and another number""",
    re.VERBOSE,
)
_STANDS_ALONE = re.compile(r"[%*]{0,3}(?: [a-z]{1,15})?(?:[,.;<]| \(|$)")
_END_OF_CLAUSE = re.compile(r", |; | \(| (?:because|since|as|which)\b")
_ALTERNATIVE = re.compile(
    r"""(?P<unit>[ ]?%|(?:[ ]{1,2}(?!(?:or|and|to)\b)[a-z]{1,12}){0,2}) [$*]{0,2}
        (?: ,?[ ]{1,3}\(?(?P<word>or|and|to)[ ]{1,3}(?:(?:maybe|perhaps|possibly)[ ])? | ,[ ]? )
        [$*]{0,2}(?:[a-z][ ]?=[ ]?)?""",
    re.VERBOSE,
)
_OR = re.compile(r"\bor ")
_UNIT = re.compile(r" ?%| {1,2}(?!(?:if|or|and|depending)\b)[a-z]{1,12}")
_TWO_INTEGERS = re.compile(r"(?<![\d./])\d+ or \$?\d+(?![\d/%]|\.\d)")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?\b)")
_ORDINAL_DIGITS = re.compile(r"\b[0-9]{1,9}(?:st|nd|rd|th)\b")
_POWER_OR_ROOT = re.compile(
    r"""(?<![\d.])[\d.]{0,20}                   # the base or factor
        (?: (?<=\d)(?:\^|\\pi|π) | \\sqrt | √ )
        \{?\d*""",
    re.VERBOSE,
)
_ASKS_FOR_RANK = re.compile(r"\b(?:[Ww]hat|[Ww]hich) (?:place|position|rank|floor|day|row|grade)\b")


def is_operand(text: str, end: int) -> bool:
    """Whether the number that ends here is the start of a further sum."""
    follows = _SUM_GOES_ON.match(text, end)
    return follows is not None and "=" not in follows[0]


def _marked(mark: Mark, problem: Problem) -> str | None:
    if plain := _PLAIN_INTEGER.fullmatch(mark.statement):
        return plain[1]
    text = past(_FILLER, mark.statement)
    if mark.rule == "exemplar form":
        text = _DECIMAL_COMMA.sub(".", text)
    if mark.rule == "boxed":
        text = with_counts_worked_out(past(_FILLER, text.rpartition("=")[2]))
    found = VALUE.match(text)
    if mark.may_be_label and not (found and _STANDS_ALONE.match(text, found.end())):
        return None
    calculation = leading_calculation(text)
    first_clause = text.partition(", ")[0]
    if "=" in first_clause and (calculation or (found and _SUM_GOES_ON.match(text, found.end()))):
        result = VALUE.search(text, first_clause.rindex("="))
        return _leading_value(result, problem.question) if result else None
    if calculation and not (found and len(calculation) <= found.end()):
        return evaluate(calculation)
    if found:
        return _leading_value(found, problem.question)
    if _NO_NUMBER.match(text) or declines(text) or (mark.rule == "boxed" and "\\" in text):
        return None
    return ordinal_at(text.removeprefix("the ")) or _main_value(text, problem.question)


def _canonical(found: re.Match[str] | None) -> str | None:
    return canonical(found) if found else None


def _leading_value(found: re.Match[str], question: str) -> str | None:
    """The value that opens a statement, unless the words after it make something else of it."""
    text = found.string
    if _ALGEBRA.match(text, found.end()):
        return None
    link = _ALTERNATIVE.match(text, found.end())
    if link and (other := VALUE.match(text, link.end())):
        return _one_of_two(found, link, other, question)
    # `12 pencils cost $18` opens on a number from the question.
    if found.start() == 0 and is_given(found, question):
        main = main_number(_END_OF_CLAUSE.split(text, maxsplit=1)[0], question)
        if main and not is_given(main, question) and not is_circumstance(main):
            return canonical(main)
    return canonical(found)


def _one_of_two(first: re.Match[str], link: re.Match[str], second: re.Match[str], question: str) -> str | None:
    """`8 or 9` is no answer. Of `120 seconds, or 2 minutes` it is the one that the question asks for."""
    one, other = canonical(first), canonical(second)
    if one is None or other is None or same_value(one, other):
        return one
    text = first.string
    unit = _UNIT.match(text, second.end())
    first_unit, second_unit = link["unit"].strip(), unit[0].strip() if unit else ""
    is_other_unit = bool(second_unit) and second_unit not in first_unit.split()
    if (first_unit and is_other_unit) or (first_unit == "%") != (second_unit == "%"):
        return _in_unit_asked(text, first.end(), question) or one
    is_list = link["word"] in ("or", "to") or not text[(unit or second).end() :].strip(" .*$)]")
    return None if is_list else one


def _in_unit_asked(text: str, start: int, question: str) -> str | None:
    link = _OR.search(text, start)
    found = VALUE.match(text, link.end()) if link else None
    unit = _UNIT.match(text, found.end()) if found else None
    if unit is None:
        return None
    name = unit[0].strip().replace("%", "percent")
    is_asked = len(name) > 2 and any(name in sentence for sentence in sentences_of(question)[-1:])
    return _canonical(found) if is_asked else None


def _main_value(sentence: str, question: str) -> str | None:
    found = main_number(sentence, question)
    ordinals = [ordinal for ordinal in _ORDINAL_DIGITS.findall(sentence) if ordinal not in question]
    if ordinals and (found is None or _ASKS_FOR_RANK.search(question)):
        return ordinal_at(ordinals[-1])
    if found and (power := _POWER_OR_ROOT.search(sentence)) and power.start() <= found.start() < power.end():
        calculation = leading_calculation(sentence[power.start() :])
        return evaluate(calculation) if calculation else None
    return _canonical(found)


def _bare(reply: str, problem: Problem) -> str | None:
    phrase = opening_phrase(reply)
    if phrase is None:
        return None
    text = past(_FILLER, phrase)
    found = VALUE.match(text)
    if len(reply) <= len(phrase) + 1:
        return _marked(Mark("bare", text), problem) if found or ordinal_at(text) else None
    # With more to follow, `Five broke.` is a step, and `**43 jars**` the answer.
    is_set_off = phrase.startswith("**") or len(phrase.split()) < (2 if found and found["words"] else 3)
    return canonical(found) if found and is_set_off and not VALUE.search(text, found.end()) else None


def _concluded(sentences: list[str], problem: Problem) -> str | None:
    """The main number of the last sentence that has one."""
    if declines(sentences[0]) and not any("=" in sentence for sentence in sentences):
        return None
    for sentence in reversed(sentences):
        if declines(sentence):
            return None
        if value := _main_value(sentence, problem.question):
            return None if _offers_two(sentence) else value
    return None


def _offers_two(sentence: str) -> bool:
    return "=" not in sentence and _TWO_INTEGERS.search(sentence) is not None


NUMBER = Reader(_marked, _bare, _concluded)
