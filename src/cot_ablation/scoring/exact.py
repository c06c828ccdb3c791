"""Symbolic answers, such as letters, lists of words and brackets, which must match the gold symbol for symbol."""

import re

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.marks import Mark
from cot_ablation.scoring.relations import relation_in
from cot_ablation.scoring.rules import Reader, extract
from cot_ablation.scoring.run_on import without_run_on
from cot_ablation.scoring.score import Attempt, Score, mention_metrics
from cot_ablation.scoring.sentences import WINDOW, declines, sentences_of

_SET_OFF = re.compile(
    r"""\*\*(.+?)\*\* | `+(.+?)`+ | \$(.+?)\$      # bold, code or a formula
      | "(.+?)" | “(.+?)” | (?<!\w)'(.+?)'(?!\w)   # quotes, which an apostrophe is not""",
    re.VERBOSE,
)
_TYPE_FACE = re.compile(r"\\(?:text|math)[a-z]{0,4}\{([^{}]*)\}")
_AFTERWORD = re.compile(
    r""",?[ ](?:because|since|which[ ]is)\b.*
      | </answer>.*
      | (?<=[\w*])[ ]\((?!or\b)[A-Za-z]{2}[^()]*\)\.?$   # a remark in brackets, unlike brackets as the answer""",
    re.VERBOSE,
)
_QUALIFIER = re.compile(
    r"""^[A-Z][a-z]+day,[ ]                       # a weekday before a date
      | ,?[ ]in[ ](?!.*\b(?:or|and|but)\b).*      # a format or a place after it""",
    re.VERBOSE,
)
_LEADS_TO_ANSWER = re.compile(r"(?:(?<!\d):|\b(?:is|are|gives(?: us)?|get|yields|becomes|spells)\b:?) ")
_SYMBOL = re.compile(r"\w+|[^\s,]")


def score_exact(attempt: Attempt) -> Score:
    attempt = without_run_on(attempt)
    answer, rule = extract(attempt, _SYMBOLS)
    is_right = answer is not None and _is_accepted(answer, attempt.problem)
    return Score(answer, {"answer_accuracy": float(is_right)} | mention_metrics(attempt, _symbols), rule)


def _is_accepted(text: str, problem: Problem) -> bool:
    """A gold that is one word may be spelt with spaces in it."""
    said = _symbols(text)
    unspaced = _symbols("".join(text.split()))
    return any(_symbols(gold) == (unspaced if gold.isalpha() else said) for gold in problem.answers)


def _symbols(text: str) -> list[str]:
    """Case, commas, spacing and a closing full stop are a matter of style."""
    return _SYMBOL.findall(text.casefold().removesuffix(".")) or [text]


def _unwrapped(text: str, problem: Problem) -> str | None:
    """Without the quotes, mark-up, punctuation and remarks around it, unless the gold has them too."""
    if not _is_accepted(text, problem):
        text = _AFTERWORD.sub("", _TYPE_FACE.sub(r"\1", text))
        for _ in range(2):  # Quotes within bold
            text = _SET_OFF.sub(lambda found: found[found.lastindex or 0], text)
        text = text.replace("\\{", "{").replace("\\}", "}").rstrip(".。 ").removesuffix("**")
        cores = (relation_in(text, problem.question), _QUALIFIER.sub("", text))
        text = next((core for core in cores if core and _is_accepted(core, problem)), text)
    return text.strip().removesuffix(".") or None


def _is_prose(text: str) -> bool:
    return _LEADS_TO_ANSWER.search(text) is not None or declines(text)


def _marked(mark: Mark, problem: Problem) -> str | None:
    if _is_accepted(mark.line, problem):
        return _unwrapped(mark.line, problem)
    if mark.may_be_label and len(mark.statement.split()) > 3 and mark.statement.endswith("."):
        return None
    answer = _unwrapped(mark.statement, problem)
    return None if answer and declines(answer) else answer


def _bare(reply: str, problem: Problem) -> str | None:
    """A reply of one line that is no sentence, or a first paragraph that is none."""
    if _is_accepted(reply, problem):
        return _unwrapped(reply, problem)
    opening, _, rest = reply[:WINDOW].partition("\n\n")
    is_one_phrase = len(sentences_of(opening)) == 1 and not _is_prose(opening)
    is_heading = opening.startswith("#") or opening.rstrip("*").endswith((":", ".", "!"))
    return _unwrapped(opening, problem) if is_one_phrase and not (rest and is_heading) else None


def _concluded(sentences: list[str], problem: Problem) -> str | None:
    """What the last sentence leads up to, or sets off in quotes or bold. After a colon it may be the answer itself."""
    sentence = sentences[-1]
    if len(sentences) > 1 and sentences[-2].rstrip("*").endswith(":"):
        return _unwrapped(sentence, problem)
    *lead_in, ending = _LEADS_TO_ANSWER.split(sentence)
    if lead_in:
        return _unwrapped(ending, problem)
    set_off = [found[0] for found in _SET_OFF.finditer(sentence)]
    return _unwrapped(set_off[-1], problem) if set_off else None


_SYMBOLS = Reader(_marked, _bare, _concluded)
