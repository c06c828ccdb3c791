"""Cutting a reply where the model goes on to a question of its own making."""

import re
from itertools import islice

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.cues import ADMISSION, CHECK, HESITATION
from cot_ablation.scoring.marks import MOST_MARKERS, Mark, mark_at, markers_in
from cot_ablation.scoring.score import Attempt
from cot_ablation.scoring.sentences import WINDOW
from cot_ablation.text.numbers import numbers_in
from cot_ablation.text.words import topic_words

_END_OF_TURN = re.compile(r"<\|(?:im_start|im_end|endoftext|eot_id|user)\|>")
_LABEL = re.compile(
    r"""(?: \n[*\#\s]{0,8} | [ ](?<=[.!?][ ]) | \A[*\#\s]{0,8} )
        (?: (?:Q|(?:Next[ ]q|Q)uestion|Problem|Instruction|Human|User) (?:[ ]?(?P<number>\d{1,2}))? \**:
          | \[(?:Question|INST)\]
          | (?:Question|Problem)[ ]?\d{0,2}\**\n
        )""",
    re.VERBOSE,
)
_ANSWER_LABEL = re.compile(r"\nA(?:nswer)?:")
_MAY_HAVE_LABEL = re.compile(r"Q|Problem|Next q|Instruction|INST|Human|User")
_SETS_THE_SCENE = re.compile(
    r"""\W*$ | .*:\**$ | \#                                    # a blank line or a heading
      | [-*•][ ][^=]*$                                         # a listed fact
      | \W*(?:let|sure|okay|first|to[ ]answer|we[ ]need|I[ ]need|I['’]ll)\b[^=\d]*$
      | [^=\d]*\b(?:steps|parts|(?:sub-?)?questions)\W*$       # a plan""",
    re.VERBOSE | re.IGNORECASE,
)
_NEW_TASK = re.compile(
    r"""[?？]
      | \n(?:[^\n]{0,300}\.[ ])?(?:Find|Calculate|Compute|Solve|Evaluate|Simplify|Name|Sort)[ ]""",
    re.VERBOSE,
)
_SELF_TALK = re.compile(r"\b(?:right|correct|sure|sense|[Ww]hy)\?|\b(?:I|[Ww]e|Let|But|However)\b")


def without_run_on(attempt: Attempt) -> Attempt:
    """The token cap cannot have cut off an answer that a new question follows."""
    reply = attempt.reply
    end = _end_of_turn(reply)
    if _may_run_on(reply):
        marks = _first_marks(attempt)
        end = min(end, _labelled_question(attempt, marks))
        end = min(end, _unlabelled_question(reply, marks), _further_answers(reply, marks))
    return attempt if end == len(reply) else attempt._replace(reply=reply[:end], cut_off=False)


def _may_run_on(reply: str) -> bool:
    """A quick test that spares most replies the search."""
    if "\n" in reply or "?" in reply or "？" in reply:
        return True
    return (":" in reply or "[" in reply) and _MAY_HAVE_LABEL.search(reply) is not None


def _end_of_turn(reply: str) -> int:
    token = _END_OF_TURN.search(reply, 1) if "<|" in reply else None
    return token.start() if token else len(reply)


def _first_marks(attempt: Attempt) -> list[Mark]:
    markers = markers_in(attempt.reply, attempt.form)[:MOST_MARKERS]
    if len(markers) == 1 and len(attempt.reply) - markers[0].end() < 16:
        return []  # Nothing can follow it, as in most replies
    marks = (mark_at(marker, attempt.form) for marker in markers)
    return [mark for mark in marks if mark and mark.is_firm]


def _labelled_question(attempt: Attempt, marks: list[Mark]) -> int:
    """Before any answer, a label may restate our question, or start a series of questions that lead to it."""
    reply = attempt.reply
    if not _MAY_HAVE_LABEL.search(reply):
        return len(reply)
    in_series = False
    for label in islice(_LABEL.finditer(reply), MOST_MARKERS):
        answers = [mark for mark in marks if mark.end <= label.start() + 1]
        if in_series:
            # Each question of the series may have an `Answer:` of its own.
            if any(not reply.startswith("Answer", mark.start) or _is_final(reply, mark) for mark in answers):
                return label.start()
        elif answers:
            return label.start()
        else:
            asked = reply[label.end() : label.end() + WINDOW].strip("* \n").partition("\n")[0]
            in_series = _opens_series(label, asked, attempt.problem.question)
            if not in_series and not _restates(asked, attempt.problem):
                return label.start()
    return len(reply)


def _opens_series(label: re.Match[str], asked: str, question: str) -> bool:
    if topic_words(question) <= topic_words(asked):
        return False
    lines_before = label.string[: label.start()][-WINDOW:].splitlines()
    return label["number"] == "1" or all(map(_SETS_THE_SCENE.match, lines_before))


def _restates(asked: str, problem: Problem) -> bool:
    """It brings no new number and no new topic. A new word problem would need numbers, whatever its words."""
    asked = asked.partition("?")[0]
    given, stated = set(numbers_in(problem.question)), set(numbers_in(asked))
    if not asked or not stated <= given:
        return False
    is_word_problem = len(given) > 1 and not problem.choices
    return (is_word_problem and not stated) or topic_words(asked) <= topic_words(problem.question)


def _further_answers(reply: str, marks: list[Mark]) -> int:
    """A model may also go on with one `Answer:` after another, to questions that it leaves out."""
    if not marks or "?" in reply[: marks[0].start]:
        return len(reply)
    labels = list(islice(_ANSWER_LABEL.finditer(reply, marks[0].end), 2))
    if len(labels) < 2 or _has_second_thoughts(reply[marks[0].end : labels[-1].start()]):
        return len(reply)
    return labels[0].start() if reply[marks[0].end : labels[0].start()].isspace() else len(reply)


def _has_second_thoughts(text: str) -> bool:
    return any(cue.search(text) for cue in (_SELF_TALK, HESITATION, ADMISSION, CHECK))


def _is_final(reply: str, mark: Mark) -> bool:
    return reply.endswith(("final ", "Final "), 0, mark.start)


def _unlabelled_question(reply: str, marks: list[Mark]) -> int:
    """The end of the first answer, if a new task follows it rather than second thoughts."""
    first = next((mark for mark in marks if not mark.may_be_label or len(mark.statement) < 20), None)
    if first is None or "?" in reply[: first.start]:
        return len(reply)  # A reply that has put questions to itself may well put another.
    following = next((mark.start for mark in marks if mark.start >= first.end), len(reply))
    task = _NEW_TASK.search(reply, first.end, min(following, first.end + WINDOW))
    if task is None:
        return len(reply)
    between = reply[first.end : task.end()]
    if _has_second_thoughts(between):
        return len(reply)
    line_end = between.find("\n")
    return first.end + max(line_end, 0)
