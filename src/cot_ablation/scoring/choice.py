"""Multiple choice. A reply may give the option's letter, its text or both."""

import re
from string import ascii_uppercase

from cot_ablation.core.problem import Problem
from cot_ablation.scoring.cleaning import without_latex
from cot_ablation.scoring.marks import Mark
from cot_ablation.scoring.rules import Reader, extract, own_text
from cot_ablation.scoring.score import Attempt, Score
from cot_ablation.scoring.sentences import WINDOW, first_sentence, past
from cot_ablation.text.values import VALUE, canonical, same_value

_FILLER = re.compile(
    r"""(?: [\s*_`"'“$:{] | \\boxed
          | \b(?:therefore|thus|clearly|probably|most[ ]likely|either|both|option|choice|letter)\b,?
        ){0,20}""",
    re.VERBOSE | re.IGNORECASE,
)
_LETTER = re.compile(
    r"""[(\[（][ *]{0,2}(?P<enclosed>[A-Za-z])[ *]{0,2}[)\]）]
      | (?P<capital>[B-HJ-Z](?![\w'’/-]|\.\w)
          | [AI](?![\w'’/-]|\.\w|[ ](?!(?:is|and|or|because|since|as)\b)\w)     # Unlike `A dog` or `I think`
        )
      | (?P<small>[a-z])(?=\)|\W*$)""",
    re.VERBOSE,
)
_FURTHER_LETTER = re.compile(
    r"""[*$ ]{0,3}(?:,|/|&|,?[ ]?(?:and|or))[*$ ]{0,3}(?:option[ ])?\(?[A-Z]\b(?>\)?)
        (?![ ](?:is|are|was|would|does|think|believe)\b)  # Unlike `(B), and (C) is wrong`""",
    re.VERBOSE,
)
_MENTION = re.compile(
    r"""(?<!\w)\((?P<enclosed>[A-Za-z])\)
      | \b(?i:option|choice|choose|pick|select)[ ]\**(?P<named>[A-Z])\b
      | \*\*(?P<bold>[A-Z])(?:\*\*|[.):])
      | \b(?:is|be|with)[ ](?P<last>[A-Z])\.?$
      | \b(?P<subject>[A-Z])(?=[ ]is[ ](?:the[ ])?(?:correct|right|best))""",
    re.VERBOSE,
)
_REJECTS = re.compile(r"\b(?:incorrect|wrong|not|neither|none|eliminated?|rule[ds]? out)\b|n['’]t\b", re.IGNORECASE)
_ENDORSES = re.compile(r"\b(?:correct|right|best|closest|choose|pick|select|matches|corresponds)\b")
_REASON = re.compile(r",? (?:because|since|not|rather than|while|whereas|but)\b|; ")
_TOKEN = re.compile(
    r"""(?<![\w)])-?\d+(?:[.,/:]\d+)*     # a whole number, date or time, with its sign
      | [^\W_]+
      | [+<>=^]                           # the symbols that may be all that tells two options apart""",
    re.VERBOSE,
)


def score_choice(attempt: Attempt) -> Score:
    answer, rule = extract(own_text(attempt), _OPTION)
    return Score(answer, {"answer_accuracy": float(answer in attempt.problem.answers)}, rule)


def _tokens(text: str) -> str:
    """Each with a space on both sides, so that `in` finds whole words only."""
    words = _TOKEN.findall(text.casefold().replace("−", "-"))
    return f" {' '.join([word for word in words if word not in ('a', 'an', 'the')] or words)} "


def _options(problem: Problem) -> dict[str, str]:
    return dict(zip(ascii_uppercase, map(without_latex, problem.choices), strict=False))


def _only(letters: list[str]) -> str | None:
    return letters[0] if len(set(letters)) == 1 else None


def _letter(found: re.Match[str] | None, problem: Problem) -> str | None:
    """None for a letter beyond the options."""
    letter = found[found.lastgroup].upper() if found and found.lastgroup else None
    return letter if letter and letter in ascii_uppercase[: len(problem.choices) or None] else None


def _by_whole_text(text: str, problem: Problem) -> str | None:
    said = _tokens(text)
    return _only([letter for letter, option in _options(problem).items() if said.strip() and _tokens(option) == said])


