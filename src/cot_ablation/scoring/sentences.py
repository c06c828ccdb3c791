"""The sentences of a reply, and those among them that may hold its conclusion."""

import re

from cot_ablation.scoring.cues import CHATTER, CONCLUDES, REFUSAL
from cot_ablation.text.words import SENTENCE_GAP

WINDOW = 1000
"""No rule looks further than this from where it starts, which keeps scoring linear in the reply's length."""

# Ends that `SENTENCE_GAP` passes over: in other scripts, and after an initial, as in "plan B. It is".
_FURTHER_GAP = re.compile(
    r"""(?<=[。！？।])\s*
      | (?<=\.)[ ](?=(?:He|She|It|They|The|This|That|So|Therefore|I|Would|Let|Wait|Do)\b[ ,'’])""",
    re.VERBOSE,
)
_OPENING_PHRASE = re.compile(
    r"""\s*
    ( \*\*[^*\n:=]{1,60}\*\*                    # in bold,
    | [^\s:=]{1,30}(?:[ ][^\s:=]{1,30}){0,3}?   # or up to four words,
    )
    (?: [.!]?[ ]*\n | (?<=\w\w\w)\.[ ](?=[A-Z]) | \.?$ )  # that fill their line or sentence
    """,
    re.VERBOSE,
)
_PREAMBLE = re.compile(
    r"\W*(?:step|part|solution|sure|ok|okay|hmm|great|certainly|of course|let|good|well)\b|#|-\D", re.IGNORECASE
)


def sentences_of(text: str) -> list[str]:
    parts = (part.strip() for piece in SENTENCE_GAP.split(text) for part in _FURTHER_GAP.split(piece))
    return [part for part in parts if part]


def first_sentence(text: str) -> str:
    return _FURTHER_GAP.split(SENTENCE_GAP.split(text, maxsplit=1)[0], maxsplit=1)[0]


def past(lead_in: re.Pattern[str], text: str) -> str:
    """What follows the match of `lead_in` at the start of the text."""
    found = lead_in.match(text)
    return text[found.end() :] if found else text


def opening_phrase(reply: str) -> str | None:
    """A few words that open the reply, ahead of any explanation."""
    opening = _OPENING_PHRASE.match(reply)
    return opening[1] if opening and not _PREAMBLE.match(opening[1]) else None


def closing_sentences(reply: str) -> list[str]:
    """The last statements, up to any chatter that follows them. Empty if the reply ends by declining."""
    sentences = sentences_of(reply[-2 * WINDOW :])
    chatter = next((index for index, sentence in enumerate(sentences) if index and CHATTER.match(sentence)), None)
    if chatter and not any(CONCLUDES.match(sentence) for sentence in sentences[chatter:]):
        has_only_preamble = all(_PREAMBLE.match(sentence) and len(sentence) < 40 for sentence in sentences[:chatter])
        sentences = sentences if has_only_preamble else sentences[:chatter]
    statements = [sentence for sentence in sentences if not sentence.endswith("?") and not CHATTER.match(sentence)]
    return [] if statements and declines(statements[-1]) else statements


def declines(sentence: str) -> bool:
    return "=" not in sentence and REFUSAL.search(sentence) is not None
