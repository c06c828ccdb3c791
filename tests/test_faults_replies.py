"""Replies that are refused, unfinished, from another model or to a prompt that was cut short."""

import json

import pytest

from scripted_server import Raw, completion, error, right_reply, tokens

BOTH = ["standard", "chain_of_thought"]
REJECTIONS = {
    "inspection": error(400, "Input data may contain inappropriate content.", code="data_inspection_failed"),
    "guardrail": error(403, "Request blocked: prompt injection patterns detected"),
    "bare 403": error(403, "Forbidden"),
    "late": error(200, "Input was flagged: my credit balance", code=403),
    "too long": error(413, "prompt too long"),
    "no message": Raw(200, {"choices": [{"finish_reason": "RECITATION", "message": {"role": "assistant"}}]}),
    "partial": Raw(200, {"choices": [{"finish_reason": "content_filter: OTHER", "message": {"content": "10"}}]}),
}


def outcomes(study):
    return [sample["outcome"] for sample in study.out.samples]


def is_standard(call):
    return "=" not in call.prompt


@pytest.mark.parametrize(("kind", "item"), [*((kind, 3) for kind in REJECTIONS), ("guardrail", 0), ("too long", 5)])
def test_an_item_that_is_always_rejected_is_refused_once_and_the_rest_go_on(study, server, kind, item):
    server.script = lambda call: REJECTIONS[kind] if call.item == item else None
    study.record()
    result = study.record()
    result.assert_outcomes(passed=1)
    assert len(server.calls) == 6
    assert outcomes(study) == ["refused" if index == item else "answered" for index in range(6)]
    assert "1 of 6 replies of m under chain_of_thought were refused" in result.text


def test_a_rejected_item_that_is_all_that_nine_triples_lack_blocks_nothing(study, server):
    study.configure(settings=None)
    study.record("--cot-limit", "5")
    server.script = lambda call: REJECTIONS["inspection"] if call.item == 5 else None
    study.record().assert_outcomes(passed=11)


def test_a_refused_item_is_left_out_of_both_sides_of_a_comparison(study, server):
    def script(call):
        is_cot = "So she spends 3 * 8 = 24 dollars on kites. Now she has 40 - 24 = 16" in call.prompt
        if call.item < 4:  # The two sides differ on these alone.
            return REJECTIONS["guardrail"] if is_cot == (call.item < 3) else None
        return "The answer is 0." if call.item < 12 else None

    server.script = script
    study.configure(items=20, settings=["chain_of_thought", "no_relevance_both"])
    study.record().assert_outcomes(passed=2)
    assert [cell["outcomes"]["refused"] for cell in study.out.results["cells"]] == [3, 1]
    [found] = study.out.find("comparisons", metric="answer_accuracy")
    assert [found[name] for name in ("difference", "only_setting", "only_baseline", "score_kept")] == [0, 0, 0, 1]
    assert "nan" not in (study.out.markdown + study.out.details).lower().split()


def test_settings_with_no_scored_item_in_common_are_not_compared(study, server):
    server.script = lambda call: REJECTIONS["partial"] if is_standard(call) == (call.item < 3) else None
    study.configure(settings=BOTH)
    assert study.record().ret == 0
    assert "No item has a scored reply in all" in study.out.details


def test_the_gate_leaves_refused_items_out(study, server):
    study.configure(items=100)
    study.record("--cot-pin")
    server.script = lambda call: REJECTIONS["partial"] if call.item < 10 else None
    assert study.record("--cot-afresh").ret == 0
    server.script = lambda call: REJECTIONS["partial"] if call.item < 10 else "0" if call.item < 20 else None
    assert "with 10 replies worse" in study.record("--cot-afresh").text


@pytest.mark.parametrize(
    "is_rejected",
    [lambda call: True, lambda call: call.item % 3 == 1, lambda call: call.number > 30],
    ids=["all", "a third", "from midway"],
)
def test_many_rejections_are_a_fault_of_the_run_and_are_not_stored(study, server, is_rejected):
    server.script = lambda call: error(400, "Malformed", code="invalid_prompt") if is_rejected(call) else None
    study.configure(items=40, settings=BOTH)
    result = study.record()
    assert (result.ret, "HTTP 400: Malformed" in result.text) == (1, True)
    server.script = lambda call: None
    study.record().assert_outcomes(passed=2)
    assert set(outcomes(study)) == {"answered"}


def test_many_filtered_replies_fail_their_triple(study, server):
    server.script = lambda call: REJECTIONS["no message"] if call.item % 2 else None
    study.configure(items=20)
    result = study.record()
    result.assert_outcomes(failed=1)
    assert "10 of 20 requests were refused" in result.text


def test_a_cap_that_is_reported_as_an_error_is_a_cut_off_reply(study, server):
    reached = error(400, "Could not finish the message because max_tokens or model output limit was reached.")
    server.script = lambda call: reached if call.item == 0 else None
    study.record().assert_outcomes(passed=1)
    assert (outcomes(study)[0], len(server.calls)) == ("cut off", 6)


def test_an_unknown_finish_reason_is_named_in_every_run(study, server):
    server.script = lambda call: completion(call, "So 2 + 7", "preempted") if call.item == 2 else None
    for result in (study.record(), study.run()):
        assert "1 of 6 replies of m under chain_of_thought have the unknown finish_reason 'preempted'" in result.text
    assert "preempted" in study.out.markdown


