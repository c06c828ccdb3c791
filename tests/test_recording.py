"""Recording from a server that behaves."""

import gzip
import itertools
import json

import pytest

from scripted_server import Raw, completion, error, right_reply
from studies import TRIPLES, finished, process


def test_only_what_is_missing_is_requested(study, server):
    for options, total in ((["--cot-limit", "2"], 2), (["--cot-limit", "5"], 5), ([], 6), ([], 6)):
        study.record(*options).assert_outcomes(passed=1)
        assert len(server.calls) == total
    assert [sample["reply"] for sample in study.out.samples] == [right_reply(item) for item in range(6)]


def test_a_repeated_question_counts_once(study, server):
    study.write("fixtures/sums.csv", "question,answer\nCrate 1?,8\nCrate 1?,9\nCrate 1?,8\n")
    result = study.record()
    assert (len(server.calls), [sample["scores"]["answer_accuracy"] for sample in study.out.samples]) == (1, [1])
    result.stdout.fnmatch_lines(["*2 of 3 rows repeat*", "*1 repeated rows give another answer, such as 'Crate 1?'*"])


@pytest.mark.parametrize(
    ("model", "roles"),
    [({}, ["user", "assistant"] * 8 + ["user"]), ({"layout": "single", "system_prompt": "Hi."}, ["system", "user"])],
)
def test_chat_layouts(study, server, model, roles):
    study.configure(**model)
    study.record()
    body = server.calls[0].body
    assert [turn["role"] for turn in body.pop("messages")] == roles
    assert body == {"model": "m", "temperature": 0, "max_tokens": 4096}
    assert ("in one message" if model else "as turns") in study.out.details


def test_the_completions_route_sends_what_show_prints(study, server):
    study.configure(api="completions")
    study.record()
    call = server.calls[0]
    assert (call.path, call.body["stop"]) == ("/v1/completions", ["\n\nQ:"])
    question = "Crate 0 holds 0 pears and gets 7 more. How many now?"
    assert call.prompt.replace(question, "{question}") in study.command("show", "sums")[1]


def test_parameters_and_headers_are_as_configured(study, server):
    extra = {"chat_template_kwargs": {"enable_thinking": False}}
    study.configure(
        token_cap="max_completion_tokens", omit=["temperature"], extra_body=extra, extra_headers={"X-A": "b"}
    )
    study.record()
    call = server.calls[0]
    del call.body["messages"]
    assert (call.body, call.headers["x-a"]) == ({"model": "m", "max_completion_tokens": 4096, **extra}, "b")


def test_thinking_is_kept_apart_from_the_answer(study, server):
    thought = "The answer is 999."
    server.script = lambda call: [
        completion(call, "The answer is 7.", reasoning=thought),
        completion(call, "The answer is 8.", reasoning_content=thought),
        f"<think>{thought}</think>\nThe answer is 9.",
        completion(call, None, "length", reasoning=thought),
    ][call.item]
    study.configure(items=4)
    study.record()
    assert [(s["thinking"], s["extracted"]) for s in study.out.samples] == [(thought, x) for x in ("7", "8", "9", None)]
    assert not any("999" in sample["reply"] for sample in study.out.samples)


def test_compressed_and_oddly_encoded_replies_are_stored_as_text(study, server):
    def script(call):
        body = json.dumps(completion(call, f"\ud83d é\u2028{right_reply(call.item)}").body).encode()
        return Raw(200, gzip.compress(body), {"Content-Encoding": "gzip"})

    server.script = script
    study.record().assert_outcomes(passed=1)
    assert study.out.samples[0]["reply"] == f"? é\u2028{right_reply(0)}"


def test_concurrency_holds_across_workers_and_prefixes_go_together(study, server):
    server.delay = 0.05
    study.configure(items=10, settings=None, concurrency=4)
    code, output = finished(study.root, TRIPLES, "--cot-record", "-n", "16")
    assert code == 0, output
    assert server.most_in_flight == 4
    assert server.calls[1].time - server.calls[0].time >= server.delay, "the trial request goes alone"
    spans = {}
    for call in server.calls:
        spans.setdefault(str(call.body["messages"][:-1]), []).append(call.number)
    assert all(max(numbers) - min(numbers) < 10 + 2 * 4 for numbers in spans.values())
    assert "recorded 110/110" in output


