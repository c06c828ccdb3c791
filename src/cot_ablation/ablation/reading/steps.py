"""Cutting a text into steps, once its objects have been found."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate

import sentencex

from cot_ablation.ablation.reading.notation import Located, latex
from cot_ablation.core.rationale import Gap, Rationale, Step, is_closed_step
from cot_ablation.text.english import AUXILIARIES, CLAUSE_OPENERS
from cot_ablation.text.scripts import UNSPACED


class Grain(IntEnum):
    """How finely a rationale is read. A finer grain serves where a coarser one leaves nothing to change."""

    SENTENCES = 0
    CLAUSES = 1
    PHRASES = 2


LIST_MARKER = re.compile(r"(?:[-*•]|\(?\d{1,2}[.):]:?|\**Step \d{1,2}\**[:.]\**)[ ]+(?=\S)")
_LINE_LABEL = re.compile(r"[A-Z][a-z]+(?: [a-z]+){0,2}: +(?=\S)")
"""Such as `Follow up: `. It is layout, like a list marker, where it opens several lines."""
_AFTER_STOP = re.compile(r"[.!?؟۔][\"”')\]]*\s+$")
_SURE_START = re.compile(
    r"""\n\s*(?=\S)
    | (?<=[。।！？])\s*(?=\S)
    | (?:(?<=\.\$)|(?<=\.\$\$)|(?<=\.\\\]))\s*(?=[A-Z])            # a full stop inside a formula
    | (?<=[)\]"]\.)[ ]+(?=[A-Z"(])                                 # after a quote or bracket that never opened
    | (?<=[a-z]{4}\.)[ ]+(?=[A-Z][a-z])                            # too long for an abbreviation
    | (?<=[.!?])[ ]+(?=(?:So|The|Thus|Then|Therefore|Now|If|We|Let)\b)  # also after what looks like an initial
    """,
    re.VERBOSE,
)
_BEFORE_DISPLAY = re.compile(r"(?<=[\w:,])\n\s*(?=\$\$|\\\[|\\begin)")
_CLAUSE_START = re.compile(
    rf"""(?<=[,;])[ ](?=[^\W\d_]) | (?<=[，；、])
    | (?<!,)[ ](?=(?:{"|".join(CLAUSE_OPENERS)})[ ])
    | (?<=[a-z\d])[ ](?=(?:Then|So|Now|He|She|They|The|There|In|If)[ ])     # a lost line break
    | (?<=[\u0e00-\u0eff])[ ](?=[\u0e00-\u0eff])                            # Thai ends a clause with a space
    """,
    re.VERBOSE,
)
_PHRASE_START = re.compile(rf" (?=(?:{'|'.join(AUXILIARIES)}) )")
_ANY_WORD_START = re.compile(rf" (?=\S)|(?<=[{UNSPACED}])(?=\d)")
_CLOSING_MARK = re.compile(r"(?<![.\s])[.。।,;，；、]$")


@lru_cache(maxsize=1024)
def sentence_starts(text: str) -> tuple[int, ...]:
    """Never inside LaTeX, nor between a list's marker and its item."""
    ends = accumulate(len(sentence) for sentence in sentencex.segment("en", text))
    starts = {
        end for end in ends if _AFTER_STOP.search(text, max(end - 8, 0), end) and not text[end : end + 1].islower()
    }
    starts |= {match.end() for match in _SURE_START.finditer(text)}
    inside = {at for start, found in latex(text) for at in range(start + 1, start + len(found.text))}
    inside |= {display.end() for display in _BEFORE_DISPLAY.finditer(text)}
    kept = [0]
    for start in sorted(starts - inside):
        if 0 < start < len(text) and not text[start].isspace() and not _is_marker(text, kept[-1], start):
            kept.append(start)
    return tuple(kept)


def _is_marker(text: str, start: int, end: int) -> bool:
    marker = _marker_at(text, start)
    return marker is not None and marker.end() >= end


