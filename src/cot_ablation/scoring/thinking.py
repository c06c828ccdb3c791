"""Telling a model's thinking from the reply that it shows."""

import re

_TAG = r"(?:\w{1,12}:)?(?:think|thinking|thought|reasoning|scratchpad)"  # With a maker's prefix, as in <seed:think>
_OPENS = re.compile(
    rf"""<{_TAG}> | \[THINK\] | ◁think▷ | <\|(?:begin_of_thought|START_THINKING)\|>
      | <\|channel>(?:thought)?                               # Gemma
      | <\|channel\|>(?:analysis|commentary)<\|message\|>     # harmony""",
    re.VERBOSE | re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"""</{_TAG}> | \[/THINK\] | ◁/think▷ | <\|(?:end_of_thought|END_THINKING)\|>
      | <channel\|>                                           # Gemma
      | <\|channel\|>final<\|message\|>                       # harmony,
      | assistantfinal                                        # and with its special tokens stripped""",
    re.VERBOSE | re.IGNORECASE,
)
# A pattern that starts with one fixed character is searched for many times faster.
_ANGLED, _BRACKETED = re.compile(r"<[/|A-Za-z]"), re.compile(r"\[/?[Tt]")
_FRAMING = re.compile(
    r"<\|(?:start\|>assistant|(?:end|return|(?:begin|end)_of_solution|(?:START|END)_RESPONSE)\|>)",
)


def split_thinking(reply: str) -> tuple[str, str]:
    """The visible reply, and the thinking. A server may have put the opening tag in the prompt."""
    if not (_ANGLED.search(reply) or _BRACKETED.search(reply) or "◁" in reply or "assistantfinal" in reply):
        return reply, ""
    *closed, rest = _CLOSES.split(reply)
    visible, *unclosed = _OPENS.split(rest, maxsplit=1)
    if not closed and not unclosed:
        return reply, ""
    thinking = _OPENS.sub("", "\n".join(closed + unclosed))
    return _FRAMING.sub("", visible).strip(), _FRAMING.sub("", thinking).strip()
