"""What a recording will cost, may cost and did cost."""

import contextlib
import json
import re
import shutil
import threading

import pytest
from genai_prices import Usage, calc_price
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cot_ablation.core.errors import StudyError
from scripted_server import HANG_UP, completion, error, right_reply, tokens
from studies import TRIPLES, finished

PRICES = {"input": 2, "output": 600, "cache_write": 2.5}
MAX_TOKENS = 400
DEAREST_REQUEST = 0.25
"""A little over a full reply to the longest prompt, at one token a byte."""

attempts = st.tuples(st.integers(1, MAX_TOKENS), st.sampled_from(["reply"] * 5 + ["time out", "hang up", "abort", 504]))


def dollars(result):
    """The plan's estimate, and its bound."""
    [row] = [line for line in result.outlines if line.startswith("m  ")]
    return [float(amount) for amount in re.findall(r"\$([\d.]+)", row)]


@pytest.mark.usefixtures("impatient")
@settings(max_examples=30)
@given(behaviours=st.lists(attempts, min_size=1, max_size=12), concurrency=st.integers(1, 32), cap=st.floats(0, 4))
@example(behaviours=[(1, "reply")] * 3 + [(MAX_TOKENS, "reply")] * 30, concurrency=32, cap=1)
@example(behaviours=[(1, "reply")] + [(MAX_TOKENS, "time out")] * 30, concurrency=2, cap=1)
def test_no_budget_is_exceeded(study, server, behaviours, concurrency, cap):
    bill, is_over = [], threading.Event()
    first, name = len(server.calls), f"run-{len(server.calls)}-{cap}"

    def script(call):
        if call.body["model"] != name:  # It timed out in the example before.
            return HANG_UP
        length, fate = behaviours[(call.number - first) % len(behaviours)]
        size = len(call.prompt.encode())
        bill.append((size * PRICES["cache_write"] + length * PRICES["output"]) / 1e6)
        if fate == "time out":
            is_over.wait()
        reason = "aborted" if fate == "abort" else "stop"
        reply = completion(call, "7", reason, usage=tokens(size, length, cache_write_tokens=size))
        return {"hang up": HANG_UP, 504: error(504)}.get(fate, reply)

    server.script = script
    shutil.rmtree(study.root / "cassettes/m", ignore_errors=True)
    study.configure(items=24, model=name, prices=PRICES, max_tokens=MAX_TOKENS, concurrency=concurrency, timeout=0.1)
    with contextlib.suppress(StudyError):
        study.record_directly(cap)
    is_over.set()
    assert sum(bill) <= cap
    assert bill or cap < DEAREST_REQUEST


def test_the_budget_is_used_up_and_the_run_resumes(study, server):
    study.configure(items=40, prices={"input": 0, "output": 10_000}, max_tokens=40)
    result = study.record("--cot-budget", "2.1")
    assert (result.ret, len(server.calls)) == (1, 9)
    assert "the budget of $2.1 is reached ($1.8000 spent): the next request could cost $0.4000" in result.text
    study.record().assert_outcomes(passed=1)
    assert len(server.calls) == 40
    assert "| 4,000 / 800 | \\$8.0000 |" in study.out.details


def test_a_rate_limit_costs_nothing(study, server):
    server.script = lambda call: error(429, headers={"Retry-After": "0"}) if call.attempt == 0 else None
    study.configure(prices={"input": 0, "output": 10_000}, max_tokens=20)
    study.record("--cot-budget", "1.21").assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("model", "budget", "message"),
    [
        ({}, "1", "--cot-budget needs `prices`"),
        ({"prices": PRICES, "omit": ["max_tokens"]}, "1", "needs a cap on the replies"),
        ({"prices": PRICES, "max_tokens": 400, "extra_body": {"n": 5}}, "1", "could cost $1.2"),
        ({"prices": PRICES}, "nan", "expected an amount"),
    ],
)
def test_a_budget_that_cannot_be_kept_spends_nothing(study, server, model, budget, message):
    study.configure(**model)
    assert message in study.record("--cot-budget", budget).text
    assert server.calls == []


def test_a_server_that_ignores_the_cap_stops_a_run_with_a_budget(study, server):
    server.script = lambda call: completion(call, "7", usage=tokens(100, 2 * MAX_TOKENS))
    study.configure(prices=PRICES, max_tokens=MAX_TOKENS)
    assert "does not keep to that cap" in study.record("--cot-budget", "9").text
    assert len(server.calls) == 1


def test_list_prices_count_the_cache_and_replay_shows_them_without_the_library(study, server):
    server.script = lambda call: completion(call, "7", usage=tokens(900, 50, cached_tokens=200, cache_write_tokens=600))
    used = Usage(input_tokens=900, output_tokens=50, cache_read_tokens=200, cache_write_tokens=600)
    study.configure(model="gpt-5.6")
    assert "in genai-prices" in study.record("--cot-budget", "5").text

    check = "import sys\ndef pytest_unconfigure(): print('imported:', 'genai_prices' in sys.modules)"
    study.write("evals/conftest.py", check)
    assert "imported: False" in finished(study.root, TRIPLES)[1]
    [cell] = study.out.results["cells"]
    assert cell["provenance"]["cost"] == pytest.approx(6 * float(calc_price(used, "gpt-5.6").total_price))


def test_prices_that_are_set_win_and_stay_out_of_the_cassette(study, server):
    server.script = lambda call: completion(call, "7", usage=tokens(1000, 0, cache_write_tokens=400))
    study.configure(model="gpt-5.6", prices=PRICES)
    study.record()
    assert study.out.results["cells"][0]["provenance"]["cost"] == pytest.approx(6 * (600 * 2 + 400 * 2.5) / 1e6)
    assert "cost" not in json.loads(study.cassette().read_bytes())["interactions"][0]["reply"]


def test_plan_counts_and_prices_without_connecting(study, server):
    study.configure(items=10, prices={"input": 0, "output": 5000}, max_tokens=100)
    study.record("--cot-limit", "4")
    result = study.run("--cot-plan", "-n", "4")
    assert (result.ret, len(server.calls)) == (0, 4)
    result.stdout.re_match_lines([r"m +6 +[\d,]+ +120 +\$0\.60 +\$3\.00"])


def test_the_plan_to_record_afresh_is_what_the_recording_cost(study, server):
    def script(call):
        return completion(call, right_reply(call.item), usage=tokens(900, 4000 if "=" in call.prompt else 5))

    server.script = script
    study.configure(settings=["standard", "chain_of_thought"], prices=PRICES)
    study.record("-k", "standard")
    assert dollars(study.run("--cot-plan"))[0] > 6 * 250 * 600 / 1e6, "short replies are no guide to reasoned ones"
    study.record()
    paid = sum(cell["provenance"]["cost"] for cell in study.out.results["cells"])
    estimate, most = dollars(study.run("--cot-plan", "--cot-afresh"))
    assert estimate == pytest.approx(paid, abs=0.01)
    assert most > 12 * 4096 * 600 / 1e6
