"""Our side of each comparison, reached through our binaries."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from benches.load import HOST, Server
from benches.queries import SEED, Workload
from benches.report import progress
from benches.settings import BenchError, Settings


class Timing(NamedTuple):
    microseconds_a_query: float
    executor: str


def binary(settings: Settings, name: str) -> Path:
    path = settings.binaries.resolve() / name
    if not path.is_file():
        raise BenchError(f"{path} is missing: run `make bench`, or name a folder with --binaries")
    return path


def intentd(settings: Settings, name: str, models: Path, *flags: str) -> Server:
    program = binary(settings, "intentd")
    return Server(
        name,
        lambda port: [
            program,
            "--models",
            models,
            "--threads=1",
            f"--listen={HOST}:{port}",
            *flags,
        ],
        "/classify",
        lambda query: {"query": query},
    )


@dataclass(frozen=True)
class TrainedModel:
    settings: Settings
    path: Path

    @classmethod
    def of(cls, settings: Settings, data_set: str, preset: str | None = None) -> Self:
        """Trains the model, unless an earlier run left it in the work folder.

        With no preset it is what `intent train` makes by default. A preset gets no teacher, which
        would lengthen its training and leave its layers as they are.
        """
        epochs = f"-{settings.epochs}-epochs" if settings.epochs else ""
        path = settings.work / "models" / f"{data_set}-{preset or 'default'}{epochs}.safetensors"
        if not path.exists():
            progress(f"Training {path}")
            path.parent.mkdir(exist_ok=True)
            data = settings.data / data_set
            command = [binary(settings, "intent"), "train", data / "train.tsv", "--out", path]
            options: list[object] = ["--seed", SEED]
            if (data / "valid.tsv").exists():
                options += ["--valid", data / "valid.tsv"]
            if preset:
                options += ["--arch", preset, "--teacher", "none"]
            if settings.epochs:
                options += ["--epochs", settings.epochs]
            subprocess.run(list(map(str, [*command, *options])), stdout=sys.stderr, check=True)
        return cls(settings, path)

    def evaluate(self, labelled: Path, figure: str) -> float:
        return float(json.loads(self._run("intent", "eval", self.path, labelled, "--json"))[figure])

    def encode(self, workload: Workload) -> list[dict[str, Any]]:
        return list(json.loads(self._run("intent-bench", self.path, workload.texts_file, "encode")))

    def time(self, stage: Literal["network", "text"], workload: Workload) -> Timing:
        task = f"time-{stage}", str(round(self.settings.seconds * 1000))
        return Timing(
            **json.loads(self._run("intent-bench", self.path, workload.texts_file, *task))
        )

    def _run(self, name: str, *arguments: str | Path) -> bytes:
        return subprocess.check_output([binary(self.settings, name), *arguments])
