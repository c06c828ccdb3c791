"""Recording from a server that misbehaves, on a machine that does too."""

import base64
import itertools
import json
import os
import random
import signal
import threading
import time
from email.utils import formatdate
from urllib.parse import quote

import pytest

from cot_ablation.core.errors import StudyError
from cot_ablation.models.config import Model
from cot_ablation.models.credentials import Credentials
from scripted_server import HANG_UP, Raw, completion, error, right_reply
from studies import TRIPLES, files_under, finished, process, toml

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")

PASSING_FAULTS = [
    error(429, headers={"Retry-After": "0"}),
    error(429, headers={"retry-after-ms": "20"}),
    error(402, headers={"Retry-After": "0"}),
    error(429, "Allocated quota exceeded, please increase your quota limit.", code="insufficient_quota"),
    error(429, "You exceeded your current quota, see: error-code#token-limit", type="insufficient_quota"),
    error(498, "capacity_exceeded"),
    error(408),
    error(500),
    Raw(502, "<html>Bad gateway</html>"),
    error(200, "upstream failed", code=502),
    Raw(200, {"choices": [{"message": {"content": "The answer is"}, "finish_reason": "error"}]}),
    *(
        Raw(200, {"choices": [{"message": {"content": "The answer is"}, "finish_reason": reason}]})
        for reason in ("insufficient_system_resource", "aborted", "server_interrupted")
    ),
    Raw(200, {"choices": []}),
    Raw(200, {"choices": [{"message": {}}]}),
    Raw(200, "<html>Please sign in</html>"),
    Raw(200, '{"choices": [{"mess'),
    Raw(200, b"\x1f\x8b not gzip", {"Content-Encoding": "gzip"}),
    HANG_UP,
]


def assert_every_reply_is_right(study, items):
    assert [sample["reply"] for sample in study.out.samples] == [right_reply(item) for item in range(items)]


def test_800_items_survive_every_passing_fault(study, server):
    def script(call):
        if call.item == 5 and call.attempt == 0:
            time.sleep(3)
            return "The answer is too late."
        is_faulty = call.item % 7 == 0 and call.attempt == 0
        return PASSING_FAULTS[call.item // 7 % len(PASSING_FAULTS)] if is_faulty else None

    server.script = script
    study.configure(items=800, concurrency=32, timeout=2)
    study.record().assert_outcomes(passed=1)
    assert_every_reply_is_right(study, 800)


@posix_only
def test_800_items_survive_20_kills_and_repeat_only_what_was_in_flight(study, server):
    study.configure(items=800, concurrency=8)
    server.delay, chance, reached = 0.002, random.Random(0), threading.Event()
    signals = [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGINT] * 5
    for kills, (moment, sent) in enumerate(zip(sorted(chance.sample(range(1, 780), 20)), signals, strict=True), 1):
        reached.clear()
        server.script = lambda call, moment=moment: reached.set() if len(server.attempts) >= moment else None
        running = process(study.root, TRIPLES, "--cot-record", *["-n", "2"] * (kills % 5 == 0), start_new_session=True)
        while not reached.wait(0.01) and running.poll() is None:
            pass
        time.sleep(chance.random() / 200)
        running.send_signal(sent)
        assert "damaged" not in running.communicate(timeout=60)[0]
        assert len(server.calls) - len(server.attempts) <= 8 * kills

    study.record().assert_outcomes(passed=1)
    assert_every_reply_is_right(study, 800)
    assert len(server.calls) <= 800 + 8 * 20
    assert list(files_under(study.root / "cassettes/m")) == ["sums/chain_of_thought.json"]


@posix_only
def test_a_full_disk_stops_the_run_and_loses_only_what_was_in_flight(study, server):
    def limit_file_size():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    study.configure(items=200, concurrency=4)
    study.record("--cot-limit", "10")
    code, output = finished(study.root, TRIPLES, "--cot-record", preexec_fn=limit_file_size)
    assert (code, "cannot write" in output, "Traceback" in output) == (1, True, False), output
    study.record().assert_outcomes(passed=1)
    assert_every_reply_is_right(study, 200)
    assert len(server.calls) <= 200 + 4


@pytest.mark.parametrize("header", [lambda: "1", lambda: formatdate(time.time() + 2.1, usegmt=True)])
def test_retry_after_is_honoured(study, server, header):
    server.script = lambda call: error(429, headers={"Retry-After": header()}) if call.number == 0 else None
    study.record().assert_outcomes(passed=1)
    assert server.calls[1].time - server.calls[0].time >= 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (error(401, "Incorrect API key"), "refused the API key"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), "refused the API key"),
        (error(429, type="insufficient_quota"), "quota or credit is used up"),
        (error(429, code="project_spend_limit_exceeded"), "quota or credit is used up"),
        (error(422, "Budget has been exceeded!", type="budget_exceeded"), "quota or credit is used up"),
        (error(429, "Free allocated quota exceeded.", code="insufficient_quota"), "quota or credit is used up"),
        (error(403, "This key has no access to the model"), "refused the API key"),
        (Raw(407), "the proxy wants a login"),
        (error(200, code=402), "quota or credit is used up"),
        (error(429, headers={"Retry-After": "3600"}), "asks to wait 3600 s"),
        (error(404), "check `base_url`"),
        (Raw(307, "", {"Location": "/elsewhere"}), "check `base_url`"),
        (error(400, "Unsupported value", param="temperature"), '    omit = ["temperature"]'),
        (error(400, "`temperature` is deprecated for this model."), '    omit = ["temperature"]'),
        (
            error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."),
            'token_cap = "max_completion_tokens"',
        ),
        (error(400, "'max_tokens' is too large for the context length"), "max_tokens = 1024"),
        (error(400, "max_tokens must be less than or equal to 2048"), "max_tokens = 1024"),
        (error(400, "The maximum context length is 2048, but 4096 were asked for"), "max_tokens = 1024"),
    ],
)
def test_a_hopeless_trial_request_stops_the_run_with_one_message(study, server, answer, message):
    server.script = lambda call: answer
    study.configure(settings=None)
    result = study.record()
    assert (result.ret, len(server.calls), result.text.count(message)) == (1, 1, 1)
    assert "Traceback" not in result.text
    assert not (study.root / "cassettes/m").exists()


