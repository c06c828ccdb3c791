"""The two controls. Both are made from the chain-of-thought prompt as it is sent, without parsing its steps."""

import math
import re
from collections import Counter
from dataclasses import replace
from itertools import count

from cot_ablation.ablation.generate import Generated
from cot_ablation.ablation.reading.ending import Conventions, standing_alone
from cot_ablation.ablation.settings import REORDERED, ZERO_SHOT
from cot_ablation.core.chance import Chance
from cot_ablation.core.errors import SkippedError
from cot_ablation.core.prompt import Prompt
from cot_ablation.text.english import ASIDE, CLOSED_ANSWERS, is_english

_MOST_ORDERS = 100
_USUAL_FORM = "The answer is X."
"""Every task's scoring reads it, so it serves where the exemplars share no form."""
_BOXED = r"\boxed{X}"
_WRAPPED = re.compile(
    r"""(?: (?P<boxed> \$?\\boxed\{ .+ \}\$? )
          | (?P<letter> \( [A-Za-z] \) )
          | (?P<latex> \$ [^$]+ \$ )
        )""",
    re.VERBOSE,
)
_PLACEHOLDERS = {"boxed": f"${_BOXED}$", "letter": "(X)", "latex": "$X$"}
_IN_ENGLISH = (
    f"`{ZERO_SHOT}` asks in English, and the exemplars are in another language. "
    f"To ask in that language, edit `instruction` in the frozen {ZERO_SHOT}.0.toml."
)


def make_control(setting: str, chain: Prompt, draw: int) -> Generated:
    return _zero_shot(chain) if setting == ZERO_SHOT else _reordered(chain, draw)


def stale_order_notes(reordered: Prompt, chain: Prompt, dataset: str) -> tuple[str, ...]:
    """Either frozen prompt can be edited or made anew without the other."""
    if Counter(reordered.demonstrations) == Counter(chain.demonstrations):
        return ()
    remedy = f"cot-ablation regenerate {dataset} {REORDERED}"
    return (f"`{REORDERED}` differs from CoT in more than the order of its exemplars; run `{remedy}`.",)


def _zero_shot(chain: Prompt) -> Generated:
    """The author's own instruction, labels and system message stay: only the exemplars go."""
    rationales = [shown.answer for shown in chain.demonstrations]
    questions = [shown.question for shown in chain.demonstrations]
    in_english = is_english(" ".join(rationales)) or is_english(" ".join(questions + rationales))
    # Unless told otherwise, a model follows the request into English, which would be a second change.
    language = "" if in_english else ", in the language of the question"
    form, meaning = _final_form(rationales)
    request = f"Reason step by step{language}. Then end your reply in this form, where X is {meaning}:\n{form}"
    instruction = "\n\n".join(filter(None, [chain.instruction, request]))
    prompt = replace(chain.without_demonstrations(), instruction=instruction)
    return Generated(prompt, () if in_english else (_IN_ENGLISH,))


def _final_form(rationales: list[str]) -> tuple[str, str]:
    """The commonest final-answer sentence, with X in the answer's place, and what X stands for."""
    conventions = Conventions(rationales)
    forms, answers = [], []
    for text in rationales:
        start, span = conventions.ending(text)
        if span:
            answers.append(text[span[0] : span[1]])
            lead_in = ASIDE.sub("", text[start : span[0]])
            forms.append(standing_alone(lead_in + _placeholder(answers[-1]) + text[span[1] :]))
        elif "\\boxed" in text:
            forms.append(_PLACEHOLDERS["boxed"])
    form, times = Counter(forms).most_common(1)[0] if forms else ("", 0)
    # A sentence that only one of several exemplars has may hold that exemplar's own content.
    is_shared = times >= min(2, len(rationales))
    return form if is_shared else _USUAL_FORM, _meaning(answers)


def _placeholder(answer: str) -> str:
    wrapped = _WRAPPED.fullmatch(answer)
    return _PLACEHOLDERS[wrapped.lastgroup] if wrapped and wrapped.lastgroup else "X"


def _meaning(answers: list[str]) -> str:
    if answers and all(re.fullmatch(r"\([A-Za-z]\)|[A-J]", answer) for answer in answers):
        return "the letter of your choice"
    verdicts = sorted(set(answers), reverse=True)
    if len(verdicts) == 2 and all(verdict.lower() in CLOSED_ANSWERS for verdict in verdicts):
        return " or ".join(verdicts)
    return "your answer alone"


def _reordered(chain: Prompt, draw: int) -> Generated:
    shown = chain.demonstrations
    if len(shown) < 2:
        raise SkippedError(f"`{REORDERED}` needs at least two exemplars")
    order = _other_order(len(shown), draw)
    return Generated(replace(chain, demonstrations=tuple(shown[place] for place in order), verbatim=None))


def _other_order(size: int, draw: int) -> list[int]:
    """Never the author's order, and no order twice until each has had its turn."""
    wanted = 1 + draw % min(math.factorial(size) - 1, _MOST_ORDERS)
    orders, attempts = [list(range(size))], count()
    while len(orders) <= wanted:
        order = Chance(REORDERED, next(attempts)).shuffled(range(size))
        if order not in orders:
            orders.append(order)
    return orders[wanted]
