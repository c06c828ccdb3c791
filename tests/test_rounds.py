"""Recording in rounds, with a draw for each, and stopping early."""

import random
import re
import signal
import sys
import threading
import zlib
from collections import Counter
from itertools import groupby

import pytest

from cot_ablation.core.problem import Problem
from cot_ablation.study.deal import deal
from scripted_server import error
from studies import TRIPLES, crates, files_under, process, toml

PAIR = ["chain_of_thought", "invalid_reasoning"]
IN_ROUNDS = {"draws": None}
WRONG = "So there are none. The answer is 0."


def prefix_of(call):
    return call.prompt.rpartition("Crate")[0]


def cells(study):
    return {cell["setting"]: cell for cell in study.out.results["cells"]}


def comparison(study, setting):
    return study.out.find("comparisons", setting=setting, metric="answer_accuracy")[0]


def with_losses(study, server, losses, items=400, dataset=None, **model):
    """A written prompt for each setting in `losses`, under which that share of the items is answered wrongly."""
    for setting in losses:
        study.write(f"prompts/{setting}.txt", f"Q: What is {setting} 1 + 1?\nA: 1 + 1 = 2. The answer is 2.\n\n")
    written = {"written_prompts": {setting: f"{setting}.txt" for setting in losses}, "stop_early": True}
    study.configure(items=items, dataset=written | (dataset or {}), **model)

    def script(call):
        loss = next((loss for setting, loss in losses.items() if f"is {setting} 1" in call.prompt), 0)
        return WRONG if zlib.crc32(b"%d" % call.item) % 1000 < 1000 * loss else None

    server.script = script
    return script


def test_a_new_dataset_gets_ten_draws_at_one_request_an_item(study, server):
    study.configure(items=100, settings=PAIR, dataset=IN_ROUNDS, concurrency=1)
    study.record().assert_outcomes(passed=2)
    assert len(server.calls) == 200
    assert [(cell["n"], cell["draws"]) for cell in cells(study).values()] == [(100, 1), (100, 10)]
    assert len(list(study.root.glob("prompts/frozen/sums/invalid_reasoning.*.toml"))) == 10

    draw_of = {sample["index"]: sample["draw"] for sample in study.out.samples if sample["setting"] == PAIR[1]}
    chain = Counter(map(prefix_of, server.calls)).most_common(1)[0][0]
    ablated = [call for call in server.calls if prefix_of(call) != chain]
    assert len({(prefix_of(call), draw_of[call.item]) for call in ablated}) == len(set(map(prefix_of, ablated))) == 10
    assert len(list(groupby(server.calls, prefix_of))) <= 20, "requests that share a prefix stay together"
    assert len(prefix_of(server.calls[0])) == max(len(prefix_of(call)) for call in server.calls)


def test_one_bad_draw_is_no_finding_about_the_ablation(study, server):
    study.configure(items=200, settings=PAIR, dataset=IN_ROUNDS)
    bad = study.command("show", "sums", "invalid_reasoning", "--seed", "3")[1]
    server.script = lambda call: WRONG if all(turn["content"] in bad for turn in call.body["messages"][:-1]) else None
    study.record()
    found = comparison(study, "invalid_reasoning")
    assert found["only_baseline"] >= 10
    assert found["only_setting"] == 0
    assert found["low"] < found["difference"] < 0 < found["high"]


def test_rows_that_come_go_or_move_change_no_other_request(study, server):
    study.configure(items=30, settings=PAIR, dataset=IN_ROUNDS)
    study.record("--cot-limit", "4")
    study.record()
    header, *rows = crates(33).splitlines()
    study.write("fixtures/sums.csv", "\n".join([header, *rows[:4:-1]]))
    study.record().assert_outcomes(passed=2)
    assert len(server.calls) == 2 * 33


def test_a_lone_draw_that_was_recorded_stays_alone_until_it_is_regenerated(study, server):
    study.configure(items=30, settings=PAIR)
    study.record()
    study.configure(items=30, settings=PAIR, dataset=IN_ROUNDS)
    before = files_under(study.root / "cassettes")
    study.record().assert_outcomes(passed=2)
    assert (cells(study)[PAIR[1]]["draws"], files_under(study.root / "cassettes")) == (1, before)

    (study.root / "prompts/frozen/sums/invalid_reasoning.0.toml").unlink()
    assert "not in prompts/frozen" in study.record().text
    assert len(server.calls) == 60

    study.command("regenerate", "sums", "--yes")
    study.record().assert_outcomes(passed=2)
    assert cells(study)[PAIR[1]]["draws"] > 5