def test_a_quota_that_runs_out_midway_stops_all_workers_and_keeps_the_rest(study, server):
    server.script = lambda call: error(429, code="insufficient_quota") if 30 <= call.number < 34 else None
    study.configure(items=20, settings=None, concurrency=4)
    code, output = finished(study.root, TRIPLES, "--cot-record", "-n", "16")
    assert (code, output.count("quota or credit"), "Traceback" in output) == (1, 1, False), output
    assert len(server.calls) <= 38
    server.script = lambda call: None
    study.record().assert_outcomes(passed=11)
    assert len(server.calls) <= 224


def test_a_stop_awaits_its_own_replies_in_flight_and_spares_other_models(study, server):
    has_stopped = threading.Event()

    def script(call):
        if call.body["model"] == "broke" and call.item == 3:
            return error(429, code="insufficient_quota")
        if call.item and not has_stopped.wait(60):
            return error(500)
        return None

    def show(progress):
        if "broke has stopped" in progress:
            has_stopped.set()

    server.script = script
    study.configure(items=12)
    models = {name: {"base_url": server.url, "concurrency": 3} for name in ("m", "broke")}
    study.write("fixtures/models.toml", toml(models))
    with pytest.raises(StudyError, match="broke: the quota"):
        study.record_directly(show=show)

    study.run("-k", "not broke").assert_outcomes(passed=1)
    server.script = lambda call: None
    study.record().assert_outcomes(passed=2)
    assert len(server.calls) == 24 + 1


@posix_only
def test_many_triples_and_connections_need_few_open_files(study, server):
    def limit_open_files():
        import resource

        resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80))

    study.configure(items=1, settings=None)
    study.write("fixtures/models.toml", toml({f"m{number}": {"base_url": server.url} for number in range(10)}))
    code, output = finished(study.root, TRIPLES, "--cot-record", preexec_fn=limit_open_files)
    assert (code, len(server.calls)) == (0, 110), output


def test_an_unreachable_server_stops_the_run(study, server):
    server.stop()
    result = study.record()
    assert (result.ret, result.text.count(f"cannot reach {server.url}")) == (1, 1)


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(
    ("answer", "attempts"),
    [(error(500), 8), ("9" * 4_100_000, 1)],
    ids=["500", "huge"],
)
def test_an_item_that_keeps_failing_fails_its_triple_and_spares_the_rest(study, server, answer, attempts):
    server.script = lambda call: answer if call.item == 3 else None
    result = study.record()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*an item got no reply, because *", "*no reply to 1 of 6 requests*"])
    assert len(server.calls) == 5 + attempts


def test_a_placeholder_key_does_not_edit_replies(study, server, monkeypatch):
    monkeypatch.setenv("KEY", "anything")
    server.script = lambda call: "She did not buy anything."
    study.configure(api_key_env="KEY")
    study.record()
    assert study.out.samples[0]["reply"] == "She did not buy anything."


@pytest.mark.usefixtures("impatient")
def test_a_lasting_outage_is_not_retried_for_every_item(study, server):
    server.script = lambda call: error(503) if call.number > 5 else None
    study.configure(items=500, concurrency=2)
    assert "keeps failing" in study.record().text
    assert len(server.calls) < 100


def test_refusals_are_outcomes_that_are_counted_apart_and_not_repeated(study, server):
    server.script = lambda call: {
        0: error(400, code="content_filter"),
        1: completion(call, "The answer is 8.", "content_filter"),
        2: completion(call, None, refusal="No."),
        3: completion(call, None),
        4: completion(call, "So 4 + 7 = 11 and", "length"),
    }.get(call.item, "It cannot be determined.")
    study.record()
    study.record().assert_outcomes(passed=1)
    [cell] = study.out.results["cells"]
    assert cell["outcomes"] == {"refused": 3, "empty": 1, "cut off": 1, "no answer": 1}
    assert (cell["metrics"]["answer_accuracy"], len(server.calls)) == (0, 6)


