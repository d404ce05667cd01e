"""Load at a fixed rate, from `steady-load`."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from benches.load import HOST, Running
from benches.product import binary
from benches.settings import BenchError, Settings


class Replies(NamedTuple):
    """Those with one status."""

    a_second: float
    median_ms: float
    p99_ms: float
    worst_ms: float


@dataclass(frozen=True)
class SteadyLoad:
    """Runs in the background on its caller's cores, and stops by itself after one round."""

    process: subprocess.Popen[bytes]

    @classmethod
    def start(
        cls,
        settings: Settings,
        target: Running,
        rate: int,
        connections: int,
        *flags: str,
        get: str = "",
    ) -> Self:
        """Posts the target's own requests, unless `get` names a path."""
        url = f"http://{HOST}:{target.port}{get or target.server.route}"
        command: list[str | Path] = [binary(settings, "steady-load"), url, f"--rate={rate}"]
        command += [f"--seconds={settings.load_seconds}", f"--connections={connections}", *flags]
        if not get:
            command += ["--bodies", target.bodies]
        return cls(subprocess.Popen(command, stdout=subprocess.PIPE))

    def is_running(self) -> bool:
        return self.process.poll() is None

    def replies(self, *statuses: int) -> list[Replies]:
        """Waits for the end. Each of `statuses` must have come, and no other."""
        output, _ = self.process.communicate()
        if self.process.returncode or set(json.loads(output)) != set(map(str, statuses)):
            raise BenchError(f"the statuses should have been {statuses}: {output.decode()}")
        return [Replies(**json.loads(output)[str(status)]) for status in statuses]