def _marker_at(text: str, start: int) -> re.Match[str] | None:
    """Within a line, `3. ` is more likely the end of a sentence."""
    marker = LIST_MARKER.match(text, start)
    opens_line = not text[:start].rpartition("\n")[2].strip()
    if marker and (opens_line or marker[0][0] in "(S*"):
        return marker
    label = _LINE_LABEL.match(text, start) if opens_line else None
    return label if label and f"\n{text}".count(f"\n{label[0]}") > 1 else None


def marker_spans(text: str) -> list[tuple[int, int]]:
    return [marker.span() for start in sentence_starts(text) if (marker := _marker_at(text, start))]


def assemble(
    text: str,
    objects: Sequence[Located],
    body: tuple[int, int],
    grain: Grain,
    is_common: Callable[[str], bool],
) -> Rationale:
    """`body` lies between the cue and the conclusion. The result renders back to `text`."""
    inside = {at for start, item in objects for at in range(start + 1, start + len(item.text))}
    starts = _step_starts(text, body, inside, grain)
    markers = dict(marker_spans(text))
    steps: list[Step] = []
    gaps = []
    resume = 0
    for start, following in zip(starts, [*starts[1:], None], strict=True):
        end = len(text) if following is None else _step_end(text, start, following, inside)
        marker_end = markers.get(start, start)
        start = marker_end if marker_end < end else start
        gap = text[resume:start]
        step = _step(text, start, end, objects, is_common)
        follows_closed_step = is_closed_step(text[:resume])
        opens_sentence = not steps or follows_closed_step or bool(re.search(r"[.。।]|(?<!,)\n", gap))
        capital = text[start].isupper() if step.opens_on_word else opens_sentence
        gaps.append(Gap(gap, capital, follows_closed_step))
        steps.append(step)
        resume = end
    return Rationale(tuple(steps[:-1]), steps[-1], tuple(gaps))


def _step_starts(text: str, body: tuple[int, int], inside: set[int], grain: Grain) -> list[int]:
    """With the conclusion's last."""
    low, high = body
    first = low + len(text[low:high]) - len(text[low:high].lstrip(" .:\n\t"))
    starts = {first, *sentence_starts(text)}
    if grain >= Grain.CLAUSES:
        starts |= {match.end() for match in _CLAUSE_START.finditer(text)}
    kept = sorted(start for start in starts - inside if first <= start < high)
    if grain >= Grain.PHRASES:
        markers = dict(marker_spans(text))
        middles = (
            _middle(text, markers.get(start, start), end, inside)
            for start, end in zip(kept, [*kept[1:], high], strict=False)
        )
        kept = sorted({*kept, *filter(None, middles)})
    return [*kept, high]


def _middle(text: str, start: int, end: int, inside: set[int]) -> int | None:
    """Before the verb, or else at the space nearest to the middle."""
    last = start + len(text[start:end].rstrip())
    for pattern in (_PHRASE_START, _ANY_WORD_START):
        ends = (match.end() for match in pattern.finditer(text, start, last))
        places = [at for at in ends if at not in inside and start < at < last and not text[at].isspace()]
        if places:
            return min(places, key=lambda place: abs(2 * place - start - last))
    return None


def _step_end(text: str, start: int, following: int, inside: set[int]) -> int:
    content = text[start:following].rstrip()
    end = start + len(content)
    return end - 1 if _CLOSING_MARK.search(content) and end - 1 not in inside else end


def _step(text: str, start: int, end: int, objects: Sequence[Located], is_common: Callable[[str], bool]) -> Step:
    own = [(at, item) for at, item in objects if start <= at and at + len(item.text) <= end]
    resumes = [start, *(at + len(item.text) for at, item in own)]
    template = tuple(text[left:right] for left, right in zip(resumes, [*(at for at, _ in own), end], strict=True))
    first_word = re.match(r"[^\W\d_]+", template[0])
    items = [item for _, item in own]
    if items and not template[0] and items[0].kind == "term" and str(items[0].value).islower():
        items[0] = replace(items[0], text=items[0].text[0].lower() + items[0].text[1:])
    return Step(template, tuple(items), bool(first_word and is_common(first_word[0])))
