"""A loopback server that speaks both routes, and misbehaves on request."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    number: int
    attempt: int
    """How often this very request has come before."""
    time: float

    @property
    def prompt(self):
        return self.body.get("prompt") or "\n".join(turn["content"] for turn in self.body["messages"])

    @property
    def item(self):
        """The datasets of these tests ask for item + 7."""
        found = re.findall(r"Crate (\d+)", self.prompt)
        return int(found[-1]) if found else 0


@dataclass
class Raw:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


HANG_UP = object()


def error(status, message="failed", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def right_reply(item):
    return f"The crate holds {item} pears. So there are {item} + 7 = {item + 7} pears. The answer is {item + 7}."


def tokens(prompt, reply, **details):
    return {"prompt_tokens": prompt, "completion_tokens": reply, "prompt_tokens_details": details}


def completion(call, text, finish_reason="stop", model="served-1", usage=None, **message):
    content = {"message": {"content": text, **message}} if "chat" in call.path else {"text": text}
    usage = usage or tokens(100, 20)
    return Raw(200, {"model": model, "choices": [{"finish_reason": finish_reason, **content}], "usage": usage})


class ScriptedServer(ThreadingHTTPServer):
    """`script` maps a call to a reply's text, a `Raw` response, `HANG_UP`, or None for the right reply."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda call: None
        self.delay = 0
        self.calls = []
        self.attempts = {}
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose here, so a broken pipe is no news."""

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        server, raw = self.server, self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            attempt = server.attempts.get(raw, 0)
            call = Call(self.path, headers, json.loads(raw), len(server.calls), attempt, time.monotonic())
            server.attempts[raw] = attempt + 1
            server.calls.append(call)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        time.sleep(server.delay)
        answer = server.script(call)
        with server.lock:
            server.in_flight -= 1
        if answer is HANG_UP:
            self.close_connection = True
        else:
            self._send(answer if isinstance(answer, Raw) else completion(call, answer or right_reply(call.item)))

    def do_CONNECT(self):
        """As a proxy, it accepts nobody's login."""
        self._send(Raw(407))

    def _send(self, answer):
        body = json.dumps(answer.body) if isinstance(answer.body, dict | list) else answer.body
        body = body.encode() if isinstance(body, str) else body
        is_whole = isinstance(body, bytes)
        headers = {"content-type": "application/json"} | ({"content-length": len(body)} if is_whole else {})
        self.send_response(answer.status)
        for name, value in (headers | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.writelines([body] if is_whole else body)