@pytest.mark.parametrize("stop_early", [False, True])
def test_an_interrupted_run_leaves_whole_pairs_and_says_how_to_report_on_them(study, server, stop_early):
    script = with_losses(study, server, {"slight": 0.02, "faint": 0.01}, 100, {"stop_early": stop_early}, concurrency=1)
    server.script = lambda call: error(401) if call.number >= 140 else script(call)
    rounds = re.search(r"give --cot-rounds (\d+)", study.record().text)[1]
    assert "add: --cot-rounds" in study.run().text

    study.run("--cot-rounds", rounds).assert_outcomes(passed=3)
    (size,) = {cell["n"] for cell in cells(study).values()}
    assert 140 / 3 - 20 < size <= 140 / 3
    assert len(server.calls) == 141


def test_a_large_dataset_starts_with_small_rounds_and_keeps_groups_together():
    problems = [Problem(f"Item {item}?", ("1",), group=f"g{item // 2}") for item in range(20_000)]
    large, small = deal(problems, seed=0), deal(problems[:500], seed=0)
    assert large.totals[0] < 150
    assert large.rounds[::2] == large.rounds[1::2]
    assert large.draws[:500] == small.draws != deal(problems[:500], seed=1).draws


def test_each_setting_stops_once_its_effect_is_settled_and_replay_stops_there_too(study, server):
    with_losses(study, server, {"ruinous": 0.6, "harmless": 0, "faint": 0.015}, items=600)
    assert re.search(r"m +2,400 .*\nstop_early: these figures are the most", study.run("--cot-plan").text)
    study.record().assert_outcomes(passed=4)
    recorded = study.out.results
    sizes = {setting: cell["n"] for setting, cell in cells(study).items()}
    assert sizes["ruinous"] < 100 < sizes["harmless"] < sizes["faint"] == sizes["chain_of_thought"]
    assert len(server.calls) == sum(sizes.values()) == len(study.out.samples)
    assert [comparison(study, setting)["effect"] for setting in ("ruinous", "harmless")] == ["hurts", "none"]
    assert f"(CoT 100.0, n = {sizes['ruinous']})" in study.out.markdown

    study.record("--cot-pin").assert_outcomes(passed=4)
    study.run().assert_outcomes(passed=4)
    assert (study.out.results["cells"], len(server.calls)) == (recorded["cells"], sum(sizes.values()))
    assert re.search(r"\nm +0 ", study.run("--cot-plan").text)


def test_where_a_setting_stops_depends_on_neither_the_selection_nor_replies_past_it(study, server):
    losses = {"ruinous": 0.6, "mild": 0.1}
    with_losses(study, server, losses)
    study.record("-k", "ruinous").assert_outcomes(passed=1)
    alone = comparison(study, "ruinous")
    assert len(server.calls) == 2 * cells(study)["ruinous"]["n"] == 2 * cells(study)["chain_of_thought"]["n"] < 200
    study.run("-k", "mild").assert_outcomes(failed=1)

    with_losses(study, server, losses, dataset={"stop_early": False})
    study.record().assert_outcomes(passed=3)
    assert len(server.calls) == 1200
    with_losses(study, server, losses)
    study.run().assert_outcomes(passed=3)
    assert [comparison(study, "ruinous")[key] for key in ("low", "high")] == [alone["low"], alone["high"]]


def test_a_stopped_row_has_a_wider_interval_than_the_same_items_would_without_stopping(study, server):
    with_losses(study, server, {"ruinous": 0.6})
    study.record()
    stopped = comparison(study, "ruinous")
    with_losses(study, server, {"ruinous": 0.6}, dataset={"stop_early": False})
    study.run("--cot-rounds", "1").assert_outcomes(passed=2)
    plain = comparison(study, "ruinous")
    assert stopped["low"] < plain["low"] < plain["difference"] == stopped["difference"]
    assert stopped["p_value"] > 5 * plain["p_value"]


def test_drawn_ablations_stop_only_after_several_draws(study, server):
    study.configure(items=300, settings=PAIR, dataset=IN_ROUNDS | {"stop_early": True})
    chain = study.command("show", "sums", "chain_of_thought")[1]
    server.script = lambda call: None if all(turn["content"] in chain for turn in call.body["messages"][:-1]) else WRONG
    study.record().assert_outcomes(passed=2)
    assert 3 <= cells(study)[PAIR[1]]["draws"] <= 5
    assert comparison(study, PAIR[1])["effect"] == "hurts"
    details = (study.out.folder / "pages/m,sums.details.md").read_text(encoding="utf-8")
    assert f"\n| 1 | {cells(study)[PAIR[1]]['n']} |" in details, "the table of depths counts what was asked"


def test_a_row_fails_without_the_baseline_replies_that_decide_its_stop(study, server):
    with_losses(study, server, {"ruinous": 0.6})
    study.record()
    paid = len(server.calls)
    study.cassette().unlink()
    result = study.run()
    result.assert_outcomes(failed=2)
    assert "decide where ruinous stops" in result.text
    study.record("-k", "ruinous").assert_outcomes(passed=1)
    assert len(server.calls) == 1.5 * paid


