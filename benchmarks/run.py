"""Time cot-ablation beside its peers: `tox -e bench -- [PART ...]`. POSIX only.

The paper's release is downloaded, unless COT_PAPER_RELEASE names a copy of it.
"""

import argparse
import heapq
import json
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

from growth import growth
from harness import COMMAND, HERE, PYTEST, Workload, clear_report, measure, new_study, peer_python, replay, serving
from paths import paths

PEERS = {"lm_eval": ["lm-eval[api]==0.4.13"], "inspect": ["inspect-ai", "openai"]}
LM_EVAL = ["lm_eval", "lm_eval templates"]
FETCH = ["--from", os.environ["COT_PAPER_RELEASE"]] if os.environ.get("COT_PAPER_RELEASE") else []


def side_by_side(workload, server, environments, items, latency, peers, repeats):
    url, requests = server.url(latency), 9 * len(items.read_bytes().splitlines())
    root = workload.scratch / items.stem

    def record_and_replay(command, start_afresh, *to_record):
        recording = measure(root, *command, *to_record, repeats=repeats, before=start_afresh)
        assert len(server.take_log()) == repeats * requests, f"{command} did not make each request once"
        replaying = measure(root, *command, repeats=repeats, before=partial(clear_report, root))
        assert not server.take_log(), f"{command} made requests in a replay"
        return {"record": recording, "replay": replaying}

    ours = record_and_replay([PYTEST, "evals"], partial(workload.study, items.stem, items, url), "--cot-record")
    for work, cost in ours.items():
        print(f"{work} {requests:,} | cot-ablation | {cost}")
    for options in (["-n", "16"], ["-k", "triple"]):
        print(f"replay {requests:,} | cot-ablation {' '.join(options)} | {replay(root, *options, repeats=repeats)}")
    for name in peers:
        tool, *options = name.split()
        cache = workload.scratch / f"{name}-{items.stem}"
        command = [peer_python(tool, PEERS[tool], environments), HERE / f"peers/with_{tool}.py", url]
        command += [workload.for_peers(items), cache, *options]
        for work, cost in record_and_replay(command, partial(shutil.rmtree, cache, ignore_errors=True)).items():
            print(f"{work} {requests:,} | {name} | {cost} | {cost.cpu / ours[work].cpu:.1f}x our CPU time")
    return root, ours["replay"]


def peers(workload, server, environments):
    root, full = side_by_side(workload, server, environments, workload.small, 0.1, LM_EVAL, repeats=5)
    cassette = root / "cassettes/bench/gsm8k/no_relevance_both.json"
    document = json.loads(cassette.read_bytes())
    nearly_whole = json.dumps(document | {"interactions": document["interactions"][:-10]})
    for name, cost in {
        "fetch --from": measure(workload.paper, COMMAND, "fetch", *FETCH, repeats=3),
        "--cot-plan": replay(root, "--cot-plan", repeats=3),
        "resume the last 10": measure(
            root, PYTEST, "evals", "--cot-record", repeats=3, before=lambda: cassette.write_text(nearly_whole)
        ),
    }.items():
        print(f"{name} | {cost} | {cost.cpu / full.cpu:.2f}x a full replay")
    server.take_log()


def inspect(workload, server, environments):
    side_by_side(workload, server, environments, workload.small, 0.1, ["inspect"], repeats=1)


def large(workload, server, environments):
    side_by_side(workload, server, environments, workload.large, 0.01, LM_EVAL, repeats=1)


def start_up(workload, server, environments):
    empty = workload.scratch / "empty"
    empty.mkdir()
    (empty / "test_empty.py").write_text("def test_empty():\n    pass\n")
    alone, two = (measure(empty, PYTEST, *options, repeats=5) for options in ([], ["-n", "2"]))
    print(f"empty pytest | {alone}\nempty pytest -n 2 | {two}")
    root = new_study(workload.scratch / "fresh")
    cost = replay(root, "-n", "16", "-k", "invalid", repeats=5)
    print(f"pytest evals -n 16 -k invalid | {cost} | {cost.cpu / two.cpu:.2f}x empty pytest -n 2")
    for arguments in (["--help"], ["show", "word_problems"], ["init", workload.scratch / "another"]):
        cost = measure(root, COMMAND, *arguments, repeats=5)
        print(f"cot-ablation {arguments[0]} | {cost} | {cost.cpu / alone.cpu:.2f}x empty pytest")
    print(f"the paper's 17,575 items, -n 16 | {replay(workload.paper, '-n', '16', '-k', 'davinci', repeats=3)}")


def latency(workload, server, environments):
    """Against 64 slots that are never idle, given the same latencies in the same order."""
    for name, options in {"one triple": ["-k", "invalid"], "nine triples": ["--cot-limit", "200"]}.items():
        for workers in ("0", "16"):
            root = workload.study("latency", workload.small, server.url(1, tail=5), concurrency=64)
            cost = replay(root, "--cot-record", "-n", workers, *options)
            log, slots = server.take_log(), [0.0] * 64
            for _, seconds in log:
                heapq.heapreplace(slots, slots[0] + seconds)
            window = max(arrival + seconds for arrival, seconds in log) - log[0][0]
            print(
                f"{name}, {len(log)} requests, -n {workers} | ideal {max(slots):.1f} s | first request to last reply "
                f"{max(slots) / window:.0%} | whole process {max(slots) / cost.wall:.0%}"
            )


def main():
    parts = {part.__name__: part for part in (peers, inspect, large, start_up, latency, growth, paths)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; default: all")
    parser.add_argument("--environments", type=Path, default=HERE.parent / ".tox/peers", help="for the peers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workload = Workload(Path(scratch), FETCH)
        with serving(workload) as server:
            for name in arguments.parts or parts:
                print(f"\n## {name}", flush=True)
                parts[name](workload, server, arguments.environments.absolute())


if __name__ == "__main__":
    main()
