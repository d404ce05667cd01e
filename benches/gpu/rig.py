"""What every check shares: the binaries, the device, the sizes and the form of a result."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benches.settings import BenchError

BINARIES = ("intent", "intentd", "http-load", "time-batch", "zipf-queries")

# The most that a probability may differ between two executors of one model.
TOLERANCE = 0.03


class Sizes(NamedTuple):
    training_rows: int
    training_batch: int
    model_rows: int
    encoder_layers: int
    callers: int
    seconds: float
    swaps: int
    parallel_jobs: int


FULL = Sizes(8_700_000, 4096, 20_000, 6, 256, 3.0, 30, 8)
SMALL = Sizes(4_000, 256, 150, 1, 16, 0.3, 6, 1)


class Check(NamedTuple):
    name: str
    measured: str
    target: str = ""
    is_met: bool | None = None


@dataclass(frozen=True)
class Rig:
    binaries: Path
    work: Path
    device: str

    @property
    def on_gpu(self) -> bool:
        return self.device != "cpu"

    @property
    def sizes(self) -> Sizes:
        return FULL if self.on_gpu else SMALL

    @property
    def libtorch(self) -> list[str]:
        """The flags that put a model on the device."""
        return ["--backend", "torch", "--device", self.device]

    def command(self, binary: str, *arguments: object) -> list[str]:
        return [str(self.binaries / binary), *map(str, arguments)]

    def run(self, binary: str, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = self.command(binary, *arguments)
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        if finished.returncode:
            raise BenchError(f"{' '.join(command)} failed: {finished.stderr[-500:].strip()}")
        return finished

    def write_lines(self, name: str, lines: list[str]) -> Path:
        path = self.work / name
        path.write_text("".join(f"{line}\n" for line in lines))
        return path

    def gpu_check(self, name: str, measured: str, target: str, is_met: bool) -> Check:
        """For a target that says nothing about the small run on the CPU."""
        return Check(name, measured, target, is_met if self.on_gpu else None)
