"""Reading a name, a title or a date as the answer."""

import re
import unicodedata
from functools import lru_cache

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.clauses import clauses_of, without_lead_in
from cot_ablation.scoring.cues import REFUSAL
from cot_ablation.scoring.main_number import main_number
from cot_ablation.scoring.marks import Mark
from cot_ablation.scoring.relations import relation_in
from cot_ablation.scoring.rules import Reader
from cot_ablation.scoring.sentences import WINDOW, closing_sentences, first_sentence, opening_phrase, past
from cot_ablation.text.words import shares_topic, topic_words

_OPENING = re.compile(r"(?>(?:[\s*_`#>]|(?:therefore|thus|also|actually|probably|most likely|that)\b,?){0,20})")
_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")
_AFTER_NAME = re.compile(
    r"""\*\* | </ | \}                                                        # the end of mark-up
      | ,?[ ](?:not|which|because|since|who|where|although)\b(?=[ ][a-zA-Z])  # a further clause
      | ,[ ](?:an?|the|as)[ ](?=[a-z])(?!.{0,80}[ ]or[ ])                     # a description or a reason
      | [ ]\( | [ ][—–][ ] | ;[ ]                                             # an aside""",
    re.VERBOSE,
)
_POSSIBLE_END = re.compile(rf"[ ](?<=[.!?)][ ]) | ,[ ] | $ | {_AFTER_NAME.pattern}", re.VERBOSE)
_ENDS_ABBREVIATED = re.compile(r"\b(?:[A-Z]|Jr|Sr|Inc|Ltd|Co|Bros)\.$")
_NUMBERED = re.compile(r"\b(?:Nos?|Op|Pt|Ch)\.$")
_COPULA = re.compile(
    r"""(?: [ ](?:is|was|are|were|would[ ]be|lies|stands) | (?<=\bIt)['’]s | (?<=\bThat)['’]s )
        (?:[ ](?:born|[a-z]{2,12}ed|written|found|built)(?![ ](?:is|was|are|were)[ ]))?   # unless it ends a clause
        (?:[ ](?:in|by|on|at|to|after))?[ ]""",
    re.VERBOSE,
)
_PRONOUN = re.compile(r"(?:He|She|It|Its|They|His|Her|Their|This|That|There)\b")
_CAPITALISED = r"[A-ZÀ-Þ\d][\w'’-]*"
_PROPER_NAME = re.compile(
    rf"""{_CAPITALISED}
    (?: (?: \.?[ ]                                # J. Reed
          | [ ](?:of|the|de|da|van|von)[ ]        # Isle of Orm
          | ,[ ](?=\d)                            # May 4, 1911
        ) {_CAPITALISED}
    )*""",
    re.VERBOSE,
)
_PLACE_IN_REGION = re.compile(rf"([^,]+)(?:,(?: the)?(?: {_CAPITALISED}){{1,3}}){{1,2}}")
_KIND_OF_PLACE = re.compile(r"[Tt]he (?:city|town|village|state|province|country|island) of ")
_PLACE_OR_TIME = re.compile(r"\b(?:in|at|on) \**[A-ZÀ-Þ\d]")
_ASKS_PLACE_OR_TIME = re.compile(r"\b(?:where|when|(?:what|which) (?:city|town|country|place|year))\b", re.IGNORECASE)
_ASKS_ATTRIBUTE = re.compile(r"\b(?:what|who) (?:is|was) the ([a-z]+) of\b", re.IGNORECASE)
_NEGATION = re.compile(r"\bnot\b|n['’]t\b")
_ASKS_COUNT = re.compile(r"\bhow many\b", re.IGNORECASE)

_POSSESSIVE = re.compile(r"['’]s\b")
_SPACED_INITIAL = re.compile(r"\b([A-Z]\.) (?=[A-Z]\.)")
_NUMERIC_DATE = re.compile(r"\b0?(\d{1,4})[/-]0?(\d{1,2})[/-]0?(\d{1,4})\b")
_PUNCTUATION = re.compile(r"[\u0300-\u036f]|(?<=\w)['’.,](?=\w)")
_WORD = re.compile(r"[^\W_]+")
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_AS_DIGITS = {word: str(number) for number, word in enumerate(_COUNTS.split())}


