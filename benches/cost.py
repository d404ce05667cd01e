"""The time and memory that a command takes."""

import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benches.settings import BenchError


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def cost_of(*commands: Sequence[object]) -> Cost:
    """Runs them all at once, and adds up their peaks. Their standard output is thrown away.

    GNU time starts each, since Linux would count this process's memory in its own child's peak.
    """
    with tempfile.TemporaryDirectory() as folder:
        reports = [Path(folder, str(index)) for index in range(len(commands))]
        start = time.monotonic()
        processes = [
            subprocess.Popen(
                ["time", "--format=%M", f"--output={report}", *map(str, command)],
                stdout=subprocess.DEVNULL,
            )
            for command, report in zip(commands, reports, strict=True)
        ]
        statuses = [process.wait() for process in processes]
        seconds = time.monotonic() - start
        if any(statuses):
            raise BenchError(f"{' '.join(map(str, commands[0]))} failed")
        return Cost(seconds, sum(int(report.read_text()) * 1024 for report in reports))
