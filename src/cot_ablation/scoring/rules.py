"""The rules that find a reply's answer, in order of priority. Every task uses them, with a reader of its own."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from cot_ablation.core.problem import Problem
from cot_ablation.core.results import WEAKEST_RULE
from cot_ablation.scoring import cues
from cot_ablation.scoring.cleaning import without_latex
from cot_ablation.scoring.marks import Mark, marks_from_last
from cot_ablation.scoring.run_on import without_run_on
from cot_ablation.scoring.score import Attempt
from cot_ablation.scoring.sentences import WINDOW, closing_sentences, declines, first_sentence, sentences_of


class Reader(NamedTuple):
    """How one kind of answer is read. Each function gives None where it finds none."""

    marked: Callable[[Mark, Problem], str | None]
    """From what the reply has marked as its answer."""
    bare: Callable[[str, Problem], str | None]
    """From a reply that gives its answer alone, or ahead of any explanation."""
    concluded: Callable[[list[str], Problem], str | None]
    """From the closing sentences, of which there is at least one."""


class Extraction(NamedTuple):
    answer: str | None
    """None also where a rule has found that the reply commits to no answer."""
    rule: str | None


def own_text(attempt: Attempt) -> Attempt:
    """The part of the reply that answers our question, without LaTeX."""
    attempt = without_run_on(attempt)
    plain = without_latex(attempt.reply)
    return attempt if plain is attempt.reply else attempt._replace(reply=plain, with_latex=attempt.reply)


def extract(attempt: Attempt, reader: Reader) -> Extraction:
    for rule in (_by_pattern, _by_last_mark, _by_bare_answer, _by_conclusion):
        if extraction := rule(attempt, reader):
            return extraction
    return Extraction(None, None)


def _by_pattern(attempt: Attempt, reader: Reader) -> Extraction | None:
    """The last match of the dataset's `answer_pattern`: its first group that took part, or all of it."""
    pattern = attempt.form.pattern
    if pattern is None:
        return None
    written = attempt._replace(reply=attempt.with_latex or attempt.reply)
    for found in reversed(list(pattern.finditer(written.reply))):
        stated = next((group for group in found.groups() if group is not None), found[0]).strip()[:WINDOW]
        if attempt.with_latex:
            stated = without_latex(stated).strip()
        mark = Mark("pattern", stated, stated, found.start(), found.end())
        if stated and not _is_unfinished(mark, written):
            if _is_draft(mark, written):
                return Extraction(None, "draft")
            return Extraction(reader.marked(mark, attempt.problem), mark.rule)
    return None


def _by_last_mark(attempt: Attempt, reader: Reader) -> Extraction | None:
    """The last marked answer, unless the reply takes it back. An aside counts only if nothing else is marked."""
    last_aside = None
    for mark in marks_from_last(attempt.reply, attempt.form):
        if _is_unfinished(mark, attempt):
            continue
        answer = reader.marked(mark, attempt.problem)
        if answer is None:
            if mark.is_firm and _is_meant_as_answer(mark, attempt):
                return Extraction(None, mark.rule)
        elif _is_draft(mark, attempt):
            return Extraction(None, "draft")
        elif mark.is_firm:
            return _correction(mark, attempt, reader) or Extraction(answer, mark.rule)
        elif last_aside is None:
            last_aside = Extraction(answer, mark.rule)
    return last_aside


def _by_bare_answer(attempt: Attempt, reader: Reader) -> Extraction | None:
    answer = None if attempt.cut_off else reader.bare(attempt.reply.strip(), attempt.problem)
    return Extraction(answer, "bare") if answer else None


def _by_conclusion(attempt: Attempt, reader: Reader) -> Extraction | None:
    answer = None if attempt.cut_off else _concluded(attempt.reply, attempt.problem, reader)
    return Extraction(answer, WEAKEST_RULE) if answer else None


def _concluded(text: str, problem: Problem, reader: Reader) -> str | None:
    sentences = closing_sentences(text)
    return reader.concluded(sentences, problem) if sentences else None


def _is_unfinished(mark: Mark, attempt: Attempt) -> bool:
    """`The answer is 4` may have been on its way to 43."""
    if not attempt.cut_off or mark.rule == "boxed":
        return False
    return mark.end == len(attempt.reply) and not attempt.reply.endswith((".", "。"))


def _is_draft(mark: Mark, attempt: Attempt) -> bool:
    """Where a chat template opens the thinking, a reply that is cut off in it has no tag to show that."""
    if not attempt.cut_off:
        return False
    around = attempt.reply[max(mark.start - 20, 0) : mark.end + WINDOW]
    return bool(cues.THINKING_ALOUD.match(attempt.reply) or cues.DELIBERATION.search(around))


def _is_meant_as_answer(mark: Mark, attempt: Attempt) -> bool:
    """An empty box, `infinitely many` or `8 or 9` is the reply's last word, and no reason to look further back."""
    if mark.rule == "boxed":
        return True
    if mark.may_be_label:
        return False
    rest = attempt.reply[mark.end : mark.end + WINDOW]
    goes_on = "=" in rest or any(map(cues.CONCLUDES.match, sentences_of(rest)))
    is_short = len(mark.statement.partition(",")[0].split()) <= 6
    return not goes_on and (is_short or declines(mark.statement))


def _correction(mark: Mark, attempt: Attempt, reader: Reader) -> Extraction | None:
    """What the text after a marked answer puts in its place, without marking it as firmly."""
    rest = attempt.reply[mark.end : mark.end + 2 * WINDOW]
    if len(rest) < 8 or attempt.cut_off:
        return None
    answer = _restated(rest, attempt.problem, reader) or _reworked(rest, attempt, reader)
    if answer or cues.RETRACTION.search(first_sentence(rest.lstrip(".*$ \n"))):
        return Extraction(answer, "correction")
    return None


def _restated(rest: str, problem: Problem, reader: Reader) -> str | None:
    """As in `Wait, no, it's 43.`"""
    for cue in reversed(list(islice(cues.HESITATION.finditer(rest), 10))):
        statement = first_sentence(rest[cue.end() :])
        is_direct = cue["restates"] or "mean" in cue[0] or len(statement.split()) == 1
        if is_direct and not cues.RETRACTION.search(cue[0] + statement):
            return reader.marked(Mark("correction", statement, statement), problem)
    return None


def _reworked(rest: str, attempt: Attempt, reader: Reader) -> str | None:
    """The new conclusion after an admitted error, or after second thoughts that are no mere check."""
    cue = cues.ADMISSION.search(rest)
    if cue is None:
        cue = cues.HESITATION.search(rest)
        if cue is None or cues.CHECK.search(rest):
            return None
    reworking = rest[cue.end() :]
    if marked := next(marks_from_last(reworking, attempt.form), None):
        return reader.marked(marked, attempt.problem)
    sentences = sentences_of(reworking)
    has_new_result = "=" in reworking or any(map(cues.CONCLUDES.match, sentences))
    says_more = len(sentences) > 1 or reworking.startswith(":") or ", so " in reworking
    if has_new_result or (cue.re is cues.ADMISSION and says_more):
        return _concluded(reworking, attempt.problem, reader)
    return None
