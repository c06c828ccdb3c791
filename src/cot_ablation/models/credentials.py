"""Which secrets go to a model's server, and keeping them out of everything else."""

import html
import os
import re
from base64 import b64encode
from urllib.parse import parse_qsl, unquote, urlsplit

from cot_ablation.core.errors import StudyError
from cot_ablation.models.config import Model

_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
# A placeholder such as `ollama` or `1234` is no secret, and may be an ordinary part of a reply.
_PLACEHOLDER = re.compile(r".{0,7}|[A-Za-z][a-z]{0,14}|\d{0,15}")
_KEY_PARAMETER = re.compile("key|token|secret|sig|code|auth|pass", re.IGNORECASE)


class Credentials:
    def __init__(self, name: str, model: Model) -> None:
        url = urlsplit(model.base_url)
        self.base_url = url._replace(netloc=url.netloc.rpartition("@")[2], query="", fragment="").geturl()
        self.query = dict(parse_qsl(url.query))
        is_openai = url.scheme == "https" and f".{url.hostname}".endswith(".api.openai.com")
        key_env = model.api_key_env or ("OPENAI_API_KEY" if is_openai else "")
        private = {header: _from_environment(variable, name) for header, variable in model.header_env.items()}
        if is_openai:
            private |= {header: os.environ[var] for header, var in _OPENAI_HEADERS.items() if os.environ.get(var)}
        if key_env:
            private["Authorization"] = f"Bearer {_from_environment(key_env, name)}"
        elif url.username:
            login = f"{unquote(url.username)}:{unquote(url.password or '')}"
            private["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
        self.headers = model.extra_headers | private
        keys = [value.rpartition(" ")[2] for value in private.values()] + [unquote(url.password or "")]
        keys += [value for name, value in self.query.items() if _KEY_PARAMETER.search(name)]
        sensitive = [*keys, unquote(url.username or ""), *self.query.values(), *self.headers.values()]
        self._in_replies = _any_spelling([key for key in keys if not _PLACEHOLDER.fullmatch(key)])
        self._in_messages = _any_spelling([value for value in sensitive if len(value) > 3])

    def __repr__(self) -> str:
        return f"Credentials({self.base_url!r})"

    def scrub_reply(self, body: str) -> str:
        return self._in_replies.sub("[secret]", body) if self._in_replies else body

    def scrub_message(self, message: str) -> str:
        return self._in_messages.sub("[secret]", message) if self._in_messages else message


def _any_spelling(secrets: list[str]) -> re.Pattern[str] | None:
    longest_first = sorted(secrets, key=len, reverse=True)
    return re.compile("|".join("".join(map(_spellings, secret)) for secret in longest_first)) if secrets else None


def _spellings(character: str) -> str:
    """As it is, or escaped for JSON, a URL or HTML. A gateway that quotes an error doubles its backslashes."""
    code = ord(character)
    backslashes = r"\\{1,8}"
    escapes = [f"{backslashes}u{code:04x}", f"%(?:25)?{code:02x}", f"&#0*{code};", f"&#x0*{code:x};"]
    if not character.isalnum():
        escapes += [backslashes + re.escape(character), re.escape(html.escape(character))]
    return f"(?:(?i:{'|'.join(escapes)})|{re.escape(character)})"


def _from_environment(variable: str, model: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value or not (value.isascii() and value.isprintable()):
        problem = "holds characters that no header can carry" if value else "is not set"
        raise StudyError(f"{model}: the environment variable {variable} {problem}")
    return value
