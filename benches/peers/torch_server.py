"""An aiohttp server with dynamic batching. Usage: python -m benches.peers.torch_server MODEL DEVICE

Like ours, it has no timer: a worker thread takes whatever is waiting once the device is free.
"""

import asyncio
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from aiohttp import web

from benches.peers import torch_networks

MAX_BATCH = 1024
TOP_K = 3

Intents = list[dict[str, Any]]


class Batcher:
    def __init__(self, peer: torch_networks.Peer) -> None:
        self.peer = peer
        self.waiting: asyncio.Queue[tuple[list[int], asyncio.Future[Intents]]] = asyncio.Queue()

    async def classify(self, request: web.Request) -> web.Response:
        answer: asyncio.Future[Intents] = asyncio.get_running_loop().create_future()
        self.waiting.put_nowait((self.peer.tokenize((await request.json())["query"]), answer))
        intents = await answer
        return web.json_response({"intent": intents[0]["label"], "intents": intents})

    async def work(self) -> None:
        loop, worker = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        while True:
            batch = [await self.waiting.get()]
            while len(batch) < MAX_BATCH and not self.waiting.empty():
                batch.append(self.waiting.get_nowait())
            rows = await loop.run_in_executor(worker, self.run, [ids for ids, _ in batch])
            for (_, answer), intents in zip(batch, rows, strict=True):
                if not answer.done():
                    answer.set_result(intents)

    def run(self, queries: list[list[int]]) -> list[Intents]:
        top = self.peer.answer(*self.peer.pad(queries)).topk(TOP_K)
        return [
            [
                {"label": self.peer.labels[label], "probability": probability}
                for label, probability in zip(labels, probabilities, strict=True)
            ]
            for labels, probabilities in zip(top.indices.tolist(), top.values.tolist(), strict=True)
        ]


async def serve(model: Path, device: str) -> None:
    batcher = Batcher(torch_networks.load(model, device))
    application = web.Application()
    application.router.add_post("/classify", batcher.classify)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    listener = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, listener, backlog=MAX_BATCH).start()
    print(f"Listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    await batcher.work()


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1]), sys.argv[2]))
