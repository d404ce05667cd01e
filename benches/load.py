"""Starts a server on the measured core, and loads it with wrk from another. All on loopback."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from benches import cores
from benches.settings import BenchError

HOST = "127.0.0.1"
CONNECTIONS = 64
PATIENCE_SECONDS = 30
SCRIPT = Path(__file__).with_name("requests.lua")


@dataclass(frozen=True)
class Server:
    name: str
    command: Callable[[int], Sequence[str | Path]]
    """From a port to the command that listens there."""
    route: str
    body: Callable[[str], object]
    """From a query to the JSON that asks for its top three intents."""


class Round(NamedTuple):
    requests_a_second: float
    busy_share: float
    """Of the server's core. Well under 1, the limit was wrk or another process, not the server."""


@dataclass(frozen=True)
class Running:
    server: Server
    pid: int
    port: int
    bodies: Path
    starting_seconds: float
    """From the start of the process until it listened."""

    def load(self, seconds: int, connections: int = CONNECTIONS) -> Round:
        url = f"http://{HOST}:{self.port}{self.server.route}"
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", str(SCRIPT), url]
        busy_before = self._busy_seconds()
        with cores.pinned(cores.load_core()):
            output = subprocess.check_output(
                [*command, "--", str(self.bodies)], timeout=seconds + PATIENCE_SECONDS
            )
        busy = self._busy_seconds() - busy_before
        summary = json.loads(output.splitlines()[-1])
        if summary["failures"] or not summary["replies"]:
            raise BenchError(f"{self.server.name} failed under load: {summary}")
        elapsed = summary["microseconds"] / 1e6
        return Round(summary["replies"] / elapsed, busy / elapsed)

    def check_every_request(self) -> None:
        """Requires a 200 for each request that wrk will send, which also warms the server."""
        with closing(HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)) as connection:
            for body in self.bodies.read_bytes().splitlines():
                headers = {"Content-Type": "application/json"}
                connection.request("POST", self.server.route, body, headers)
                reply = connection.getresponse()
                text = reply.read()
                if reply.status != 200:
                    raise BenchError(f"{self.server.name} gave {reply.status} {text!r} to {body!r}")

    def get(self, path: str) -> dict[str, Any]:
        with closing(HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request("GET", path)
            return dict(json.load(connection.getresponse()))

    def move_to(self, allowed: Sequence[int]) -> None:
        for thread in Path(f"/proc/{self.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), allowed)

    def resident_mib(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def _busy_seconds(self) -> float:
        # User and system time are fields 14 and 15. The name before them may hold spaces.
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serve(server: Server, queries: Sequence[str], folder: Path) -> Iterator[Running]:
    """Runs `server` until the block ends. Its requests and its log are kept in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    bodies, log = folder / "bodies.jsonl", folder / "server.log"
    bodies.write_text("".join(f"{json.dumps(server.body(query))}\n" for query in queries))
    port, start = _free_port(), time.monotonic()
    with log.open("w") as output, cores.pinned(cores.measured_core()):
        process = subprocess.Popen(server.command(port), stdout=output, stderr=output)
    try:
        deadline = start + PATIENCE_SECONDS
        while not _is_listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"{server.name} did not start: see {log}")
            time.sleep(0.01)
        running = Running(server, process.pid, port, bodies, time.monotonic() - start)
        running.check_every_request()
        yield running
    finally:
        process.kill()
        process.wait()


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
