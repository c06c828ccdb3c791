"""Recording from a real model server: `tox -e live`."""

import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
import tenacity

from studies import TRIPLES, Output, command, files_under, finished, toml

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@tenacity.retry(
    stop=tenacity.stop_after_delay(600), wait=tenacity.wait_fixed(1), retry=tenacity.retry_if_exception_type(OSError)
)
def wait_until_up(server, url):
    assert server.poll() is None, "the server exited"
    urllib.request.urlopen(f"{url}/health", timeout=5).close()


@pytest.mark.live
def test_record_on_both_routes_then_replay_without_the_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command(tmp_path, "init", ".")
    model = {"base_url": f"{url}/v1", "model": MODEL, "max_tokens": 40, "concurrency": 1, "datasets": ["two_hop"]}
    (tmp_path / "fixtures/models.toml").write_text(toml({api: model | {"api": api} for api in ("chat", "completions")}))
    options = [TRIPLES, "-k", "chain_of_thought or invalid", "--cot-limit", "2"]

    serve = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*serve, "--device", "cpu", "--dtype", "float32"]) as server:
        try:
            wait_until_up(server, url)
            code, output = finished(tmp_path, *options, "--cot-record")
        finally:
            server.kill()
    assert (code, "4 passed" in output) == (0, True), output

    code, output = finished(tmp_path, *options, "--cot-report", "again")
    assert code == 0, output
    assert files_under(tmp_path / "again") == files_under(tmp_path / "reporting/out")
    samples = Output(tmp_path / "again").samples
    assert len(samples) == 8
    assert {sample["model"] for sample in samples if sample["reply"].strip()} == {"chat", "completions"}
