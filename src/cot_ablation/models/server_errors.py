"""Sorting what a server can answer, other than a completion, by what to do about it."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from cot_ablation.models.providers import Meaning, meaning_of

LONGEST_WAIT = 120
_TOO_LONG = re.compile(
    r"context.(?:length|size|window)|too (?:large|long|big)|less than|at most|exceed|maximum|<=", re.IGNORECASE
)
_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_ACCOUNT_ID = re.compile(r"\b(?:org|proj|sk)[-_][\w*.-]{6,}")


class Remedy(Enum):
    RETRY = auto()
    SLOW_DOWN = auto()
    RECONNECT = auto()
    SKIP_ITEM = auto()
    REFUSE_ITEM = auto()
    COUNT_AS_CUT_OFF = auto()
    RECONFIGURE = auto()
    """At the trial request a reason to stop; later, most likely the fault of one long item."""
    STOP_RUN = auto()


class ServerError(Exception):
    def __init__(self, remedy: Remedy, message: str, *, wait: float | None = None, is_free: bool = False) -> None:
        """`is_free` only where the model surely did not run."""
        super().__init__(message)
        self.remedy, self.wait, self.is_free = remedy, wait, is_free


PROXY_LOGIN = "the proxy wants a login, or refused the one given; put user:password@ in HTTPS_PROXY or HTTP_PROXY"
_REMEDIES: dict[Meaning, tuple[Remedy, str]] = {
    "rate limit": (Remedy.SLOW_DOWN, "the server keeps failing"),
    "busy": (Remedy.RETRY, "the server keeps failing"),
    "failure": (Remedy.RETRY, "the server keeps failing"),
    "no credit": (Remedy.STOP_RUN, "the quota or credit is used up"),
    "bad key": (Remedy.STOP_RUN, "the server refused the API key; check `api_key_env`"),
    "proxy login": (Remedy.STOP_RUN, PROXY_LOGIN),
    "no route": (Remedy.STOP_RUN, "no such route or model; check `base_url`, `api` and `model`"),
    "cut off": (Remedy.COUNT_AS_CUT_OFF, "the reply reached `max_tokens`"),
    "blocked": (Remedy.REFUSE_ITEM, "the server's filter blocked the request"),
}


def diagnose(status: int, headers: Mapping[str, str], body: str, parameters: Mapping[str, Any]) -> ServerError:
    """`body` must be free of our secrets already; this removes the account ids that servers quote."""
    error = _error_object(body)
    said = _ACCOUNT_ID.sub("[secret]", " ".join(str(error.get("message") or body).split()))[:300]
    is_late = status == 200
    if is_late and not error:
        return ServerError(Remedy.RETRY, f"the server's answer is not a completion: {said!r}")
    if is_late:  # OpenRouter reports a failure inside HTTP 200 once the model has begun.
        status = _status_within(error, body)
    quoted, wait = f"(HTTP {status}: {said})", _retry_after(headers)
    meaning = meaning_of(status, body)
    if meaning == "payment":  # With a time to wait, it is a limit on what is in flight.
        meaning = "no credit" if wait is None else "busy"
    is_free = not is_late and meaning not in ("failure", "cut off")
    if meaning is None:
        if advice := _advice(f"{error.get('param') or ''} {body}", parameters):
            message = f"the server rejected a parameter {quoted}\n{advice}"
            return ServerError(Remedy.RECONFIGURE, message, is_free=is_free)
        return ServerError(Remedy.REFUSE_ITEM, f"the server rejected the request {quoted}", is_free=is_free)
    remedy, cause = _REMEDIES[meaning]
    if remedy in (Remedy.RETRY, Remedy.SLOW_DOWN) and wait is not None and wait > LONGEST_WAIT:
        remedy, cause = Remedy.STOP_RUN, f"the server asks to wait {wait:.0f} s; run again then"
    return ServerError(remedy, f"{cause} {quoted}", wait=wait, is_free=is_free)


def _status_within(error: Mapping[str, Any], body: str) -> int:
    code = error.get("code")
    if isinstance(code, int):
        return code
    return 400 if meaning_of(400, body) else 502


def _error_object(body: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"error": dict(error)} | [{"error": dict(error)}] | {"choices": [{"error": dict(error)}]}:
                return error
            case {"error": str(message)} | {"message": str(message)}:
                return {"message": message}
    return {}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def _advice(complaint: str, parameters: Mapping[str, Any]) -> str | None:
    """Some servers leave `param` empty, so this goes by the first parameter that the error names."""
    names = "|".join(re.escape(name) for name in parameters if name != "model")
    named = re.search(rf"\b({names})\b", complaint) if names else None
    cap = next((name for name in _OTHER_CAP if name in parameters), None)
    blames_cap = named[1] == cap if named else cap is not None and str(parameters[cap]) in complaint
    if cap and blames_cap and _TOO_LONG.search(complaint):
        line = f"max_tokens = {parameters[cap] // 4}"
    elif named is None:
        return None
    else:
        line = f'token_cap = "{_OTHER_CAP[named[1]]}"' if named[1] == cap else f'omit = ["{named[1]}"]'
    return f"Put this in the model's table in fixtures/models.toml (or add to the list there):\n    {line}"
