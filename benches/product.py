"""Our side of each comparison, reached through our binaries."""

import json
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from benches.cache import cached
from benches.load import HOST, Server
from benches.queries import SEED
from benches.settings import BenchError, Settings

DEFAULT_PRESET = "cnn-compact"
EPOCH_LINE = re.compile(r"^Epoch +\d+:.* accuracy ([\d.]+)% \(([\d.]+) s\)", re.MULTILINE)


class Epoch(NamedTuple):
    seconds: float
    accuracy: float


class Timing(NamedTuple):
    microseconds_a_query: float
    executor: str


def binary(settings: Settings, name: str) -> Path:
    path = settings.binaries.resolve() / name
    if not path.is_file():
        raise BenchError(f"{path} is missing: run `make bench`, or name a folder with --binaries")
    return path


def output_of(settings: Settings, name: str, *arguments: object) -> str:
    return subprocess.check_output([binary(settings, name), *map(str, arguments)], text=True)


def made_up_queries(settings: Settings, path: Path, rows: int, seed: int) -> Path:
    command = [str(binary(settings, "zipf-queries")), "--rows", str(rows), "--seed", str(seed)]
    with path.open("wb") as output:
        subprocess.run(command, stdout=output, check=True)
    return path


def epochs_in(said: str) -> list[Epoch]:
    """From what `intent train` wrote to standard error."""
    found = EPOCH_LINE.findall(said)
    return [Epoch(float(seconds), float(percent) / 100) for percent, seconds in found]


def intentd(settings: Settings, name: str, models: Path, *flags: str) -> Server:
    """It takes a thread for each core that it is allowed."""
    return classifying(name, binary(settings, "intentd"), "--models", models, *flags)


def classifying(name: str, *command: str | Path) -> Server:
    """Any program that has our `--listen` and our `/classify`."""
    return Server(
        name,
        lambda port: [*command, f"--listen={HOST}:{port}"],
        "/classify",
        lambda query: {"query": query},
    )


def top_label(reply: dict[str, Any]) -> str:
    """Even where the model abstains, since the peers cannot."""
    return str(reply["intents"][0]["label"])


def over_v2(server: Server, model: Path) -> Server:
    """Asks for the label alone."""
    text = {"name": "text", "datatype": "BYTES", "shape": [1, 1]}
    return replace(
        server,
        route=f"/v2/models/{model.stem}/infer",
        body=lambda query: {"inputs": [text | {"data": [query]}], "outputs": [{"name": "label"}]},
    )


def in_bulk(server: Server) -> Server:
    """Each of its queries is one of `bulk_requests`."""
    return replace(server, body=lambda lines: {"queries": lines.split("\n")})


def bulk_requests(texts: Sequence[str], size: int) -> list[str]:
    starts = range(0, len(texts) - size + 1, size)
    return ["\n".join(texts[start : start + size]) for start in starts]


@dataclass(frozen=True)
class TrainedModel:
    """Each is trained once, and kept in the work folder."""

    settings: Settings
    path: Path

    @classmethod
    def of(
        cls, settings: Settings, data_set: str, preset: str | None = None, epochs: int = 1
    ) -> Self:
        """With no preset it is what `intent train` makes by default. A preset is `brief`."""
        train, valid = (settings.data / data_set / part for part in ("train.tsv", "valid.tsv"))
        arguments = [train, "--valid", valid] if valid.exists() else [train]
        if preset:
            return cls.brief(
                settings, f"{data_set}-{preset}", *arguments, "--arch", preset, epochs=epochs
            )
        return cls._trained(settings, f"{data_set}-default", settings.epochs, *arguments)

    @classmethod
    def brief(cls, settings: Settings, name: str, *arguments: object, epochs: int = 1) -> Self:
        """For timing. An epoch with no teacher gives real weights and the data's vocabulary."""
        return cls._trained(settings, name, settings.epochs or epochs, *arguments, "--teacher=none")

    @classmethod
    def _trained(
        cls, settings: Settings, name: str, epochs: int | None, *arguments: object
    ) -> Self:
        if epochs:
            name, arguments = f"{name}-{epochs}-epochs", (*arguments, "--epochs", epochs)

        def train(out: Path) -> None:
            output_of(settings, "intent", "train", *arguments, "--seed", SEED, "--out", out)

        return cls(settings, cached(settings.work / f"models/{name}.safetensors", train))

    def evaluate(self, labelled: Path, figure: str) -> float:
        figures = output_of(self.settings, "intent", "eval", self.path, labelled, "--json")
        return float(json.loads(figures)[figure])

    def top_labels(self, queries: Path) -> list[str]:
        replies = output_of(self.settings, "intent", "predict", self.path, queries)
        return [top_label(json.loads(reply)) for reply in replies.splitlines()]

    def encode(self, queries: Path) -> list[dict[str, Any]]:
        return list(json.loads(self._drive(queries, "encode")))

    def time_network(self, queries: Path, batch: int) -> Timing:
        return Timing(**json.loads(self._drive(queries, "time-network", self._milliseconds, batch)))

    def time_text(self, queries: Path, *flags: str) -> float:
        """Microseconds a query."""
        timed = self._drive(queries, *flags, "time-text", self._milliseconds)
        return Timing(**json.loads(timed)).microseconds_a_query

    @property
    def _milliseconds(self) -> int:
        return round(self.settings.seconds * 1000)

    def _drive(self, *arguments: object) -> str:
        return output_of(self.settings, "intent-bench", self.path, *arguments)
