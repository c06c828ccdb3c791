"""The robust scoring for QA, with SQuAD's normalisation and token F1."""

import re
import unicodedata
from collections import Counter

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.cleaning import CHATTER, CORRECTED, REFUSAL, first_answer, leading_answer, without_latex
from cot_ablation.scoring.score import Score
from cot_ablation.text.words import SENTENCE_GAP, shares_topic, topic_words

_WINDOW = 400
_CONCLUSION = 2000
_SUBSTANCE = re.compile(r"\w(?:[.!]|[ \t]{0,9}\n)")
_MARKER = re.compile(
    r"""(?<!this[ ])(?<!that[ ])(?<!can[ ])(?<!to[ ])(?<!not[ ])(?<!n't[ ])\banswer\b
    (?:[ ]?\([^()\n]{0,120}\)|[ ]to[ ](?:the|this|your)[ ]question)?[*_",]{0,3}
    (?:[ ](?:is|was|would[ ]be|should[ ]be|must[ ]be)\b(?![ ]not\b)[*_]{0,2}[ ]?:?|[ ]?[:=—>]|[ ][-–][ ]|[ ]{0,3}\n)
    |\\boxed\{""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENING = re.compile(r"(?>(?:[\s*_`#>]|[-•] |(?:therefore|thus|actually|probably|most likely|that)\b,?){0,20})")
_EMPHASIS = re.compile(r"\*\*([^*\n]{1,200})\*\*")
_CLOSING = re.compile(r"\*\*|</|\}|,? (?:not|which|because|since|who|where|although)\b(?= [a-zA-Z])| \(| [—–] |; ")
_ENDS_ABBREVIATED = re.compile(r"\b(?:[A-Z]|Jr|Sr|Inc|Ltd|Co|Bros)\.$")
_NEW_SENTENCE = re.compile(r"(?<=\.) (?=(?:He|She|It|They|The|This|That|I|Would|Let|Wait|Do) )")
_COPULA = re.compile(
    r"(?: (?:is|was|are|were|would be|lies|stands)|(?<=\bIt)['’]s|(?<=\bThat)['’]s)"
    r"(?: (?:born|[a-z]{2,12}ed|written|found|built))?(?: (?:in|by|on|at|after))? "
)
_ELABORATION = re.compile(r"(?:He|She|It|Its|They|His|Her|This|That|There)\b")
_PUNCTUATION = re.compile(r"[\u0300-\u036f]|(?<=\w)['’.,](?=\w)")
_WORD = re.compile(r"[^\W_]+")


def score_qa(reply: str, problem: Problem, cut_off: bool) -> Score:
    text, cut_off = first_answer(reply, cut_off, _SUBSTANCE)
    text = without_latex(text).strip()
    answer = _extract(text, problem.question, cut_off)
    metrics = {"answer_f1": max(_token_f1(answer or "", gold) for gold in problem.answers)}
    if problem.entities is not None:
        said = f" {' '.join(_tokens(text))} "
        found = [
            any(f" {' '.join(_tokens(name))} " in said for name in names)
            for names in (*problem.entities, problem.answers)
        ]
        metrics["inter_recall"] = sum(found) / len(found)
    return Score(answer, metrics)


def _tokens(text: str) -> list[str]:
    """Without case, accents, punctuation or articles. Initials join up, so `J. K.` equals `JK`."""
    text = re.sub(r"\b([A-Z]\.) (?=[A-Z]\.)", r"\1", re.sub(r"['’]s\b", "", text))
    words = _WORD.findall(_PUNCTUATION.sub("", unicodedata.normalize("NFKD", text.casefold())))
    return [word for word in words if word not in ("a", "an", "the")] or words


def _token_f1(predicted: str, gold: str) -> float:
    ours, theirs = Counter(_tokens(predicted)), Counter(_tokens(gold))
    shared = (ours & theirs).total()
    return 2 * shared / (ours.total() + theirs.total()) if shared else 0.0


def _extract(text: str, question: str, cut_off: bool) -> str | None:
    for marker in reversed(list(_MARKER.finditer(text))[-50:]):
        sentence, *more = _sentences_from(text, marker.end())
        # `Answer:` at the very start may be the label of the whole rationale.
        is_label = marker.start() < 4 and bool(more) and len(sentence.split()) > 4 and bool(_COPULA.search(sentence))
        unfinished = cut_off and not more and not sentence.endswith(".")
        if sentence and not is_label and not unfinished:
            cues = [cue for cue in CORRECTED.finditer(text, marker.end(), marker.end() + _WINDOW) if cue["restates"]]
            sentence = _sentences_from(text, cues[-1].end())[0] if cues else sentence
            return None if REFUSAL.search(sentence) else _named_in(sentence, question)
    return None if cut_off else _concluded(text, question)


def _concluded(text: str, question: str) -> str | None:
    """Without a marker: a bare name up front, or the last sentence that is no afterthought."""
    sentences = [s for s in _sentences(text[-_CONCLUSION:]) if not CHATTER.match(s) and not s.endswith("?")]
    if not sentences or REFUSAL.search(sentences[-1]):
        return None
    if (lead := leading_answer(text)) and not _COPULA.search(lead) and lead.rstrip(".") in sentences[0]:
        return _named_in(sentences[0], question)
    sentence = next((s for s in reversed(sentences) if not _ELABORATION.match(s)), sentences[0])
    if REFUSAL.search(sentences[0]) and not shares_topic(sentence, topic_words(question)):
        return None
    bold = [name for name in _EMPHASIS.findall(sentence) if name.lower() not in question.lower()]
    return _named_in(bold[-1] if bold else sentence, question)


def _sentences_from(text: str, start: int) -> list[str]:
    opening = _OPENING.match(text, start)
    start = opening.end() if opening else start
    return _sentences(text[start : start + _WINDOW]) or [""]


def _sentences(text: str) -> list[str]:
    return [part for piece in SENTENCE_GAP.split(text) for part in _NEW_SENTENCE.split(piece) if part.strip()]


def _named_in(sentence: str, question: str) -> str | None:
    """The name in a sentence: of `The capital of Peru is Lima`, the side that the question lacks."""
    if copulas := list(_COPULA.finditer(sentence)):
        sides = [sentence[copulas[-1].end() :], sentence[: copulas[0].start()]]
        asked = topic_words(question)
        if shares_topic(sentence, asked) or len(sentence.split()) > 5 or _ELABORATION.match(sentence):
            sentence = min(sides, key=lambda side: shares_topic(side, asked))
    name = _CLOSING.split(sentence.lstrip("*"), maxsplit=1)[0].strip()
    for _ in range(2):
        name = name if _ENDS_ABBREVIATED.search(name) else name.rstrip(".!")
        name = name.strip(' *_`"“”$,')
    return name if _WORD.search(name) else None
