"""Which CPU this is, and which of its cores a measurement runs on. Linux only."""

import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benches.settings import BenchError

ALLOWED = sorted(os.sched_getaffinity(0))


def describe() -> str:
    """The model, and those of its instruction sets that decide which kernels run."""
    flags = _cpu_info("flags").split()
    sets = [name for name in ("avx2", "avx_vnni", "avx512f", "avx512_vnni") if name in flags]
    return ", ".join([_cpu_info("model name") or platform.machine(), *sets])


def _cpu_info(field: str) -> str:
    found = re.search(rf"^{field}\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def measured_core() -> int:
    """The last, since the first tends to take the interrupts."""
    return ALLOWED[-1]


def load_core() -> int:
    """A core for the load generator: where there is a choice, not the measured core's twin."""
    others = [core for core in ALLOWED if core != measured_core()]
    if not others:
        raise BenchError("this needs two cores")
    return min(others, key=lambda core: _siblings(core) == _siblings(measured_core()))


def both() -> tuple[int, int]:
    return load_core(), measured_core()


def _siblings(core: int) -> str:
    path = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
    return path.read_text() if path.exists() else str(core)


@contextmanager
def pinned(*cores: int) -> Iterator[None]:
    """Pins this thread for a while, and any process that it starts meanwhile for good."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
