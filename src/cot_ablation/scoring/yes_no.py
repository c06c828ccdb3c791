"""Questions that are answered with yes or no, true or false."""

import re

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.marks import Mark
from cot_ablation.scoring.rules import Reader, extract, own_text
from cot_ablation.scoring.score import Attempt, Score
from cot_ablation.scoring.sentences import WINDOW, first_sentence

_YES = "yes true ja wahr oui vrai sí sì sim да 是 是的 对 はい"
_NO = "no false nein falsch non faux não нет 否 不是 不 不对 いいえ"
_MEANINGS = dict.fromkeys(_YES.split(), "yes") | dict.fromkeys(_NO.split(), "no")
_WORD = rf"(?P<negated>not[ ])?(?P<word>{'|'.join(_MEANINGS)})(?![\w-])"
_FILLER = r"(?:\W|_|\b(?:so|therefore|thus|hence|then|a|clear|clearly|definitely|probably|most|likely|still)\b){0,20}"
_FLAGS = re.VERBOSE | re.IGNORECASE

_OPENS = re.compile(rf"{_FILLER}{_WORD}", _FLAGS)
# `No, it sinks`, unlike `No fish can fly`.
_OPENS_ALONE = re.compile(rf"{_FILLER}{_WORD}(?![ ](?!(?:because|since|as|it|they|he|she|you|the|there)\b)\w)", _FLAGS)
_PREDICATE = re.compile(
    rf"""(?:\b(?:is|be|to|as|say|was)|[=:,—]) (?:[ ](?:therefore|thus|indeed))? [ ]   # the claim is
         [*"'`]{{0,2}} {_WORD} [*"'`]{{0,2}}                                           # true,
         (?:[.!,]|$|[ ](?:because|since))                                              # and the clause ends there""",
    _FLAGS,
)
_BOTH = re.compile(rf"\b(?:yes|no|true|false)\W{{0,3}}(?:\b(?:or|and)\b|/)\W{{0,3}}{_WORD}(?![ ]\w)", _FLAGS)
_QUALITIES = "plausible|possible|valid|correct"
_ASKS_JUDGEMENT = re.compile(rf"\bis\b[^.?]{{0,80}}(?<!not) ({_QUALITIES})\b[^.?]{{0,200}}\?")
_JUDGEMENT = re.compile(
    rf"""\b(?:is|seems) (?:[ ](?:therefore|thus|indeed))? (?P<negated>[ ]not|n['’]t)? [ ]
        \**(?P<opposite>i[mn])? (?P<word>{_QUALITIES})\** (?:[.!]|$|,?[ ](?:because|since))""",
    _FLAGS,
)
_UNDECIDED = re.compile(r"\W*no (?:one|way|answer|idea|solution|clear|definit)", re.IGNORECASE)


def score_yes_no(attempt: Attempt) -> Score:
    answer, rule = extract(own_text(attempt), YES_OR_NO)
    return Score(answer, {"answer_accuracy": float(answer in attempt.problem.answers)}, rule)


def _meaning(found: re.Match[str] | None) -> str | None:
    if found is None or _BOTH.search(found.string) or _UNDECIDED.match(found.string):
        return None
    meaning = _MEANINGS.get(found["word"].lower())
    if meaning and found["negated"]:
        return "no" if meaning == "yes" else "yes"
    return meaning


def _in_sentence(sentence: str) -> str | None:
    predicates = list(_PREDICATE.finditer(sentence))
    return _meaning(_OPENS_ALONE.match(sentence) or (predicates[-1] if predicates else None))


def _in_words_of(question: str, sentence: str) -> str | None:
    """`So it is not plausible` answers `Is it plausible?`"""
    found = _JUDGEMENT.search(sentence)
    if found is None or found["word"].lower() not in _ASKS_JUDGEMENT.findall(question.lower()):
        return None
    return "yes" if bool(found["negated"]) == bool(found["opposite"]) else "no"


def _marked(mark: Mark, problem: Problem) -> str | None:
    if mark.may_be_label:
        return _meaning(_OPENS_ALONE.match(mark.statement))
    stated = _meaning(_OPENS.match(mark.statement)) or _in_sentence(mark.statement)
    return stated or _in_words_of(problem.question, f"is {mark.statement}")


def _bare(reply: str, problem: Problem) -> str | None:
    return _meaning(_OPENS_ALONE.match(first_sentence(reply[:WINDOW])))


def _concluded(sentences: list[str], problem: Problem) -> str | None:
    """The last sentence, or one before it that opens on the word."""
    earlier = (_meaning(_OPENS_ALONE.match(sentence)) for sentence in reversed(sentences[:-1]))
    stated = _in_sentence(sentences[-1]) or next(filter(None, earlier), None)
    return stated or _in_words_of(problem.question, sentences[-1])


YES_OR_NO = Reader(_marked, _bare, _concluded)
