"""Serves an OpenVINO export of a chat model on the OpenAI chat route, with greedy decoding on one core.

The bundled study is recorded from it. All requests share one cache of prefixes and are decoded in one batch.
Usage: python benchmarks/serve_model.py FOLDER PORT
"""

import asyncio
import itertools
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import openvino
import openvino_genai as genai
from aiohttp import web
from transformers import AutoTokenizer

CACHE_GIGABYTES = 4
DEVICE_OPTIONS = {
    "INFERENCE_NUM_THREADS": 1,
    "ENABLE_CPU_PINNING": False,
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128,
}


@dataclass
class Generation:
    prompt: list[int]
    config: genai.GenerationConfig
    output: asyncio.Future[Any]
    handle: Any = None


class Server:
    def __init__(self, folder: str) -> None:
        scheduler = genai.SchedulerConfig()
        scheduler.enable_prefix_caching = True
        scheduler.cache_size = CACHE_GIGABYTES
        scheduler.max_num_batched_tokens = 4096
        self.pipeline = genai.ContinuousBatchingPipeline(folder, scheduler, "CPU", DEVICE_OPTIONS)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.waiting: asyncio.Queue[Generation] = asyncio.Queue()

    async def generate_for_ever(self) -> None:
        """One request joins at each step, so that the next finds its prefix in the cache."""
        running: list[Generation] = []
        for number in itertools.count():
            if not running or not self.waiting.empty():
                new = await self.waiting.get()
                tokens = openvino.Tensor(np.array([new.prompt], dtype=np.int64))
                new.handle = self.pipeline.add_request(number, tokens, new.config)
                running.append(new)
            await asyncio.to_thread(self.pipeline.step)
            for generation in list(running):
                if generation.handle.get_status() == genai.GenerationStatus.FINISHED:
                    generation.output.set_result(generation.handle.read_all()[0])
                    running.remove(generation)

    async def chat(self, request: web.Request) -> web.Response:
        body = await request.json()
        options = body.get("chat_template_kwargs", {})
        prompt = self.tokenizer.apply_chat_template(
            body["messages"], add_generation_prompt=True, return_dict=False, **options
        )
        config = genai.GenerationConfig(
            max_new_tokens=body["max_tokens"],
            stop_strings=set(body.get("stop", [])),
            stop_token_ids={self.tokenizer.eos_token_id},
        )
        generation = Generation(prompt, config, asyncio.get_running_loop().create_future())
        self.waiting.put_nowait(generation)
        output = await generation.output
        text = self.tokenizer.decode(output.generated_ids, skip_special_tokens=True)
        was_cut = output.finish_reason == genai.GenerationFinishReason.LENGTH
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "length" if was_cut else "stop"}
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(output.generated_ids)}
        return web.json_response({"model": body["model"], "choices": [choice], "usage": usage})


async def main(folder: str, port: str) -> None:
    server = Server(folder)
    application = web.Application()
    application.router.add_post("/v1/chat/completions", server.chat)
    runner = web.AppRunner(application)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", int(port)).start()
    await server.generate_for_ever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
