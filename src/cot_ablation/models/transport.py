"""The connections under the openai client. Its own aiohttp transport cannot turn on TCP keep-alive."""

import os
import socket
import ssl
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

from cot_ablation.core.errors import StudyError

CONNECT_SECONDS = 15
# Well under the minutes after which routers forget a connection that waits in silence for a long reply.
_KEEP_ALIVE_SECONDS = 30


class Transport(httpx2.AsyncBaseTransport):
    def __init__(self, base_url: str) -> None:
        self._proxy = _proxy_for(base_url)
        self._tls = _tls_context() if urlsplit(base_url).scheme == "https" else True
        self._timeout = aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS)
        self._session: aiohttp.ClientSession | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if self._session is None:
            connector = aiohttp.TCPConnector(limit=0, ssl=self._tls, keepalive_timeout=5, socket_factory=_socket)
            self._session = aiohttp.ClientSession(connector=connector, timeout=self._timeout)
        async with self._session.request(
            request.method,
            str(request.url),
            headers=request.headers.multi_items(),
            data=request.content,
            proxy=self._proxy,
            allow_redirects=False,
        ) as response:
            return httpx2.Response(response.status, content=await response.read())

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


def _socket(address: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, _ = address
    connection = socket.socket(family, kind, protocol)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):  # macOS has the second in place of the first.
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _KEEP_ALIVE_SECONDS)
    return connection


def _proxy_for(base_url: str) -> str | None:
    url, proxies = urlsplit(base_url), getproxies()
    kind = url.scheme if url.scheme in proxies else "all"
    if kind not in proxies or proxy_bypass(url.netloc) or proxy_bypass(url.hostname or ""):
        return None
    proxy = proxies[kind] if "://" in proxies[kind] else f"http://{proxies[kind]}"
    scheme = proxy.partition("://")[0].lower()
    if scheme not in ("http", "https"):
        raise StudyError(
            f"{kind.upper()}_PROXY names a {scheme} proxy, and only HTTP proxies are supported. "
            f"Set {url.scheme.upper()}_PROXY to an http:// one, or add {url.hostname} to NO_PROXY."
        )
    return proxy


def _tls_context() -> ssl.SSLContext:
    try:
        return httpx2.create_ssl_context()
    except OSError as error:
        variable = "SSL_CERT_FILE" if os.environ.get("SSL_CERT_FILE") else "SSL_CERT_DIR"
        raise StudyError(
            f"{variable} is {os.environ.get(variable)}, from which no certificate can be read ({error.strerror})"
        ) from None
