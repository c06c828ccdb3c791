"""Objects that their notation gives away, in any language: LaTeX, formulas, dates, quotes and brackets."""

import re
from collections.abc import Iterator

from cot_ablation.core.rationale import BridgingObject, Kind
from cot_ablation.text.english import MONTHS
from cot_ablation.text.equations import NOTE, equations_in

Located = tuple[int, BridgingObject]

_LATEX = re.compile(
    r"""\$\$.+?\$\$ | \\\[.+?\\\] | \\\(.+?\\\) | \\begin\{(?P<environment>\w+\*?)\}.+?\\end\{(?P=environment)\}
    | (?<!\\)\$(?![\s$]) (?:[^$\n\\]|\\.)+? (?<!\s)\$(?![\d<])     # unlike a price, it hugs its content""",
    re.DOTALL | re.VERBOSE,
)
_PRICES = re.compile(r"\$[\d.][^\\]*?[A-Za-z]{3,}[^\\]*")
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS)
DATE = re.compile(
    rf"""(?<![\w/])(?:
        \d{{1,2}}/\d{{1,2}}/\d{{4}} | \d{{4}}-\d\d-\d\d
      | (?:{_MONTH})\.?[ ]\d{{1,2}}(?:st|nd|rd|th)?(?:,[ ]\d{{4}})?
      | (?:\d{{1,2}}[ ])?(?:{_MONTH}),?[ ]\d{{4}}
      | \d{{1,2}}(?::\d\d)?[ ]?(?:[ap]m|[AP]M) | \d{{1,2}}:\d\d
    )(?![\w/])""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"""(?<![\w"])["“「']((?=\S)[^"“”「」\n]{1,200}?)(?<=\S)["”」'](?!\w)""")
_BRACKETS = re.compile(r'(?<![^\s"])[\[\](){}<>](?: [\[\](){}<>])*(?![^\s".,])')
_MATHS_RUN = re.compile(
    rf"""(?:{NOTE} | (?<![^\W\d])(?<!['’])[A-Za-z](?![^\W\d]|['’]|\.[A-Za-z])       # a letter on its own
          | [\d()+\-*/=<>^×÷−–≤≥$%_ ] | [.,](?=\d))+""",
    re.VERBOSE,
)
_RELATES = re.compile(r"[\w)%] ?[-+*/=<>^×÷−–≤≥] ?[\w($.-]")
_ALGEBRAIC = re.compile(r"(?<![\d)%] )(?<!\d)[xX]|[xX](?! ?[\d($.])|[a-wyzA-WYZ]|\d\(|[\^≤≥]| [<>] ")
"""Anything but plain sums. An `x` between two numbers is a times sign."""
_STRAY_EDGES = re.compile(
    r"^(?:[\s)+*/=<>^×÷–%_]|-(?![\w(])|[aAI] (?=[\d$(]))+|(?:[\s(+\-*/=^×÷−–$<_]|(?<= )[aAI](?<!= .))+$"
)
_LOGIC_TOKEN = r"(?:\b(?:not|and|or|True|False|[A-Z])\b|[()=])"
_LOGIC = re.compile(rf"\b[A-Z] = {_LOGIC_TOKEN}(?: ?{_LOGIC_TOKEN})*")
_NAMED_SUM = re.compile(r"[A-Za-z] ?= ?")


def spans(text: str, pattern: re.Pattern[str], kind: Kind, group: int = 0) -> Iterator[Located]:
    for match in pattern.finditer(text):
        yield match.start(group), BridgingObject(match[group], match[group], kind=kind)


def latex(text: str) -> Iterator[Located]:
    if "$" in text or "\\" in text:
        for start, found in spans(text, _LATEX, "formula"):
            if not _PRICES.fullmatch(found.text) and "<<" not in found.text:
                yield start, found


def dates(text: str) -> Iterator[Located]:
    return spans(text, DATE, "date")


def quotes(text: str) -> Iterator[Located]:
    return spans(text, _QUOTED, "quote", group=1)


def logic(text: str) -> Iterator[Located]:
    """Boolean algebra, such as `A = not ( True ) = False`."""
    return spans(text, _LOGIC, "formula") if "True" in text or "False" in text else iter(())


def brackets(text: str) -> Iterator[Located]:
    return spans(text, _BRACKETS, "symbols")


def formulas(text: str) -> Iterator[Located]:
    """Algebra in plain text, such as `8a + 5b = 22`."""
    for run in _MATHS_RUN.finditer(text):
        if not _RELATES.search(run[0]):
            continue
        formula = _balanced(_STRAY_EDGES.sub("", run[0]))
        plain = re.sub(NOTE, "", formula)
        name = _NAMED_SUM.match(plain)
        is_named_sum = name and not _ALGEBRAIC.search(plain, name.end()) and equations_in(plain[name.end() :])
        if _RELATES.search(plain) and _ALGEBRAIC.search(plain) and not is_named_sum:
            yield run.start() + run[0].index(formula), BridgingObject(formula, formula, kind="formula")


def _balanced(formula: str) -> str:
    while formula.startswith("(") and formula.count("(") > formula.count(")"):
        formula = formula[1:].lstrip()
    while formula.endswith(")") and formula.count(")") > formula.count("("):
        formula = formula[:-1].rstrip()
    return formula
