"""Objects that are words: marked entities, names, the texts of options, and the terms that a question turns on."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import lru_cache

from cot_ablation.ablation.reading.notation import Located
from cot_ablation.core.rationale import BridgingObject, Kind
from cot_ablation.text import english
from cot_ablation.text.scripts import UNSPACED, content_words

PEOPLE = ("person", "man", "woman")
_WORD = re.compile(r"[^\W\d_]+(?:[-'’](?!s\b)[^\W\d_]+)*")
_NAME_LINKS = (" ", ". ", ".", " of ", " of the ", " the ", " de ", " van ", " von ", " & ")
_TITLE_LINKS = (" in ", " for ", " on ", " at ", " in the ", " and the ", " on the ", "'s ")
"""They join a name only if the whole phrase comes again."""
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:\n)\-][\"”]?)\s*[\"“]?$")
_OPTION_MARK = re.compile(r"\([A-Ja-j]\)\s*|(?<![\w.])[A-J][.)]\s*|^- ", re.MULTILINE)
_LONGEST_OPTION = 7


def occurrences(text: str, words: Mapping[str, Kind]) -> Iterator[Located]:
    """The longest first. A term may open a sentence or be plural, and is one object all the same."""
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    lowered = text.lower()
    present = [word for word in longest_first if word.lower() in lowered]
    if not present:
        return
    pattern = _pattern(tuple((word, words[word] == "term") for word in present), text.isascii())
    for match in pattern.finditer(text):
        word = present[(match.lastindex or 1) - 1]
        yield match.start(), BridgingObject(match[0], word, kind=words[word])


@lru_cache(maxsize=4096)
def _pattern(words: tuple[tuple[str, bool], ...], is_ascii: bool) -> re.Pattern[str]:
    each = (rf"((?i:{re.escape(word)})(?:e?s)?)" if is_term else f"({re.escape(word)})" for word, is_term in words)
    inside_word = r"\w" if is_ascii else rf"[^\W{UNSPACED}]"
    return re.compile(rf"(?<!{inside_word})(?:{'|'.join(each)})(?!{inside_word}|-[^\W\d])")


def _opens_sentence(text: str, start: int) -> bool:
    return bool(_OPENS_SENTENCE.search(text, max(start - 8, 0), start))


def marked_entities(text: str, types: Mapping[str, str]) -> Iterator[Located]:
    """A person's surname is that person, and an entity carries its article."""
    names = {name.removeprefix("the "): name.removeprefix("the ") for name in types}
    endings = Counter(name.split()[-1] for name in names)
    for name, kind in types.items():
        if kind in PEOPLE and endings[name.split()[-1]] == 1:
            names[name.split()[-1]] = name
    for start, found in occurrences(text, dict.fromkeys(names, "name")):
        article = "the " if text[max(start - 4, 0) : start] == "the " else ""
        yield start - len(article), BridgingObject(article + found.text, names[found.text], kind="name")


def names_in(text: str, everything: str, *, is_english: bool) -> list[str]:
    """Runs of capitalised words. One that opens a sentence counts unless `everything` shows it to be a plain word."""
    names = []
    for run in _capitalised_runs(text, everything):
        first = run[0]
        is_alone = len(run) == 1
        if _opens_sentence(text, first.start()) and _is_plain_word(first[0], everything, is_english, is_alone):
            run = run[1:]
        name = text[run[0].start() : run[-1].end()] if run else ""
        if len(name) > 1 and not (is_english and name.lower() in english.NEVER_IN_NAMES - {"may"}):
            names.append(name)
    return names


def _capitalised_runs(text: str, everything: str) -> list[list[re.Match[str]]]:
    runs: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(text):
        if not word[0][0].isupper():
            continue
        last = runs[-1][-1] if runs else None
        link = text[last.end() : word.start()] if last else ""
        is_abbreviated = (
            last is not None and len(last[0]) <= 2 and (len(word[0]) == 1 or not english.is_common(word[0]))
        )
        is_title = link in _TITLE_LINKS and last is not None and everything.count(text[last.start() : word.end()]) > 1
        if is_title or (link in _NAME_LINKS and ("." not in link or is_abbreviated) and word[0] != "I"):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _is_plain_word(word: str, everything: str, is_english: bool, is_alone: bool) -> bool:
    if is_english and word.lower() in english.NEVER_IN_NAMES:
        return len(word) > 1 or is_alone or word in "AI"
    if re.search(rf"(?<=[^\W\d_A-Z],) {re.escape(word)}\b|(?<=[^\W\d_A-Z]) {re.escape(word)}\b", everything):
        return False
    lowered = word.lower()
    singulars = (lowered.removesuffix("s"), lowered.removesuffix("es")) if is_english and len(word) > 5 else ()
    if any(re.search(rf"\b{re.escape(form)}\b", everything) for form in (lowered, *singulars)):
        return True
    if is_english and english.is_common(word):
        return True
    return is_alone and len(re.findall(rf"\b{re.escape(word)}\b", everything)) < 2


