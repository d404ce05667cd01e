"""A server on a loopback port, and load on it."""

import json
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benches.gpu import models
from benches.gpu.rig import Rig
from benches.settings import BenchError


class Load(NamedTuple):
    requests_a_second: float
    p99_milliseconds: float
    failures: int


@dataclass(frozen=True)
class Server:
    rig: Rig
    pid: int
    port: int

    def get(self, path: str) -> dict[str, Any]:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
            return dict(json.load(response))

    def load(self, seconds: float) -> Load:
        queries = self.rig.write_lines("load.txt", models.known_queries(self.rig))
        flags = ["--callers", self.rig.sizes.callers, "--milliseconds", round(seconds * 1000)]
        return Load(**json.loads(self.rig.run("http-load", self.port, queries, *flags).stdout))


def intentd(rig: Rig, model: Path, *flags: object) -> list[str]:
    return rig.command("intentd", "--models", model, "--listen", "127.0.0.1:0", *flags)


@contextmanager
def started(rig: Rig, command: list[str]) -> Iterator[Server]:
    """`command` must begin its output with a line that ends in its port."""
    log = rig.work / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            announcement = process.stdout.readline() if process.stdout else ""
            if not announcement:
                raise BenchError(f"{command[0]} did not start: {log.read_text()[-500:].strip()}")
            yield Server(rig, process.pid, int(announcement.rpartition(":")[2]))
        finally:
            process.kill()
