"""A model whose replies depend on the setting, for tests of what a report concludes."""

import json

from cot_ablation.study.study import Study
from scripted_server import Raw, completion, right_reply, tokens

WRONG = "The crate holds 1 pear. The answer is 1."


def share(right):
    """Right on this share of each ten items."""
    return lambda call: None if call.item % 10 < 10 * right else WRONG


def but(script, items, reply):
    """As `script`, except for these items, which get `reply`: a text, or a script."""

    def changed(call):
        if call.item not in items:
            return script(call)
        return reply(call) if callable(reply) else reply

    return changed


def right(call):
    return right_reply(call.item)


def empty(call):
    return completion(call, "")


def cut_off(call):
    return completion(call, "So the crate", "length")


def play(study, server, scripts, items=100, dataset=None, **model):
    """Record the settings of `scripts`, each by its own, and replay them. Gives what the terminal showed."""
    study.configure(items=items, settings=list(scripts), dataset=dataset, concurrency=16, **model)
    engine = Study(study.root, recording=True)
    by_demonstrations = {
        _demonstrations(asker.prefix.completed("")): scripts[triple.setting]
        for triple in engine.triples
        for asker in engine.plan(triple).askers
    }

    def script(call):
        answer = by_demonstrations[_demonstrations(call.body)](call) or right(call)
        if isinstance(answer, Raw):
            return answer
        return completion(call, answer, usage=tokens(len(call.prompt) // 4, len(answer) // 4))

    server.script = script
    study.record_directly()
    result = study.run()
    assert result.ret == 0, result.text
    return result.text


def _demonstrations(body):
    return json.dumps(body["messages"][:-1])