def options_of(question: str) -> list[str]:
    marks = list(_OPTION_MARK.finditer(question))
    ends = [*(mark.start() for mark in marks[1:]), len(question)]
    texts = [question[mark.end() : end].partition("\n")[0].strip(" .,") for mark, end in zip(marks, ends, strict=False)]
    return texts if len(texts) > 1 else []


def option_words(question: str, *, is_english: bool) -> dict[str, Kind]:
    """What tells short options apart: of `the red book is first` and `the blue book is first`, the colours."""
    options = [_WORD.findall(option) for option in options_of(question)]
    if not options or max(map(len, options)) > _LONGEST_OPTION:
        return {}
    shared = set.intersection(*map(set, options))
    is_one_frame = bool(shared) and all(len(set(words) - shared) <= 1 for words in options)
    found: dict[str, Kind] = {}
    for words in options:
        own = [word for word in words if word not in shared]
        if is_one_frame or len(own) <= 2 or all(word[0].isupper() for word in (own[0], own[-1])):
            phrases = [" ".join(own)]
        else:
            phrases = [word for word in own if not is_english or english.may_be_noun(word.lower())]
        phrases = phrases if own else [word for word in words if word.lower() not in english.NEVER_IN_NAMES]
        for phrase in phrases:
            if len(phrase) > 1 and phrase.lower() not in english.CLOSED_ANSWERS | english.NEVER_IN_NAMES:
                found[phrase] = "name" if phrase[0].isupper() else "term"
    return found


def english_terms(question: str, rationale: str, *, all_nouns: bool) -> list[str]:
    """The nouns that the rationale takes from its question or carries from step to step."""
    both = f"{question} . {rationale}".lower()
    tokens = re.findall(rf"{_WORD.pattern}|\S", both)
    nouns = set()
    for before, word, after in zip([".", *tokens], tokens, [*tokens[1:], "."], strict=False):
        is_placed_as_noun = before in english.NOUN_INTRODUCERS or after in (*english.AUXILIARIES, *'.,?"')
        is_gerund = before == "." and word.endswith("ing") and all_nouns
        may_be_placed = is_placed_as_noun or (all_nouns and before != "to")
        if len(word) > 2 and word.isalpha() and (is_gerund or (may_be_placed and english.may_be_noun(word))):
            nouns.add(word)
    stems = Counter(stem for word in _WORD.findall(rationale) for stem in content_words(word))
    asked = content_words(question)

    def is_used_enough(stem: str) -> bool:
        return stems[stem] >= (1 if all_nouns or stem in asked else 2)

    without_plurals = [noun for noun in sorted(nouns) if noun.removesuffix("s") not in nouns - {noun}]
    return [noun for noun in without_plurals if any(map(is_used_enough, content_words(noun)))]


def shared_terms(question: str, rationale: str, others: Iterable[str]) -> list[str]:
    """In any language: what the rationale shares with its own question, and with no other exemplar."""
    if re.search(f"[{UNSPACED}]", question):
        blocks = SequenceMatcher(None, question, rationale[:5000], autojunk=False).get_matching_blocks()
        stretches = (question[block.a : block.a + block.size] for block in blocks)
        shared = [word for stretch in stretches for word in re.findall(f"[{UNSPACED}]{{2,8}}", stretch)]
    else:
        asked = set(_WORD.findall(question.lower()))
        shared = [word for word in _WORD.findall(rationale.lower()) if len(word) > 3 and word in asked]
    elsewhere = " ".join(others).lower()
    return [word for word in dict.fromkeys(shared) if word not in elsewhere]
