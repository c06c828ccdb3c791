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
import msgspec
import openai
import tenacity
import vcr.cassette

from cot_ablation.core.files import MEGABYTE
from cot_ablation.models.config import Model
from cot_ablation.models.credentials import Credentials
from cot_ablation.models.listed_prices import Tariff
from cot_ablation.models.providers import cautions_about
from cot_ablation.models.reply import Reply, parse_completion
from cot_ablation.models.request import Request
from cot_ablation.models.server_errors import PROXY_LOGIN, Remedy, ServerError, diagnose
from cot_ablation.models.spending import Budget, BudgetReachedError, most_cost
from cot_ablation.models.transport import CONNECT_SECONDS, Transport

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


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Without the eight that describe this machine, which every layer below would copy for every request."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


class StoppedError(Exception):
    """The model's recording was stopped before this request could be sent."""


class Endpoint:
    def __init__(
        self, name: str, model: Model, tariff: Tariff | None, budget: Budget, say: Callable[[str], None]
    ) -> None:
        self.name, self.model, self.tariff, self.budget = name, model, tariff, budget
        self.credentials = Credentials(name, model)
        self.stop_reason: str | None = None
        self._say = say
        self._stopped = asyncio.Event()
        self._next_turn = 0.0
        self._has_answered = self._has_completed = False
        headers: dict[str, str | openai.Omit] = {"Authorization": openai.omit, "Accept-Encoding": "gzip"}
        headers |= self.credentials.headers
        self._options: openai.RequestOptions = {"headers": headers, "params": self.credentials.query}
        http_client = httpx2.AsyncClient(transport=Transport(self.credentials.base_url), trust_env=False)
        # The client would pick OpenAI's credentials out of the environment and send them anywhere.
        others = {name: value for name, value in os.environ.items() if not name.upper().startswith("OPENAI_")}
        with patch.dict(os.environ, others, clear=True):
            self.client = _Client(
                base_url=self.credentials.base_url,
                api_key="unused",
                max_retries=0,
                timeout=model.timeout,
                http_client=http_client,
            )

    def stop(self, reason: str) -> None:
        """Nothing more is sent. What is in flight is paid for, and so is left to arrive."""
        self.stop_reason = self.stop_reason or reason
        self._stopped.set()

    async def complete(self, request: Request) -> Reply:
        """Raises the last `ServerError` once retrying is no use."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(ServerError),
            stop=_gives_up,
            wait=_backoff,
            sleep=self._sleep,
            reraise=True,
        )
        return await retrying(self._attempt, request)

    async def _attempt(self, request: Request) -> Reply:
        """Each attempt may be billed, so each has a reservation of its own."""
        is_capped = self.tariff is not None and self.budget.cap is not None
        most = most_cost(request, self.tariff.prices) if self.tariff and is_capped else 0.0
        try:
            await self.budget.reserve(most)
        except BudgetReachedError:
            self.stop(self.budget.explain_stop(most))
            raise StoppedError from None
        cost: float | None = 0.0
        try:
            await self._wait_for_turn()
            if self.stop_reason:
                raise StoppedError
            reply = self._read(request, await self._send(request))
            cost = self._cost_of(reply)
        except ServerError as fault:
            cost = 0.0 if fault.is_free else None
            raise
        finally:
            self.budget.settle(most, cost)
        if is_capped and cost is not None and cost > most:
            self.stop(
                f"a reply cost ${cost:.4f}, though `max_tokens` allows only ${most:.4f}. The server does not keep to "
                "that cap, so no budget can be kept. Check `token_cap`, or record without --cot-budget."
            )
        if reply.ending == "interrupted":
            reason = f"finish_reason {reply.finish_reason!r}"
            raise ServerError(Remedy.RETRY, f"the server keeps interrupting its reply ({reason})")
        if cost is not None and self.tariff and self.tariff.listed_as:
            return msgspec.structs.replace(reply, cost=round(cost, 10))
        return reply

    def _cost_of(self, reply: Reply) -> float | None:
        if self.tariff is None or reply.usage is None:
            return None
        usage = reply.usage
        return self.tariff.prices.cost(usage.prompt, usage.completion, usage.cached, usage.cache_write)

    def _read(self, request: Request, response: dict[str, Any]) -> Reply:
        body, status = response["body"].get("string", b""), response["status"]["code"]
        if len(body) > MAX_REPLY_BYTES:
            limit = f"{MAX_REPLY_BYTES // MEGABYTE} MB"
            raise ServerError(Remedy.SKIP_ITEM, f"the reply is larger than the limit of {limit}")
        text = body.decode("utf-8-sig", errors="replace")
        if status == 200 and (reply := parse_completion(self.credentials.scrub_reply(text))):
            if not self._has_completed:
                self._has_completed = True
                for caution in cautions_about(request.prefix.route, body):
                    self._say(f"{self.name}: {caution}")
            return reply
        headers = {name.lower(): values[0] for name, values in response["headers"].items()}
        fault = diagnose(status, headers, self.credentials.scrub_message(text), request.prefix.parameters)
        if fault.remedy is Remedy.COUNT_AS_CUT_OFF:
            return Reply("", finish_reason="length")
        raise fault

    async def _wait_for_turn(self) -> None:
        if self.model.requests_per_minute:
            turn = max(self._next_turn, time.monotonic())
            self._next_turn = turn + 60 / self.model.requests_per_minute
            await self._sleep(turn - time.monotonic())

    async def _sleep(self, seconds: float) -> None:
        """Ends early at a stop."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    async def _send(self, request: Request) -> dict[str, Any]:
        """The response as vcrpy recorded it, whatever its status."""
        seen: list[dict[str, Any]] = []
        _responses.set(seen)
        route, body = request.prefix.route, msgspec.json.encode(request.prefix.completed(request.text))
        try:
            # For the whole reply: some servers send white space for as long as the model runs.
            async with asyncio.timeout(self.model.timeout):
                with suppress(openai.APIStatusError):
                    await self.client.post(route, cast_to=httpx2.Response, content=body, options=self._options)
        except (openai.APIConnectionError, aiohttp.ClientError, TimeoutError) as error:
            raise self._connection_fault(error) from None
        self._has_answered = True
        return seen[-1]

    def _connection_fault(self, error: BaseException) -> ServerError:
        if isinstance(error, openai.APIConnectionError) and error.__cause__:
            error = error.__cause__
        url = self.credentials.base_url
        match error:
            case aiohttp.ClientHttpProxyError(status=407):
                remedy, cause = Remedy.STOP_RUN, f"{PROXY_LOGIN} (HTTP 407)"
            case aiohttp.ClientHttpProxyError(status=status):
                remedy, cause = Remedy.RECONNECT, f"the proxy does not connect to {url} (HTTP {status})"
            case aiohttp.ClientProxyConnectionError():
                remedy, cause = Remedy.RECONNECT, f"cannot reach the proxy at {error.host}:{error.port}"
            case aiohttp.ClientConnectorCertificateError():
                advice = "SSL_CERT_FILE can name the authority that signed it"
                remedy, cause = Remedy.STOP_RUN, f"the certificate of {url} is not trusted; {advice} ({error})"
            case aiohttp.ClientConnectorError():
                remedy, cause = Remedy.RECONNECT, f"cannot reach {url} ({error})"
            case aiohttp.ConnectionTimeoutError():
                # Once a server has answered, a slow handshake means that it is busy, not that it is gone.
                remedy = Remedy.RETRY if self._has_answered else Remedy.STOP_RUN
                cause = f"cannot reach {url} (no connection within {CONNECT_SECONDS} s)"
            case TimeoutError():
                return ServerError(Remedy.RETRY, f"the reply keeps taking over `timeout`, {self.model.timeout:g} s")
            case _:
                return ServerError(Remedy.RETRY, f"the connection keeps breaking ({type(error).__name__})")
        return ServerError(remedy, self.credentials.scrub_message(cause), is_free=True)


def _gives_up(state: tenacity.RetryCallState) -> bool:
    return state.attempt_number >= _ATTEMPTS.get(_fault(state).remedy, 1)


def _fault(state: tenacity.RetryCallState) -> ServerError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, ServerError)
    return error


def _backoff(state: tenacity.RetryCallState) -> float:
    jittered = min(0.25 * 2.0 ** (state.attempt_number - 1), 16) * random.uniform(0.75, 1.25)
    asked = _fault(state).wait
    return jittered if asked is None else asked + jittered / 8