def test_afresh_stops_early_too_and_only_adds_to_a_baseline_that_was_not_selected(study, server):
    with_losses(study, server, {"changed": 0.6})
    study.record()
    first = cells(study)["changed"]["n"]
    with_losses(study, server, {"changed": 0.1})
    study.record("--cot-afresh", "-k", "changed").assert_outcomes(passed=1)
    second = cells(study)["changed"]["n"]
    assert first < second < 400
    assert len(server.calls) == first + 2 * second
    study.record("--cot-afresh").assert_outcomes(passed=2)
    assert len(server.calls) == first + 4 * second


def test_refused_items_neither_block_a_round_nor_fail_a_short_row(study, server):
    script = with_losses(study, server, {"ruinous": 0.6})
    rounds = deal([Problem(row.partition(",")[0], ()) for row in crates(400).splitlines()[1:]], 0).rounds
    blocked = [item for item in range(400) if rounds[item] == 0][-8:]
    server.script = lambda call: error(400, "Blocked") if call.item in blocked else script(call)
    study.record().assert_outcomes(passed=2)
    cell = cells(study)["ruinous"]
    assert (cell["outcomes"]["refused"], cell["stopped_early"]) == (8, True)


def test_a_slow_reply_holds_up_no_other_setting(study, server):
    script = with_losses(study, server, {"slow": 0.02, "quick": 0.01}, items=100, concurrency=4)
    held, others_are_done, waited = threading.Lock(), threading.Event(), []

    def hold_one(call):
        if "is slow 1" in call.prompt and held.acquire(blocking=False):
            waited.append(others_are_done.wait(60))
        if sum("is quick 1" in earlier.prompt for earlier in server.calls) == 100:
            others_are_done.set()
        return script(call)

    server.script = hold_one
    study.record().assert_outcomes(passed=3)
    assert waited == [True]


def test_one_model_can_stop_early_while_another_meets_every_item(study, server):
    with_losses(study, server, {"ruinous": 0.6}, dataset={"stop_early": False})
    models = {"dear": {"base_url": server.url, "stop_early": True}, "cheap": {"base_url": server.url}}
    study.write("fixtures/models.toml", toml(models))
    study.record().assert_outcomes(passed=4)
    asked = {cell["model"]: cell["n"] for cell in study.out.find("cells", setting="ruinous")}
    assert asked["dear"] < 100 < asked["cheap"] == 400


@pytest.mark.parametrize("options", [{"dataset": {"stop_early": True}}, {"stop_early": True}])
def test_stopping_needs_the_baseline(study, options):
    study.configure(settings=["standard"], **options)
    assert "add it to `settings`" in study.run().text


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_kills_change_neither_the_stops_nor_the_cassettes(study, server):
    dataset = IN_ROUNDS | {"settings": PAIR}
    script = with_losses(study, server, {"ruinous": 0.6, "mild": 0.1}, 300, dataset, concurrency=8)
    study.record().assert_outcomes(passed=4)
    undisturbed, needed = files_under(study.root / "cassettes/m"), len(server.calls)
    assert needed < 4 * 300
    for path in study.root.glob("cassettes/m/sums/*"):
        path.unlink()
    server.attempts.clear()

    server.delay, reached = 0.002, threading.Event()
    signals = [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGKILL]
    for moment, sent in zip(sorted(random.Random(0).sample(range(needed - 30), 5)), signals, strict=True):
        reached.clear()
        server.script = lambda call, moment=moment: (len(server.attempts) > moment and reached.set()) or script(call)
        running = process(study.root, TRIPLES, "--cot-record")
        while not reached.wait(0.01) and running.poll() is None:
            pass
        running.send_signal(sent)
        running.communicate(timeout=60)

    study.record().assert_outcomes(passed=4)
    assert files_under(study.root / "cassettes/m") == undisturbed
    assert len(server.attempts) == needed
    assert len(server.calls) <= 2 * needed + 8 * len(signals)


def test_a_limit_replays_a_stopped_row_on_the_items_that_it_was_asked(study, server):
    with_losses(study, server, {"ruinous": 0.6, "slight": 0.04})
    study.record()
    asked = [sample["index"] for sample in study.out.samples if sample["setting"] == "ruinous"]

    study.run("--cot-limit", "100").assert_outcomes(passed=3)
    assert 0 < cells(study)["ruinous"]["n"] == sum(index < 100 for index in asked) < 100

    study.record("--cot-limit", "100")
    assert cells(study)["ruinous"]["n"] == 100


def test_a_limit_does_not_pass_over_what_an_unfinished_recording_lacks(study, server):
    with_losses(study, server, {"slight": 0.04})
    study.record("--cot-limit", "50")
    study.run("--cot-limit", "100").assert_outcomes(failed=2)
