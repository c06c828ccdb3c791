"""The benchmark's loopback model. Usage: server.py PORT REPLIES.json

A request to /LATENCY/TAIL/v1/... waits LATENCY seconds, and every 20th waits TAIL seconds.
"""

import asyncio
import json
import sys
import time
import zlib
from pathlib import Path

from aiohttp import web


def reply_key(prompt):
    return str(zlib.crc32(prompt.encode())) + prompt[-60:]


def serve(port, replies):
    log = []

    async def complete(request):
        body = await request.json()
        prompt = body.get("prompt") or body["messages"][-1]["content"]
        text = replies[reply_key(prompt if isinstance(prompt, str) else prompt[0])]
        latency = float(request.match_info["latency" if len(log) % 20 != 10 else "tail"])
        log.append((time.monotonic(), latency))
        await asyncio.sleep(latency)
        content = {"message": {"role": "assistant", "content": text}} if "messages" in body else {"text": text}
        usage = {"prompt_tokens": len(prompt) // 4, "completion_tokens": len(text) // 4, "total_tokens": 0}
        choice = {"index": 0, "finish_reason": "stop", **content}
        return web.json_response({"id": "1", "created": 0, "model": "bench", "choices": [choice], "usage": usage})

    async def take_log(request):
        response = web.json_response(log)
        log.clear()
        return response

    app = web.Application()
    app.add_routes([web.post("/{latency}/{tail}/v1/{route:.*}", complete), web.get("/log", take_log)])
    web.run_app(app, host="127.0.0.1", port=port, print=None, access_log=None, backlog=1024)


if __name__ == "__main__":
    serve(int(sys.argv[1]), json.loads(Path(sys.argv[2]).read_bytes()))
