"""Proxies, certificates and slow connections. Every address here is on the loopback."""

import os
import socket
import threading

import pytest

from scripted_server import ScriptedServer, completion


@pytest.fixture(autouse=True)
def _no_proxy_of_this_machine(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def proxy():
    proxy = ScriptedServer()
    yield proxy
    proxy.stop()


def test_a_proxy_is_used_with_its_login_unless_the_host_is_exempt(study, server, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://me:secret@127.0.0.1:{proxy.server_port}")
    study.record("--cot-limit", "1")
    assert proxy.calls[0].path == f"{server.url}/chat/completions"
    assert proxy.calls[0].headers["proxy-authorization"] == "Basic bWU6c2VjcmV0"
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    study.record()
    assert (len(proxy.calls), len(server.calls)) == (1, 5)


def test_a_proxy_that_refuses_a_tunnel_is_named(study, server, proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:SECRETword@127.0.0.1:{proxy.server_port}")
    study.configure(base_url=server.url.replace("http", "https"))
    text = study.record().text
    assert ("the proxy wants a login" in text, "SECRET" in text) == (True, False)


def test_a_socks_proxy_is_refused_by_name(study, server, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_port}")
    assert "ALL_PROXY names a socks5 proxy" in study.record().text
    assert proxy.calls == server.calls == []


@pytest.mark.parametrize("name", ["missing.pem", "fixtures/sums.csv"])
def test_a_wrong_certificate_file_is_named(study, server, monkeypatch, name):
    monkeypatch.setenv("SSL_CERT_FILE", name)
    study.configure(base_url=server.url.replace("http", "https"))
    assert f"SSL_CERT_FILE is {name}" in study.record().text


def test_connections_are_kept_alive_while_a_reply_is_awaited(study, server, monkeypatch):
    kept_alive, connect = [], socket.socket.connect

    def spy(connection, address):
        kept_alive.append(bool(connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)))
        return connect(connection, address)

    monkeypatch.setattr(socket.socket, "connect", spy)
    study.record("--cot-limit", "1")
    assert kept_alive == [True]


@pytest.mark.usefixtures("impatient")
def test_the_timeout_limits_a_reply_that_trickles_for_ever(study, server):
    is_over = threading.Event()

    def trickle():
        while not is_over.wait(0.01):
            yield b" "

    def script(call):
        answer = completion(call, "7")
        if call.number == 0:
            answer.body, answer.headers = trickle(), {"content-length": 10**6}
        return answer

    server.script = script
    study.configure(items=1, timeout=1)
    study.record().assert_outcomes(passed=1)
    is_over.set()
