"""Requests, each held as a shared prefix plus the text that is its own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from cot_ablation.files import fingerprint
from cot_ablation.models.config import Model
from cot_ablation.prompt import Prompt

CHAT, COMPLETIONS = "/chat/completions", "/completions"


@dataclass(frozen=True, eq=False)
class Prefix:
    """A request whose prompt, or last message, still lacks its question."""

    route: str
    body: dict[str, Any]

    @cached_property
    def id(self) -> str:
        return fingerprint([self.route, msgspec.to_builtins(self.body, order="sorted")])

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in self.body.items() if name not in ("prompt", "messages")}

    @cached_property
    def length(self) -> int:
        """In characters."""
        return len(self.body.get("prompt") or "".join(turn["content"] for turn in self.body.get("messages", ())))

    def completed(self, text: str) -> dict[str, Any]:
        if self.route == COMPLETIONS:
            return {**self.body, "prompt": self.body["prompt"] + text}
        *earlier, last = self.body["messages"]
        return {**self.body, "messages": [*earlier, {**last, "content": last["content"] + text}]}

    def transcript(self, text: str) -> str:
        """The prompt as sent, for people to read."""
        body = self.completed(text)
        turns = (f"[{turn['role']}]\n{turn['content']}" for turn in body.get("messages", ()))
        return body.get("prompt") or "\n\n".join(turns)


class Request(NamedTuple):
    prefix: Prefix
    text: str

    @property
    def key(self) -> tuple[str, str]:
        return self.prefix.id, self.text


def layout_of(model: Model) -> str:
    if model.api == "completions":
        return "completions route, one text"
    return "chat, demonstrations " + ("as turns" if model.layout == "turns" else "in one message")


def requests_for(model: Model, prompt: Prompt, questions: list[str]) -> list[Request]:
    as_turns = model.api == "chat" and model.layout == "turns"
    prefix = _prefix(model, prompt, as_turns)
    return [Request(prefix, question if as_turns else prompt.ask(question)) for question in questions]


def _prefix(model: Model, prompt: Prompt, as_turns: bool) -> Prefix:
    # A chat model ends its own turn. Elsewhere only a label after a blank line is surely a new question.
    default_stop = [] if model.api == "chat" else [f"\n\n{prompt.labels[0]}"]
    stop = default_stop if model.stop is None else list(model.stop)
    body: dict[str, Any] = {"model": model.model, "temperature": model.temperature, model.token_cap: model.max_tokens}
    body |= ({"stop": stop} if stop else {}) | model.extra_body
    body = {name: value for name, value in body.items() if name not in model.omit}
    if model.api == "completions":
        return Prefix(COMPLETIONS, body | {"prompt": _leading(model.system_prompt) + _leading(prompt.text)})
    turns = [("user", _leading(prompt.text))]
    if as_turns:
        turns = [turn for pair in prompt.demonstrations for turn in zip(("user", "assistant"), pair, strict=True)]
        turns.append(("user", ""))
        turns[0] = ("user", _leading(prompt.instruction) + turns[0][1])
    if model.system_prompt:
        turns.insert(0, ("system", model.system_prompt))
    return Prefix(CHAT, body | {"messages": [{"role": role, "content": content} for role, content in turns]})


def _leading(text: str) -> str:
    return f"{text}\n\n" if text else ""
