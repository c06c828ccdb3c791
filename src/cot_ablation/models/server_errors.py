"""Sorting what a server can answer, other than a completion, by what to do about it."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

LONGEST_WAIT = 120
_QUOTA = re.compile(r"insufficient_quota|credit_balance_exhausted|(?:spend|usage)_limit_exceeded|PerDay|credit balance")
_FILTERED = re.compile(r'"(?:content_filter|content_policy_violation|invalid_prompt)"|"flagged_input"')
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|invalid_api_key")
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
    RECONFIGURE = auto()
    """At the trial request a reason to stop; later, most likely the fault of one long item."""
    STOP_RUN = auto()


class ServerError(Exception):
    def __init__(self, remedy: Remedy, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.remedy, self.wait = remedy, wait


def is_filtered(body: str) -> bool:
    return bool(_FILTERED.search(body))


def diagnose(status: int, headers: Mapping[str, str], body: str, parameters: Mapping[str, Any]) -> ServerError:
    """`body` must be free of our secrets already; this removes the account ids that servers quote."""
    error = _error_object(body)
    said = _ACCOUNT_ID.sub("[secret]", " ".join(str(error.get("message") or body).split()))[:300]
    if status == 200 and not error:
        return ServerError(Remedy.RETRY, f"the server's answer is not a completion: {said!r}")
    if status == 200:  # OpenRouter reports a late failure inside HTTP 200.
        status = code if isinstance(code := error.get("code"), int) else 502
    quoted, wait = f"(HTTP {status}: {said})", _retry_after(headers)
    if _QUOTA.search(body) or (status == 402 and wait is None):
        return ServerError(Remedy.STOP_RUN, f"the quota or credit is used up {quoted}")
    if status in (401, 403) or _BAD_KEY.search(body):
        return ServerError(Remedy.STOP_RUN, f"the server refused the API key; check `api_key_env` {quoted}")
    if wait is not None and wait > LONGEST_WAIT:
        return ServerError(Remedy.STOP_RUN, f"the server asks to wait {wait:.0f} s; run again then {quoted}")
    if status in (402, 408, 409, 429) or status >= 500:
        return ServerError(
            Remedy.SLOW_DOWN if status == 429 else Remedy.RETRY, f"the server keeps failing {quoted}", wait
        )
    if status in (404, 405) or status < 400:
        return ServerError(Remedy.STOP_RUN, f"no such route or model; check `base_url`, `api` and `model` {quoted}")
    if advice := _advice(f"{error.get('param') or ''} {body}", parameters):
        return ServerError(Remedy.RECONFIGURE, f"the server rejected a parameter {quoted}\n{advice}")
    return ServerError(Remedy.SKIP_ITEM, f"the server rejected the request {quoted}")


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