@lru_cache(maxsize=1024)
def name_tokens(text: str) -> tuple[str, ...]:
    """Without case, accents, punctuation or articles. `J. K.` equals `JK`, and `four` equals `4`."""
    text = _SPACED_INITIAL.sub(r"\1", _POSSESSIVE.sub("", text))
    text = _NUMERIC_DATE.sub(r"\1x\2x\3", text)  # One word, since the order of its parts matters.
    words = _WORD.findall(_PUNCTUATION.sub("", unicodedata.normalize("NFKD", text.casefold())))
    return tuple([_AS_DIGITS.get(word, word) for word in words if word not in ("a", "an", "the")] or words)


def _marked(mark: Mark, problem: Problem) -> str | None:
    statement = without_lead_in(past(_OPENING, mark.statement), problem.answers)
    line = without_lead_in(past(_OPENING, mark.line), problem.answers)
    if relation := _accepted_relation(statement, problem):
        return relation
    if _NUMBERED.search(statement):
        statement += " " + first_sentence(line[len(statement) :].lstrip())
    first_clause = clauses_of(statement)[0]
    if not _COPULA.search(first_clause):
        statement = first_clause
    if mark.may_be_label and len(statement.split()) > 4 and _COPULA.search(statement):
        return None
    name = None if REFUSAL.search(statement) else _named_in(statement, problem.question)
    return _uncut(name, line, problem)


def _accepted_relation(statement: str, problem: Problem) -> str | None:
    """Only the gold tells `Bo's aunt` from `Darwin's finches`."""
    relation = relation_in(statement, problem.question)
    return relation if relation and _is_accepted(relation, problem) else None


def _is_accepted(name: str, problem: Problem) -> bool:
    return name_tokens(name) in map(name_tokens, problem.answers)


def _uncut(name: str | None, line: str, problem: Problem) -> str | None:
    """Only the gold tells `Hold On (Reprise)` from `Paris (France)`: a line that spells it out is not cut short.

    Likewise `the city of Bonn` and `Bonn, Germany` are Bonn where that is the place asked for.
    """
    if name and _is_accepted(name, problem):
        return name
    for end in _POSSIBLE_END.finditer(line, len(name or ""), 200):
        longer = line[: end.start()]
        if _is_accepted(longer, problem):
            return _trimmed(longer)
    plain_name = past(_KIND_OF_PLACE, name or "")
    if name and _is_accepted(plain_name, problem):
        return plain_name
    place = _PLACE_IN_REGION.fullmatch(plain_name)
    if place and _ASKS_PLACE_OR_TIME.search(problem.question) and _is_accepted(place[1], problem):
        return place[1]
    return name


def _bare(reply: str, problem: Problem) -> str | None:
    phrase = opening_phrase(reply)
    if phrase is None or _COPULA.search(phrase) or not closing_sentences(reply):
        return None
    is_first_step = len(reply) > len(phrase) + 1 and not phrase.istitle() and len(phrase.split()) > 2
    if is_first_step and shares_topic(phrase, topic_words(problem.question)):
        return None
    line = reply[:WINDOW].partition("\n")[0]
    return _marked(Mark("bare", first_sentence(line), line), problem)


def _concluded(sentences: list[str], problem: Problem) -> str | None:
    """From the last clause that does more than elaborate."""
    if relation := _accepted_relation(sentences[-1], problem):
        return relation
    question = problem.question
    clauses = [clause for sentence in sentences for clause in clauses_of(sentence)]
    index = len(clauses) - 1
    while index and _elaborates(clauses[index], " ".join(clauses[:index]), question):
        index -= 1
    sentence = without_lead_in(clauses[index], problem.answers)
    if REFUSAL.search(sentences[0]) and not shares_topic(sentence, topic_words(question)):
        return None
    bold = [name for name in _BOLD.findall(sentence) if name.lower() not in question.lower()]
    name = _named_in(bold[-1] if bold else _subject_if_new(sentence, question), question)
    return _uncut(name, sentence[max(sentence.find(name or ""), 0) :], problem)