def _by_text_within(text: str, problem: Problem) -> str | None:
    """The one option whose text is there, apart from those that are part of it."""
    said = _tokens(text)
    tokens = {letter: _tokens(option) for letter, option in _options(problem).items()}
    named = {letter: words for letter, words in tokens.items() if words.strip() and words in said}
    longest = max(named.values(), key=len, default="")
    return _only([letter for letter, words in named.items() if words == longest or words not in longest])


def _by_part_of_text(text: str, problem: Problem) -> str | None:
    """`24` for the option `24 km`, `0.5` for `1/2`, or `Tamsin` for `Tamsin is the shortest`."""
    options = _options(problem)
    if value := _lone_value(text):
        values = {letter: _lone_value(option) for letter, option in options.items()}
        return _only([letter for letter, other in values.items() if other and same_value(value, other)])
    said = _tokens(text)
    return _only([letter for letter, option in options.items() if said.strip() and said in _tokens(option)])


def _lone_value(text: str) -> str | None:
    values = list(VALUE.finditer(text))
    return canonical(values[0]) if len(values) == 1 and len(text.split()) <= 4 else None


def _mentioned(sentence: str, problem: Problem) -> list[str]:
    return [letter for found in _MENTION.finditer(sentence) if (letter := _letter(found, problem))]


def _in_sentence(sentence: str, problem: Problem) -> str | None:
    """The one option that a sentence names without rejecting it."""
    claim = _REASON.split(sentence, maxsplit=1)[0]
    letters = _mentioned(claim, problem)
    letter = _only(letters) if letters else _by_text_within(claim, problem)
    is_rejected = _REJECTS.search(claim) and not _REJECTS.search(_options(problem).get(letter or "", ""))
    return None if is_rejected else letter


def _marked(mark: Mark, problem: Problem) -> str | None:
    text = past(_FILLER, mark.statement)
    found = _LETTER.match(text)
    letter = _letter(found, problem)
    # An option's text may itself start like a letter, as `E. coli` and `A and B` do.
    may_be_text = not (found and letter) or (not found["enclosed"] and len(text.rstrip(".*")) > 1)
    if may_be_text and (by_text := _by_whole_text(text, problem)):
        return by_text
    if found and letter:
        return None if _offers_another(text[found.end() :], letter, problem) else letter
    if mark.may_be_label:
        return None
    return _in_sentence(text, problem) or _by_part_of_text(_REASON.split(text, maxsplit=1)[0], problem)


def _offers_another(rest: str, letter: str, problem: Problem) -> bool:
    """After the letter, and after its option's text if that follows."""
    beside = rest.lstrip(").: ").removeprefix(_options(problem).get(letter, ""))
    return any(_FURTHER_LETTER.match(text) for text in (rest, beside))


def _bare(reply: str, problem: Problem) -> str | None:
    """A first line or sentence that is a letter, an option's text or both, and opens no review of the options."""
    first_line, _, rest = past(_FILLER, reply[:WINDOW]).partition("\n")
    letters = [_letter(_LETTER.match(past(_FILLER, line)), problem) for line in (first_line, rest)]
    if letters == ["A", "B"]:
        return None
    for text in (first_line, first_sentence(first_line)):
        found = _LETTER.match(text)
        letter = _letter(found, problem)
        if found and letter:
            beside = _REASON.split(text[found.end() :], maxsplit=1)[0]
            if not _tokens(beside).strip() or _by_whole_text(beside, problem) == letter:
                return letter
        if by_text := _by_whole_text(text, problem):
            return by_text
    return _by_part_of_text(reply, problem) if len(reply) < 40 and _lone_value(reply) else None


def _concluded(sentences: list[str], problem: Problem) -> str | None:
    """The last sentence that endorses an option by its letter, or else the very last."""
    for sentence in reversed(sentences):
        is_endorsement = _ENDORSES.search(sentence) and _mentioned(sentence, problem)
        if is_endorsement and (letter := _in_sentence(sentence, problem)):
            return letter
    return _in_sentence(sentences[-1], problem)


_OPTION = Reader(_marked, _bare, _concluded)