@pytest.mark.parametrize("fails", [False, True])
def test_no_secret_reaches_a_file_or_the_terminal(study, server, monkeypatch, fails):
    def script(call):
        if fails and call.number:
            return error(401, f"Bad key for org-SECRETorg: {call.headers} {call.path}")
        answer = completion(call, f"{call.headers['authorization']} {right_reply(call.item)}")
        answer.headers = {"Set-Cookie": "session=SECRETcookie", "OpenAI-Organization": "org-SECRETorg"}
        return answer

    server.script = script
    monkeypatch.setenv("MY_KEY", "SECRETkey-123\n")
    monkeypatch.setenv("AZURE_KEY", "SECRETazure")
    url = server.url.replace("//", "//SECRETuser:SECRETpassword@") + "?key=SECRETquery"
    study.configure(
        base_url=url, api_key_env="MY_KEY", header_env={"api-key": "AZURE_KEY"}, extra_headers={"X-T": "SECRETx"}
    )
    monkeypatch.setenv("OPENAI_LOG", "debug")
    loud = ["--showlocals", "--full-trace", "--log-cli-level=DEBUG", "--junitxml=reporting/out/junit.xml"]

    outputs = [finished(study.root, TRIPLES, *options, *loud)[1] for options in (["--cot-record"], [])]

    call = server.calls[0]
    assert (call.headers["authorization"], call.headers["api-key"]) == ("Bearer SECRETkey-123", "SECRETazure")
    assert call.path == "/v1/chat/completions?key=SECRETquery"
    written = itertools.chain(files_under(study.root / "cassettes").values(), files_under(study.out.folder).values())
    assert not [text for text in (*outputs, *map(bytes.decode, written)) if "SECRET" in text]


@pytest.mark.parametrize(
    "escape",
    [
        lambda key: key.replace("=", "\\u003d").replace("+", "\\u002B"),
        lambda key: key.replace("/", "\\/"),
        lambda key: key.replace("/", "\\\\\\/"),
        lambda key: quote(key, safe=""),
        lambda key: key.replace("/", "&#x2F;"),
    ],
    ids=["unicode", "slash", "nested", "url", "html"],
)
def test_a_key_that_is_quoted_with_escapes_stays_secret(study, server, monkeypatch, escape):
    def script(call):
        answer = error(401, "Invalid token KEY") if call.number else completion(call, "I was sent KEY")
        return Raw(answer.status, json.dumps(answer.body).replace("KEY", escape("ABq7/CANARYx2+4Vd8w==")))

    server.script = script
    monkeypatch.setenv("MY_KEY", "ABq7/CANARYx2+4Vd8w==")
    study.configure(api_key_env="MY_KEY")
    assert "Invalid token [secret])" in study.record().text
    assert '"I was sent [secret]"' in study.cassette().read_text()


def test_a_key_in_the_query_stays_out_of_a_reply_and_other_parameters_stay_in(study, server):
    server.script = lambda call: "On 2024-10-21 I was sent CANARY-7q2x-k9"
    study.configure(base_url=f"{server.url}?api-version=2024-10-21&api_key=CANARY-7q2x-k9")
    study.record()
    assert '"On 2024-10-21 I was sent [secret]"' in study.cassette().read_text()


def test_openai_credentials_in_the_environment_stay_away_from_other_hosts(study, server, monkeypatch):
    for variable in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{variable}", "SECRETvalue")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: SECRETvalue")
    study.record("--cot-limit", "1")
    assert "SECRET" not in str(server.calls[0].headers)
    assert "authorization" not in server.calls[0].headers

    study.configure(api_key_env="OPENAI_API_KEY")
    study.record("--cot-limit", "2")
    assert server.calls[1].headers["authorization"] == "Bearer SECRETvalue"


@pytest.mark.parametrize(
    ("url", "gets_key"),
    [
        ("https://api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://example.test/api.openai.com", False),
    ],
)
def test_only_openai_gets_its_key_unasked(monkeypatch, url, gets_key):
    monkeypatch.setenv("OPENAI_API_KEY", "SECRETvalue")
    assert ("Authorization" in Credentials("m", Model(base_url=url)).headers) == gets_key


def test_a_login_in_the_url_becomes_basic_auth(study, server):
    study.configure(base_url=server.url.replace("//", "//me:p%40ss@"))
    study.record()
    assert server.calls[0].headers["authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"


def test_an_unset_key_is_named_before_any_request_and_replay_needs_none(study, server):
    study.record("--cot-limit", "1")
    study.configure(api_key_env="NO_SUCH_KEY")
    assert "NO_SUCH_KEY is not set" in study.record().text
    study.record("--cot-limit", "1").assert_outcomes(passed=1)
    assert len(server.calls) == 1
