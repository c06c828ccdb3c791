"""What we keep of a completion. Headers and every other field are dropped."""

import json
import zlib
from typing import Any

import msgspec

from cot_ablation.models.providers import Ending, ending_of

REJECTED = "rejected"
"""Our `finish_reason` for an item that the server answers with an error."""


class Usage(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    prompt: int = 0
    completion: int = 0
    cached: int = 0
    cache_write: int = 0


class Reply(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Fields that the server did not report stay unknown."""

    text: str
    thinking: str = ""
    finish_reason: str | None = None
    model: str | None = None
    usage: Usage | None = None
    cost: float | None = None
    """In dollars. Kept only where it comes from list prices, which change and which replay does not look up."""

    @property
    def ending(self) -> Ending:
        return ending_of(self.finish_reason)

    @property
    def is_cut_off(self) -> bool:
        return self.ending == "cut off"

    @property
    def digest(self) -> str:
        return f"{zlib.crc32(self.text.encode()):08x}"


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""
    thinking: "str | list[_Part] | None" = None


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    text: str | None = None
    finish_reason: str | None = None
    error: Any = None


class _PromptDetails(msgspec.Struct):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None
    cache_creation_input_tokens: int | None = None  # LiteLLM


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    model: str | None = None
    usage: _Usage | None = None
    error: Any = None


def parse_completion(body: bytes | str) -> Reply | None:
    """None unless the body is a completion from either route. It may be an interrupted one."""
    try:
        completion = msgspec.convert(json.loads(body), _Completion)
    except (ValueError, RecursionError):
        return None
    choice = completion.choices[0] if completion.choices else None
    if choice is None or completion.error or choice.error:
        return None
    message = choice.message or _Message(choice.text)
    text, thinking_parts = _text_and_thinking(message.content or message.refusal or "")
    thinking = message.reasoning or message.reasoning_content or thinking_parts
    finish_reason = "content_filter" if message.refusal else choice.finish_reason
    if message.content is None and not thinking and not finish_reason:
        return None
    usage = None
    if (counts := completion.usage) and counts.prompt_tokens:
        # Some servers count thinking in the total alone.
        written = max(counts.completion_tokens or 0, (counts.total_tokens or 0) - counts.prompt_tokens)
        details = counts.prompt_tokens_details or _PromptDetails()
        cache_write = details.cache_write_tokens or counts.cache_creation_input_tokens
        usage = Usage(counts.prompt_tokens, written, details.cached_tokens or 0, cache_write or 0)
    return Reply(_encodable(text), _encodable(thinking), finish_reason, completion.model or None, usage)


def _text_and_thinking(content: str | list[_Part]) -> tuple[str, str]:
    if isinstance(content, str):
        return content, ""
    text = thinking = ""
    for part in content:
        if part.type in ("thinking", "reasoning"):
            thinking += part.text or _text_and_thinking(part.thinking or "")[0]
        else:
            text += part.text
    return text, thinking


def completion_body(reply: Reply, *, chat: bool) -> dict[str, Any]:
    """The inverse of `parse_completion`."""
    message = {"role": "assistant", "content": reply.text} | ({"reasoning": reply.thinking} if reply.thinking else {})
    choice = {"index": 0, "finish_reason": reply.finish_reason} | (
        {"message": message} if chat else {"text": reply.text}
    )
    usage = reply.usage and {
        "prompt_tokens": reply.usage.prompt,
        "completion_tokens": reply.usage.completion,
        "total_tokens": reply.usage.prompt + reply.usage.completion,
        "prompt_tokens_details": {"cached_tokens": reply.usage.cached, "cache_write_tokens": reply.usage.cache_write},
    }
    kind = "chat.completion" if chat else "text_completion"
    return {"object": kind, "model": reply.model, "choices": [choice], "usage": usage}


def _encodable(text: str) -> str:
    """A token cap can cut an emoji in half, and UTF-8 has no form for the half."""
    return text.encode(errors="replace").decode()
