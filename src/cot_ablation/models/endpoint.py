"""One model's server, reached through the openai client under vcrpy. Only recording imports this."""

import asyncio
import logging
import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any
from unittest.mock import patch

import aiohttp
import httpx2
import openai
import tenacity
import vcr.cassette
import vcr.filters

from cot_ablation.core.files import MEGABYTE
from cot_ablation.models.config import Model
from cot_ablation.models.credentials import Credentials
from cot_ablation.models.reply import REFUSED, Reply, parse_completion
from cot_ablation.models.request import Request
from cot_ablation.models.server_errors import Remedy, ServerError, diagnose, is_filtered

MAX_REPLY_BYTES = 4 * MEGABYTE
_ATTEMPTS = {Remedy.RETRY: 8, Remedy.SLOW_DOWN: 16, Remedy.RECONNECT: 4}

_responses: ContextVar[list[dict[str, Any]]] = ContextVar("responses")


class _RoutingCassette(vcr.cassette.Cassette):  # type: ignore[misc]
    """Hands each response to the task that asked, so that triples can overlap in one vcrpy context."""

    def _load(self) -> None:
        """There is no file of its own: requests that are recorded already are never made."""

    def append(self, request: object, response: dict[str, Any]) -> None:
        _responses.get().append(response)


@contextmanager
def intercepting() -> Iterator[None]:
    """vcrpy sees every response, and the libraries' logs, which print URLs and headers, stay quiet."""
    disabled = logging.root.manager.disable
    logging.disable(logging.INFO)
    try:
        with _RoutingCassette.use(path="", record_mode="new_episodes"):
            yield
    finally:
        logging.disable(disabled)


class Endpoint:
    def __init__(self, model: Model, credentials: Credentials) -> None:
        self.model, self.credentials = model, credentials
        self._next_turn = 0.0
        self._has_answered = False
        headers: dict[str, str | openai.Omit] = {"Authorization": openai.omit, "Accept-Encoding": "gzip"}
        headers |= credentials.headers
        self._options: openai.RequestOptions = {"headers": headers, "params": credentials.query}
        limits = httpx2.Limits(max_connections=model.concurrency, max_keepalive_connections=model.concurrency)
        # The client would pick OpenAI's credentials out of the environment and send them anywhere.
        others = {name: value for name, value in os.environ.items() if not name.upper().startswith("OPENAI_")}
        with patch.dict(os.environ, others, clear=True):
            self.client = openai.AsyncOpenAI(
                base_url=credentials.base_url,
                api_key="unused",
                max_retries=0,
                timeout=httpx2.Timeout(model.timeout, connect=2.5, pool=None),
                http_client=openai.DefaultAioHttpClient(limits=limits, follow_redirects=False),
            )

    async def complete(self, request: Request, is_stopping: Callable[[], bool]) -> Reply:
        """Raises the last `ServerError` once retrying is no use."""

        def gives_up(state: tenacity.RetryCallState) -> bool:
            return is_stopping() or state.attempt_number >= _ATTEMPTS.get(_fault(state).remedy, 1)

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(ServerError), stop=gives_up, wait=_backoff, reraise=True
        )
        return await retrying(self._attempt, request)

    async def _attempt(self, request: Request) -> Reply:
        await self._wait_for_turn()
        response = await self._send(request)
        if len(body := response["body"].get("string", b"")) > MAX_REPLY_BYTES:
            raise ServerError(
                Remedy.SKIP_ITEM, f"the reply is larger than the limit of {MAX_REPLY_BYTES // MEGABYTE} MB"
            )
        status = response["status"]["code"]
        if status == 200 and (reply := parse_completion(self.credentials.scrub_reply(body))):
            return reply
        text = self.credentials.scrub_message(body.decode(errors="replace"))
        if status < 500 and is_filtered(text):
            return Reply("", finish_reason=REFUSED)
        headers = {name.lower(): values[0] for name, values in response["headers"].items()}
        raise diagnose(status, headers, text, request.prefix.parameters)

    async def _wait_for_turn(self) -> None:
        if self.model.requests_per_minute:
            turn = max(self._next_turn, time.monotonic())
            self._next_turn = turn + 60 / self.model.requests_per_minute
            await asyncio.sleep(turn - time.monotonic())

    async def _send(self, request: Request) -> dict[str, Any]:
        """The response as vcrpy recorded it, whatever its status."""
        seen: list[dict[str, Any]] = []
        _responses.set(seen)
        try:
            with suppress(openai.APIStatusError):
                body = request.prefix.completed(request.text)
                await self.client.post(request.prefix.route, cast_to=httpx2.Response, body=body, options=self._options)
        except (openai.APIConnectionError, aiohttp.ClientError, TimeoutError) as error:
            raise self._connection_fault(error) from None
        self._has_answered = True
        zipped = any(name.lower() == "content-encoding" for name in seen[-1]["headers"])
        return vcr.filters.decode_response(seen[-1]) if zipped else seen[-1]

    def _connection_fault(self, error: BaseException) -> ServerError:
        while not isinstance(error, aiohttp.ClientError) and error.__cause__:
            error = error.__cause__
        # Once a server has answered, a slow handshake means that it is busy, not that it is gone.
        is_silent = isinstance(error, aiohttp.ConnectionTimeoutError) and not self._has_answered
        if is_silent or isinstance(error, aiohttp.ClientConnectorError):
            reason = self.credentials.scrub_message(str(error))
            return ServerError(Remedy.RECONNECT, f"cannot reach {self.credentials.base_url} ({reason})")
        return ServerError(Remedy.RETRY, f"the connection keeps breaking or timing out ({type(error).__name__})")


def _fault(state: tenacity.RetryCallState) -> ServerError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, ServerError)
    return error


def _backoff(state: tenacity.RetryCallState) -> float:
    jittered = min(0.25 * 2.0 ** (state.attempt_number - 1), 16) * random.uniform(0.75, 1.25)
    asked = _fault(state).wait
    return jittered if asked is None else asked + jittered / 8
