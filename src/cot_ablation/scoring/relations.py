"""An answer that is stated as a relation between those whom the question names, as in `Ana is Bo's aunt`."""

import re

from cot_ablation.scoring.cues import CONNECTIVE

_NAME = r"\[?[A-Z]\w*(?:[ ][A-Z]\w*){0,2}\]?"
_RELATION = re.compile(
    rf"""(?: {CONNECTIVE},?[ ] )? (?: {_NAME}[ ](?:is|was)[ ] )?
         (?: (?P<owner>{_NAME})['’]s[ ](?P<owned>[a-z][a-z -]{{0,40}})                 # Bo's aunt
           | (?:the|an?)[ ](?P<held>[a-z][a-z -]{{0,40}})[ ]of[ ](?P<holder>{_NAME})   # the aunt of Bo
         )\.?""",
    re.VERBOSE,
)


def relation_in(statement: str, question: str) -> str | None:
    found = _RELATION.fullmatch(statement.replace("*", "").strip())
    if found and (found["owner"] or found["holder"]).strip("[]") in question:
        return found["owned"] or found["held"]
    return None
