"""Just enough English to keep a sentence fluent around a changed number."""

import re

from cot_ablation.core.rationale import BridgingObject, Step
from cot_ablation.text.words import FUNCTION_WORDS

_IRREGULAR = {"foot": "feet", "person": "people", "child": "children", "man": "men", "woman": "women"}
_IRREGULAR |= {"loaf": "loaves", "shelf": "shelves", "leaf": "leaves", "fish": "fish", "sheep": "sheep"}
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have"}
_NOUN_PHRASE = re.compile(r" (?:more |extra |fewer )?([a-z]+)(?: ([a-z]+))?")
_THERE_IS = re.compile(r"(?i)(?<=there )(is|was)(?= $)")
_VERB_AFTER_NOUN = re.compile(r"^((?: [a-z]+){0,2} )(is|was|has)\b")


def pluralised(step: Step, objects: tuple[BridgingObject, ...]) -> Step:
    """The step with new objects, where `1 hour` becomes `3 hours` and `there is` becomes `there are`."""
    pieces = list(step.template)
    for slot, (old, new) in enumerate(zip(step.objects, objects, strict=True)):
        if old.value == 1 and new.value != 1 and old.text[-1].isdigit() and "$" not in old.text:
            pieces[slot] = _THERE_IS.sub(lambda verb: _PLURAL_VERBS[verb[0].lower()], pieces[slot])
            after = _with_plural_noun(pieces[slot + 1])
            pieces[slot + 1] = _VERB_AFTER_NOUN.sub(lambda found: found[1] + _PLURAL_VERBS[found[2]], after)
    return Step(tuple(pieces), objects, step.opens_on_common_word)


def _with_plural_noun(after_number: str) -> str:
    phrase = _NOUN_PHRASE.match(after_number)
    if phrase is None or phrase[1] in FUNCTION_WORDS:
        return after_number
    is_compound = phrase[2] and phrase[2] not in FUNCTION_WORDS and not phrase[2].endswith(("ed", "s"))
    head = 2 if is_compound else 1
    if (phrase[head].endswith("s") and not phrase[head].endswith("ss")) or phrase[head] in _IRREGULAR.values():
        return after_number
    return after_number[: phrase.start(head)] + _plural(phrase[head]) + after_number[phrase.end(head) :]


def _plural(noun: str) -> str:
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
