"""Requests, each held as a shared prefix plus the text that is its own."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from cot_ablation.core.files import fingerprint
from cot_ablation.core.prompt import Prompt
from cot_ablation.models.config import Model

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
        return len(self._text())

    @cached_property
    def size(self) -> int:
        """In bytes."""
        return len(self._text().encode())

    @cached_property
    def most_reply_tokens(self) -> float:
        """Infinite if no cap is sent."""
        caps = self._counts("max_tokens", "max_completion_tokens")
        return max(caps, default=math.inf) * max(self._counts("n", "best_of"), default=1)

    def _counts(self, *names: str) -> list[int]:
        return [value for name in names if isinstance(value := self.body.get(name), int) and value > 0]

    def _text(self) -> str:
        return self.body.get("prompt") or "".join(turn["content"] for turn in self.body.get("messages", ()))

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

    @property
    def length(self) -> int:
        """In characters."""
        return self.prefix.length + len(self.text)


def layout_of(model: Model) -> str:
    if model.api == "completions":
        return "completions route, one text"
    return "chat, demonstrations " + ("as turns" if model.layout == "turns" else "in one message")


class Asker:
    """Makes the requests that put questions to one model after one prompt."""

    def __init__(self, model: Model, prompt: Prompt) -> None:
        self.prompt = prompt
        self._as_turns = model.api == "chat" and model.layout == "turns"
        parameters = _parameters(model, prompt)
        system = "\n\n".join(filter(None, [model.system_prompt, prompt.system]))
        if model.api == "completions":
            self.prefix = Prefix(COMPLETIONS, parameters | {"prompt": _leading(system) + prompt.text})
        else:
            turns = [("system", system)] if system else []
            turns += _turns(prompt) if self._as_turns else [("user", prompt.text)]
            messages = [{"role": role, "content": content} for role, content in turns]
            self.prefix = Prefix(CHAT, parameters | {"messages": messages})

    def request(self, question: str) -> Request:
        ask = self.prompt.ask_in_turn if self._as_turns else self.prompt.ask
        return Request(self.prefix, ask(question))


def _parameters(model: Model, prompt: Prompt) -> dict[str, Any]:
    parameters: dict[str, Any] = {"model": model.model, "temperature": model.temperature}
    parameters[model.token_cap] = model.max_tokens
    if stop := _stop(model, prompt):
        parameters["stop"] = stop
    parameters |= model.extra_body
    return {name: value for name, value in parameters.items() if name not in model.omit}


def _stop(model: Model, prompt: Prompt) -> list[str]:
    if model.stop is not None:
        return list(model.stop)
    # A chat model ends its own turn. Elsewhere only the start of a new demonstration surely ends the reply.
    layout = prompt.layout
    next_question = layout.after_answer + (layout.context_label or layout.before_question).rstrip()
    return [] if model.api == "chat" else [next_question]


def _turns(prompt: Prompt) -> list[tuple[str, str]]:
    turns = []
    for shown in prompt.demonstrations:
        turns += [("user", prompt.ask_in_turn(shown.question)), ("assistant", shown.answer)]
    turns.append(("user", ""))
    turns[0] = ("user", _leading(prompt.instruction) + turns[0][1])
    return turns


def _leading(text: str) -> str:
    return f"{text}\n\n" if text else ""