def _subject_if_new(sentence: str, question: str) -> str:
    """`Ada Quill founded the museum` repeats the verb of `Who founded the museum?` after its answer."""
    subject = _PROPER_NAME.match(sentence)
    if subject is None or subject[0] in ("The", "A", "An") or _is_known(subject[0], question):
        return sentence
    if _PRONOUN.match(sentence) or _COPULA.search(sentence):
        return sentence
    predicate = " ".join(sentence[subject.end() :].split()[:2]).rstrip(".")
    return subject[0] if " " in predicate and predicate[0].islower() and predicate in question else sentence


def _elaborates(sentence: str, before: str, question: str) -> bool:
    """`It is a large city` does. `He was born in Prague` does not, while the question is still open on that."""
    if not _PRONOUN.match(sentence):
        return False
    if _ASKS_COUNT.search(question) and main_number(sentence, question):
        return not sentence.startswith("There") and main_number(before, question) is not None
    if not _new_names(sentence, question):
        return True
    if _BOLD.search(sentence) and not _BOLD.search(before):
        return False
    if _ASKS_PLACE_OR_TIME.search(question) and _PLACE_OR_TIME.search(sentence) and not _PLACE_OR_TIME.search(before):
        return False
    if (attribute := _ASKS_ATTRIBUTE.search(question)) and attribute[1] not in before:
        return False
    return not shares_topic(sentence, topic_words(question) - topic_words(before))


def _new_names(sentence: str, question: str) -> list[str]:
    """The capitalised names and the dates that the question lacks, after any pronoun that opens the sentence."""
    pronoun = _PRONOUN.match(sentence)
    names = _PROPER_NAME.findall(sentence, pronoun.end() if pronoun else 0)
    return [name for name in names if not _is_known(name, question)]


def _is_known(text: str, question: str) -> bool:
    return set(name_tokens(text)) <= set(name_tokens(question))


def _named_in(sentence: str, question: str) -> str | None:
    is_about_question = shares_topic(sentence, topic_words(question))
    has_pronoun = _PRONOUN.match(sentence) is not None
    if (
        _ASKS_COUNT.search(question)
        and (has_pronoun or is_about_question)
        and (count := main_number(sentence, question))
    ):
        return count[0]
    if _COPULA.search(sentence):
        if is_about_question or has_pronoun or len(sentence.split()) > 5:
            sentence = _new_side(sentence, question)
    elif has_pronoun and re.match(r"\w+ [a-z]", sentence):
        sentence = next(iter(_new_names(sentence, question)), sentence)
    return _trimmed(_AFTER_NAME.split(sentence.lstrip("*"), maxsplit=1)[0])


def _new_side(sentence: str, question: str) -> str:
    """Of `The capital of Peru is Lima`, the side that the question lacks."""
    copulas = list(_COPULA.finditer(sentence))
    subject, complement = sentence[: copulas[0].start()], sentence[copulas[-1].end() :]
    is_denied = complement.startswith("not ") and not _NEGATION.search(question)
    if _PRONOUN.fullmatch(subject) or is_denied:
        return complement
    asked = topic_words(question)
    only_repeats = _is_known(complement.partition(",")[0], question) and not _is_known(subject, question)
    if shares_topic(complement, asked) and not shares_topic(subject, asked):
        return subject
    if only_repeats and " or " not in question:
        return _without_description(subject, question)
    return complement


def _without_description(subject: str, question: str) -> str:
    """`The painter Ada Reyl` is Ada Reyl, where the question asks for a painter."""
    common_words = {"the", *re.findall(r"\b[a-z]+\b", question)}
    words = subject.split()
    while len(words) > 1 and words[0].lower() in common_words:
        del words[0]
    return " ".join(words)


def _trimmed(name: str) -> str | None:
    for _ in range(2):  # A full stop may stand inside the quotes, or outside
        name = name.strip()
        if not _ENDS_ABBREVIATED.search(name):
            name = name.rstrip(".!。")
        name = name.strip(' *_`"“”$,')
    return name if _WORD.search(name) else None


NAME = Reader(_marked, _bare, _concluded)
