"""What we keep of a completion. Headers and every other field are dropped."""

import json
import zlib
from typing import Any

import msgspec

REFUSED = "content_filter"
_CUT_OFF = frozenset({"length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"})


class Usage(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    prompt: int = 0
    completion: int = 0
    cached: int = 0


class Reply(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Fields that the server did not report stay unknown."""

    text: str
    thinking: str = ""
    finish_reason: str | None = None
    model: str | None = None
    usage: Usage | None = None

    @property
    def is_cut_off(self) -> bool:
        return _means_cut_off(self.finish_reason)

    @property
    def digest(self) -> str:
        return f"{zlib.crc32(self.text.encode()):08x}"


def _means_cut_off(finish_reason: str | None) -> bool:
    """Providers have their own names for it, and a cassette keeps the one that was sent."""
    return finish_reason is not None and finish_reason.lower() in _CUT_OFF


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


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    model: str | None = None
    usage: _Usage | None = None
    error: Any = None


def parse_completion(body: bytes | str) -> Reply | None:
    """None unless the body is a finished completion from either route."""
    try:
        completion = msgspec.convert(json.loads(body), _Completion)
    except (ValueError, RecursionError):
        return None
    choice = completion.choices[0] if completion.choices else None
    if choice is None or completion.error or choice.error or choice.finish_reason in ("error", "abort"):
        return None
    message = choice.message or _Message(choice.text)
    text, thinking_parts = _text_and_thinking(message.content or message.refusal or "")
    thinking = message.reasoning or message.reasoning_content or thinking_parts
    finish_reason = REFUSED if message.refusal else choice.finish_reason
    has_ended = finish_reason in (REFUSED, "stop") or _means_cut_off(finish_reason)
    if message.content is None and not thinking and not has_ended:
        return None
    usage = None
    if (counts := completion.usage) and counts.prompt_tokens:
        # Some servers count thinking in the total alone.
        written = max(counts.completion_tokens or 0, (counts.total_tokens or 0) - counts.prompt_tokens)
        cached = (counts.prompt_tokens_details or _PromptDetails()).cached_tokens
        usage = Usage(counts.prompt_tokens, written, cached or 0)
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
        "prompt_tokens_details": {"cached_tokens": reply.usage.cached},
    }
    kind = "chat.completion" if chat else "text_completion"
    return {"object": kind, "model": reply.model, "choices": [choice], "usage": usage}


def _encodable(text: str) -> str:
    """A token cap can cut an emoji in half, and UTF-8 has no form for the half."""
    return text.encode(errors="replace").decode()
