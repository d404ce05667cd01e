"""Starts a server on the measured core, and loads it with wrk from another. All on loopback."""

import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from benches import cores
from benches.cache import write_lines
from benches.settings import BenchError

HOST = "127.0.0.1"
CONNECTIONS = 64
PATIENCE_SECONDS = 60
SCRIPT = Path(__file__).with_name("requests.lua")


@dataclass(frozen=True)
class Server:
    name: str
    command: Callable[[int], Sequence[str | Path]]
    """From a port to the command that listens there."""
    route: str
    body: Callable[[str], object] | None
    """From a query to the JSON that asks about it. With none, the query ends the URL of a GET."""
    allowed_cores: Sequence[int] = (cores.measured_core(),)
    stop_signal: signal.Signals = signal.SIGKILL

    def request(self, query: str) -> str:
        """A line for `requests.lua`."""
        return json.dumps(self.body(query)) if self.body else self.route + quote_plus(query)

    def ask(self, connection: HTTPConnection, query: str) -> object:
        request = self.request(query)
        if self.body:
            connection.request("POST", self.route, request, {"Content-Type": "application/json"})
        else:
            connection.request("GET", request)
        reply = connection.getresponse()
        text = reply.read()
        if reply.status != 200:
            raise BenchError(f"{self.name} gave {reply.status} {text!r} to {request[:200]}")
        return json.loads(text)


class Round(NamedTuple):
    requests_a_second: float
    busy_share: float
    """Of one core. Well under 1, the limit was the load or another process, not the server."""


@dataclass(frozen=True)
class Running:
    server: Server
    pid: int
    port: int
    bodies: Path
    starting_seconds: float
    """From the start of the process until its first answer."""
    replies: list[Any]
    """To each request that the load repeats."""

    def load(self, seconds: int, connections: int = CONNECTIONS) -> Round:
        url = f"http://{HOST}:{self.port}{self.server.route}"
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", str(SCRIPT), url]
        return self.load_with([*command, "--", self.bodies])

    def load_with(self, command: Sequence[object]) -> Round:
        """`command` must stop by itself, and end its output as `requests.lua` does."""
        busy_before = self._busy_seconds()
        with cores.pinned(cores.load_core()):
            output = subprocess.check_output(list(map(str, command)))
        busy = self._busy_seconds() - busy_before
        summary = json.loads(output.splitlines()[-1])
        if summary.get("failures") or not summary["replies"]:
            raise BenchError(f"{self.server.name} failed under load: {summary}")
        elapsed = summary["microseconds"] / 1e6
        return Round(summary["replies"] / elapsed, busy / elapsed)

    def get(self, path: str) -> dict[str, Any]:
        with _connection(self.port) as connection:
            connection.request("GET", path)
            return dict(json.load(connection.getresponse()))

    def move_to(self, allowed: Sequence[int]) -> None:
        for thread in Path(f"/proc/{self.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), allowed)

    def resident_bytes(self) -> int:
        return self._memory("VmRSS")

    def peak_bytes(self) -> int:
        return self._memory("VmHWM")

    def _memory(self, field: str) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) * 1024

    def _busy_seconds(self) -> float:
        # User and system time are fields 14 and 15. The name before them may hold spaces.
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serve(server: Server, queries: Sequence[str], folder: Path) -> Iterator[Running]:
    """Runs `server` until the block ends. Its requests and its log are kept in `folder`.

    First it must answer every query with a 200, which also warms it.
    """
    bodies = write_lines(folder / "requests.txt", map(server.request, queries))
    log, port = folder / "server.log", _free_port()
    command = server.command(port)
    with log.open("w") as output, cores.pinned(*server.allowed_cores):
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        while not _answers(server, port, queries[0]):
            if process.poll() is not None or time.monotonic() > start + PATIENCE_SECONDS:
                raise BenchError(f"{server.name} never answered: see {log}")
            time.sleep(0.001)
        starting_seconds = time.monotonic() - start
        with _connection(port) as connection:
            replies = [server.ask(connection, query) for query in queries]
        yield Running(server, process.pid, port, bodies, starting_seconds, replies)
    finally:
        process.send_signal(server.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            process.wait(PATIENCE_SECONDS)
        process.kill()


@contextmanager
def serve_all(
    servers: Sequence[Server], queries: Sequence[str], folder: Path
) -> Iterator[dict[str, Running]]:
    """Every server stays up throughout, and is idle when it is not its turn."""
    with ExitStack() as stack:
        yield {
            server.name: stack.enter_context(serve(server, queries, folder / str(index)))
            for index, server in enumerate(servers)
        }


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def _connection(port: int) -> closing[HTTPConnection]:
    return closing(HTTPConnection(HOST, port, timeout=PATIENCE_SECONDS))


def _answers(server: Server, port: int, query: str) -> bool:
    with suppress(ConnectionError, BenchError), _connection(port) as connection:
        server.ask(connection, query)
        return True
    return False