def test_requests_per_minute(study, server):
    study.configure(items=12, requests_per_minute=600)
    study.record()
    assert server.calls[-1].time - server.calls[1].time >= 0.7


def test_draws_are_independent_prompts_in_one_triple(study, server):
    study.configure(settings=["chain_of_thought", "invalid_reasoning"], dataset={"draws": 3})
    study.record().assert_outcomes(passed=2)
    assert [(cell["n"], cell["draws"]) for cell in study.out.results["cells"]] == [(6, 1), (6, 3)]
    assert len(server.attempts) == 24
    assert "spread between 3 draws" in study.out.details


def test_another_served_model_is_not_mixed_in(study, server):
    study.configure(settings=["standard", "chain_of_thought"])
    study.record("--cot-limit", "3", "-k", "standard")
    before = study.cassette("standard").read_bytes()
    server.script = lambda call: completion(call, "1", model="served-2")
    for selection in ("standard", "chain"):
        assert "now answers as 'served-2'" in study.record("-k", selection).text
    assert study.cassette("standard").read_bytes() == before
    assert not study.cassette().exists()


def test_afresh_keeps_the_old_cassettes_until_all_new_ones_are_whole(study, server):
    study.configure(settings=["standard", "chain_of_thought"], concurrency=1)
    study.record()
    before = study.cassette("standard").read_bytes()
    server.script = lambda call: error(401) if call.number == 20 else completion(call, "5", model="served-2")

    assert study.record("--cot-afresh").ret == 1
    assert study.cassette("standard").read_bytes() == before

    study.record("--cot-afresh").assert_outcomes(passed=2)
    assert len(server.calls) == 12 + 12 + 1
    assert {sample["reply"] for sample in study.out.samples} == {"5"}


def test_prune_drops_only_what_no_triple_uses_and_only_when_told(study):
    study.configure(settings=["standard", "chain_of_thought"])
    study.record()
    study.configure(items=4)
    listed = study.command("prune")[1]
    assert "chain_of_thought.json: 2 of 6 replies unused" in listed
    assert study.cassette("standard").exists()

    study.command("prune", "--delete")
    assert not study.cassette("standard").exists()
    assert len(json.loads(study.cassette().read_bytes())["interactions"]) == 4
    study.run().assert_outcomes(passed=1)


def test_prune_drops_the_pins_of_cells_that_are_gone_and_no_others(study):
    study.record("--cot-pin")
    assert "unused pins. Drop them" in study.command("prune")[1]
    assert "the study has no such cell" in study.run().text

    study.command("prune", "--delete")
    result = study.run()
    assert ("pins unused" in result.text, "exactly as pinned" in result.text) == (False, True)


def test_prune_drops_the_frozen_files_of_datasets_that_are_gone_and_no_others(study):
    study.configure(dataset={"sample": 4})
    study.record()
    for kind in ("prompts", "fixtures"):
        study.write(f"{kind}/frozen/gone/file", "")
    assert "unused frozen folders" in study.command("prune")[1]
    assert (study.root / "prompts/frozen/gone").exists()

    study.command("prune", "--delete")
    assert [folder.name for folder in study.root.glob("*/frozen/*")] == ["sums", "sums"]
    assert study.run().ret == 0


def test_two_runs_at_once_pay_once(study, server):
    server.delay = 0.05
    study.configure(items=60, settings=["standard", "chain_of_thought"], concurrency=2)
    runs = [process(study.root, TRIPLES, "--cot-record") for _ in range(2)]
    outputs = [run.communicate(timeout=300)[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    assert len(server.calls) == 120
    assert all(a["index"] != b["index"] for a, b in itertools.pairwise(study.out.samples))
