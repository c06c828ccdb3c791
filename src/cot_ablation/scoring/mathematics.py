"""Answers in LaTeX, as in MATH, which are right when they are equivalent to the gold."""

import re

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.equivalence import are_equivalent
from cot_ablation.scoring.main_number import main_number
from cot_ablation.scoring.marks import Mark
from cot_ablation.scoring.rules import Reader, extract
from cot_ablation.scoring.run_on import without_run_on
from cot_ablation.scoring.score import Attempt, Score
from cot_ablation.scoring.sentences import WINDOW, declines
from cot_ablation.text.values import canonical

_FORMULA = re.compile(
    r"""(?<!\\)\$\$? ((?:\\.|[^$\\])+) \$\$?     # between dollar signs that are no currency
      | \\\( (.+?) \\\)
      | \\\[ (.+?) \\\]""",
    re.VERBOSE,
)
_JOINS_FORMULAS = re.compile(r",? (?:and|or) |, ?")
_WORD = re.compile(
    r"""(?<![\\{a-zA-Z])                         # no command,
        (?!(?:sqrt|sin|cos|tan|log|exp|and)\b)   # no function or link of a list,
        [a-zA-Z]{3,}\b                           # longer than a product of variables,
        (?![^{}]{0,40}\})                        # and not within braces""",
    re.VERBOSE,
)
_AFTERWORD = re.compile(r",? (?:because|since|which|where)\b.*|</answer>.*")
_DELIMITERS_ONLY = re.compile(r"[\s$\\\[\].]*")


def score_math(attempt: Attempt) -> Score:
    answer, rule = extract(without_run_on(attempt), _LATEX)
    is_right = answer is not None and any(are_equivalent(gold, answer) for gold in attempt.problem.answers)
    return Score(answer, {"answer_accuracy": float(is_right)}, rule)


def _formulas(text: str) -> list[str]:
    """What stands between delimiters. A list such as `$1$ and $2$` is one formula."""
    formulas: list[str] = []
    end = 0
    for found in _FORMULA.finditer(text):
        formula = found[found.lastindex or 0].strip().rstrip(".,")
        if formulas and _JOINS_FORMULAS.fullmatch(text, end, found.start()):
            formula = f"{formulas.pop()}, {formula}"
        formulas.append(formula)
        end = found.end()
    return formulas


def _undelimited(text: str) -> str | None:
    return text.replace("**", "").strip(" $.") or None


def _in_prose(sentence: str, problem: Problem) -> str | None:
    """The last formula, or what follows the last word, or the main number. Those from the question come last."""
    formulas = _formulas(sentence)
    if new := [formula for formula in formulas if len(formula) < 2 or formula not in problem.question]:
        return new[-1]
    ending = re.split(r"\b(?:is|are|equals)\b:?", sentence)[-1]
    if not formulas and not _WORD.search(ending) and re.search(r"\d|\\", ending):
        return _undelimited(ending)
    number = main_number(_FORMULA.sub("", sentence), problem.question)
    return (number and canonical(number)) or next(reversed(formulas), None)


def _marked(mark: Mark, problem: Problem) -> str | None:
    if mark.rule == "boxed":
        return mark.statement or None
    text = _AFTERWORD.sub("", mark.statement).lstrip("* ")
    has_words = _WORD.search(_FORMULA.sub("", text)) is not None
    if (mark.may_be_label and has_words) or declines(text):
        return None
    if _FORMULA.match(text):
        return _formulas(text)[0] or None
    if not has_words:
        return _undelimited(text)
    before_words = _WORD.split(text, maxsplit=1)[0]
    if re.search(r"\d", before_words):  # The words are its unit
        return _undelimited(before_words.rstrip(" ,("))
    # A short phrase may be the answer, as `even` or a name is.
    return _in_prose(text, problem) or (_undelimited(text) if len(text.split()) <= 3 else None)


def _bare(reply: str, problem: Problem) -> str | None:
    is_one_line = "\n" not in reply and len(reply) < WINDOW
    if is_one_line and (len(reply.split()) == 1 or not _WORD.search(_FORMULA.sub("", reply))):
        return _marked(Mark("bare", reply), problem)
    return None


def _concluded(sentences: list[str], problem: Problem) -> str | None:
    """A displayed formula may have its delimiters on lines of their own."""
    last = next((sentence for sentence in reversed(sentences) if not _DELIMITERS_ONLY.fullmatch(sentence)), "")
    return _in_prose(last, problem)


_LATEX = Reader(_marked, _bare, _concluded)
