"""Just enough English to keep a sentence fluent around a changed number."""

import re
from collections import Counter

from cot_ablation.core.rationale import BridgingObject, Rationale, Step
from cot_ablation.text.words import FUNCTION_WORDS

_IRREGULAR = {"foot": "feet", "person": "people", "child": "children", "man": "men", "woman": "women"}
_IRREGULAR |= {"loaf": "loaves", "shelf": "shelves", "leaf": "leaves", "fish": "fish", "sheep": "sheep"}
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have"}
_NOUN_PHRASE = re.compile(r" (?:more |extra |fewer )?([a-z]+)(?: ([a-z]+))?")


def plural(noun: str) -> str:
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _is_plural(word: str) -> bool:
    regular = word.endswith("s") and not word.endswith(("ss", "us", "is")) and word[:-1] not in FUNCTION_WORDS
    return word not in FUNCTION_WORDS and (regular or word in _IRREGULAR.values())


def pluralised(step: Step, objects: tuple[BridgingObject, ...]) -> Step:
    """The step with new objects, where `1 hour` becomes `3 hours` and `there is` becomes `there are`."""
    pieces = list(step.template)
    for slot, (old, new) in enumerate(zip(step.objects, objects, strict=True)):
        if old.value != 1 or new.value == 1 or not old.text[-1].isdigit() or "$" in old.text:
            continue
        pieces[slot] = re.sub(r"(?i)(?<=there )(is|was)(?= $)", lambda verb: _PLURAL_VERBS[verb[0]], pieces[slot])
        after = pieces[slot + 1]
        if (phrase := _NOUN_PHRASE.match(after)) and phrase[1] not in FUNCTION_WORDS:
            head = 2 if phrase[2] and phrase[2] not in FUNCTION_WORDS and not phrase[2].endswith(("ed", "s")) else 1
            if not _is_plural(phrase[head]):
                after = after[: phrase.start(head)] + plural(phrase[head]) + after[phrase.end(head) :]
        pieces[slot + 1] = re.sub(r"^((?: [a-z]+){0,2} )(is|was|has)\b", lambda m: m[1] + _PLURAL_VERBS[m[2]], after)
    return Step(tuple(pieces), objects)


def counted_things(rationale: Rationale, question: str) -> str | None:
    """What the answer counts, as a plural such as `tennis balls`."""
    votes: Counter[str] = Counter()
    followers = [piece for step in (*rationale.steps, rationale.conclusion) for piece in step.template[1:]]
    weighted = [(piece, 1) for piece in followers]
    weighted += [(piece, 5) for piece in rationale.steps[-1].template[1:][-1:]]
    weighted += [(piece, 10) for piece in re.findall(r"[Hh]ow many((?: [a-z]+){1,3})", question)]
    weighted += [(piece, 0) for piece in re.findall(r"\d((?: [a-z]+){1,3})", question)]
    for piece, weight in weighted:
        if phrase := _NOUN_PHRASE.match(piece):
            if _is_plural(phrase[1]):
                votes[phrase[1]] += weight
            elif phrase[2] and _is_plural(phrase[2]) and phrase[1] not in FUNCTION_WORDS:
                votes[f"{phrase[1]} {phrase[2]}"] += weight
    return votes.most_common(1)[0][0] if votes else None


def times_sign(text: str) -> str:
    """The one that the text uses."""
    found = re.search(r"\d ?([x×]) ?\$?\d", text)
    return f" {found[1]} " if found else " * "


def protagonist(question: str) -> str | None:
    """The first person whom the question names: a capitalised word that acts or owns."""
    for match in re.finditer(r"(?<![Tt]he )\b((?:M[rs]s?\. )?[A-Z][a-z]+)(?:['’]s\b| ([a-z]+)\b(?! of\b))", question):
        name, verb = match[1], match[2] or "has"
        acts = verb in {"has", "had", "is", "was", "bought", "got", "made", "went", "took", "can", "and", "will"}
        is_common = name.lower() in FUNCTION_WORDS or name.endswith("day") or f" {name.lower()}" in question
        named_again = question.count(name) > 1 or re.search(r"\b(?:[Ss]?[Hh]e|his|her)\b", question)
        if not is_common and named_again and (acts or verb.endswith(("s", "ed"))):
            return name
    return None