@pytest.mark.usefixtures("impatient")
def test_a_stored_interrupted_reply_is_not_scored_and_stays_until_a_whole_one_replaces_it(study, server):
    study.record()
    whole = study.cassette().read_text()
    study.cassette().write_text(whole.replace('"finish_reason":"stop"', '"finish_reason":"aborted"', 1))
    result = study.run()
    assert (result.ret, "--cot-record requests just those again" in result.text) == (0, True)
    assert (study.out.samples[0]["outcome"], study.out.samples[0]["scores"]) == ("interrupted", {})

    server.script = lambda call: completion(call, "The", "aborted")
    study.record()
    assert study.out.samples[0]["reply"] == right_reply(0)

    server.script, before = (lambda call: None), len(server.calls)
    study.record()
    assert (study.cassette().read_text(), len(server.calls)) == (whole, before + 1)


@pytest.mark.parametrize("names", [("gpt-4o-2024-08-06", "openai/gpt-4o"), ("blue", "green")])
@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_server_with_two_names_for_its_model_is_recorded(study, server, names, concurrency):
    server.script = lambda call: completion(call, "7", model=names[call.item % 2])
    study.configure(concurrency=concurrency)
    study.record().assert_outcomes(passed=1)
    assert len(server.calls) == 6
    assert study.out.results["cells"][0]["provenance"]["served"] == sorted(names)


@pytest.mark.parametrize("afresh", [[], ["--cot-afresh"]])
def test_a_model_that_changes_midway_stops_the_run_with_advice_that_is_not_circular(study, server, afresh):
    server.script = lambda call: completion(call, "7", model="big-2024-05-13" if call.number < 5 else "big-2024-08-06")
    study.configure(items=40, concurrency=1)
    result = study.record(*afresh)
    assert "now answers as 'big-2024-08-06'" in result.text
    assert ("with --cot-afresh" in result.text) == (not afresh)
    assert len(server.calls) == 5 + 8
    assert not [path for path in (study.root / "cassettes").rglob("*.json") if b"08-06" in path.read_bytes()]


@pytest.mark.parametrize("context", [256, 400, 511])
def test_a_server_that_truncates_prompts_stops_the_run_and_those_replies_are_not_kept(study, server, context):
    def script(call):
        counted = min(len(call.prompt) // 4, context)
        return completion(call, "Lost." if counted == context else right_reply(call.item), usage=tokens(counted, 9))

    server.script = script
    study.configure(settings=None)
    result = study.record()
    assert (result.ret, "truncates prompts to its context" in result.text) == (1, True)
    context = 4096
    study.record().assert_outcomes(passed=11)
    assert set(outcomes(study)) == {"answered"}


@pytest.mark.parametrize(("context", "counts_cache"), [(650, True), (10_000, True), (10_000, False)])
def test_a_server_that_drops_the_oldest_messages_is_told_from_one_that_does_not(study, server, context, counts_cache):
    def script(call):
        sizes = [len(turn["content"]) // 4 for turn in call.body["messages"]]
        if call.number and not counts_cache:
            sizes = sizes[-1:]
        while sum(sizes) > context:
            del sizes[0]
        return completion(call, "7", usage=tokens(sum(sizes), 9))

    server.script = script
    rows = (f"Crate {item} holds pears. {'They are ripe. ' * 8 * item}How many?,7\n" for item in range(12))
    study.write("fixtures/sums.csv", "question,answer\n" + "".join(rows))
    assert ("truncates prompts" in study.record().text) == (context == 650)


def test_a_wrong_count_can_be_ignored_and_a_truncated_recording_is_named_in_replay(study, server):
    server.script = lambda call: completion(call, "7", usage=tokens(200, 9))
    study.configure(detect_truncation=False)
    result = study.record()
    assert (result.ret, "must have truncated" in result.text) == (0, False)
    study.configure()
    assert "must have truncated the prompt" in study.run().text


@pytest.mark.parametrize("api", ["chat", "completions"])
def test_ollama_is_said_to_apply_its_template_on_the_completions_route(study, server, api):
    server.script = lambda call: Raw(200, completion(call, "7").body | {"system_fingerprint": "fp_ollama"})
    study.configure(api=api)
    assert study.record().text.count("applies the model's chat template") == (api == "completions")


def overflowing_unless_standard(call):
    if not is_standard(call) and call.body["max_tokens"] > 1024:
        return error(400, "This model's maximum context length is 4500 tokens, with 4096 in the completion.")
    return None


def test_a_context_that_only_long_prompts_overflow_is_found_before_anything_is_paid_for(study, server):
    server.script = overflowing_unless_standard
    study.configure(settings=BOTH)
    assert "max_tokens = 1024" in study.record().text
    assert len(server.calls) == 1


def test_advice_that_would_discard_paid_replies_says_so(study, server):
    server.script = overflowing_unless_standard
    study.configure(settings=BOTH)
    study.record("-k", "standard")
    result = study.record()
    assert "its 6 recorded replies would be requested and paid for again" in result.text
    assert "resume" not in result.text
    assert len(json.loads(study.cassette("standard").read_bytes())["interactions"]) == 6
