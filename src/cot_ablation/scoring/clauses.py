"""The clauses of a sentence, without the words that lead up to them."""

import re
from collections.abc import Sequence

from cot_ablation.scoring.cues import CONNECTIVE
from cot_ablation.scoring.sentences import past

_JOINT = re.compile(r",[ ](?:so|and)[ ](?=[^,]{1,80}[ ](?:is|was|are|were)[ ])")
_LEAD_IN = re.compile(
    rf"""(?: {CONNECTIVE}\b,?[ ]
          | (?:Finally|Consequently|Clearly|Overall|Conclusion|Summary|Result)[,:][ ]
          | (?:Based|According|After|As|Because|Since|From|Given|In|To|Using)[ ][^,]{{1,120}},[ ]   # In short,
          | (?:[Ww]e|I|[Tt]his|[Ii]t)(?:[ ][a-z]{{1,12}}){{1,3}}[ ]that[ ]                         # We can see that
        ){{1,3}}""",
    re.VERBOSE,
)


def clauses_of(sentence: str) -> list[str]:
    """Those that `, so` or `, and` joins, each as a sentence of its own."""
    first, *others = _JOINT.split(sentence)
    return [first, *map(_as_sentence, others)]


def without_lead_in(sentence: str, accepted: Sequence[str]) -> str:
    """Only the gold tells `So` or `In short,` from the title `So Far Inland` or the answer `In 1911,`."""
    rest = past(_LEAD_IN, sentence)
    loses_answer = any(_says(sentence, gold) and not _says(rest, gold) for gold in accepted)
    return sentence if rest == sentence or loses_answer else _as_sentence(rest)


def _as_sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:]


def _says(text: str, gold: str) -> bool:
    return gold.casefold() in text.casefold()
