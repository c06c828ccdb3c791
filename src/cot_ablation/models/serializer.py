"""Our cassette format as a vcrpy serializer: `VCR().register_serializer("cot", serializer)`."""

import json
import re
from typing import Any

import msgspec

from cot_ablation.models.cassette import Cassette, Document
from cot_ablation.models.reply import completion_body, parse_completion
from cot_ablation.models.request import CHAT, COMPLETIONS, Prefix, Request

BASE_URL = "http://model.invalid/v1"
"""Stands for every server, so that no host or credential is stored."""

_JSON = {"content-type": ["application/json"]}
_QUESTION = re.compile(r"(?s)(.*\n\n)(?=(?i:q|question): )")


def deserialize(text: str) -> dict[str, Any]:
    cassette = Cassette()
    cassette.absorb(msgspec.json.decode(text, type=Document))
    interactions = []
    for (name, own_text), entry in cassette.interactions.items():
        prefix = cassette.prefixes[name]
        sent, received = prefix.completed(own_text), completion_body(entry.reply, chat=prefix.route == CHAT)
        request = {"method": "POST", "uri": BASE_URL + prefix.route, "headers": _JSON, "body": json.dumps(sent)}
        response = {
            "status": {"code": 200, "message": "OK"},
            "headers": _JSON,
            "body": {"string": json.dumps(received)},
        }
        interactions.append({"request": request, "response": response})
    return {"version": 1, "interactions": interactions}


def serialize(cassette_dict: dict[str, Any]) -> str:
    cassette = Cassette()
    for interaction in cassette_dict["interactions"]:
        reply = parse_completion(interaction["response"]["body"]["string"])
        if reply and reply.ending != "interrupted":
            cassette.add(_split(json.loads(interaction["request"]["body"])), reply)
    return cassette.encode().decode()


def _split(body: dict[str, Any]) -> Request:
    holder, field = (body["messages"][-1], "content") if "messages" in body else (body, "prompt")
    text = holder[field]
    holder[field] = shared[1] if (shared := _QUESTION.match(text)) else ""
    return Request(Prefix(CHAT if "messages" in body else COMPLETIONS, body), text.removeprefix(holder[field]))
