"""An intentd model file, and the inputs that it makes of queries, as NumPy arrays."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class ModelFile:
    manifest: dict[str, Any]
    tensors: dict[str, NDArray[Any]]

    @classmethod
    def read(cls, path: Path) -> Self:
        with safe_open(path, framework="numpy") as file:
            manifest = json.loads(file.metadata()["intentd"])["manifest"]
            names = file.keys()
            return cls(manifest, {name: file.get_tensor(name) for name in names})

    @property
    def network(self) -> dict[str, Any]:
        return dict(self.manifest["network"])

    def words(self) -> list[str]:
        """In the order of the word table's rows."""
        return self.tensors["vocabulary.words"].tobytes().decode().split("\n")

    def labels(self) -> list[str]:
        return list(self.manifest["labels"]["names"])

    def linear(self, part: str) -> tuple[Floats, Floats]:
        """The weights, a row for each output, and the bias."""
        return self.tensors[f"{part}.weight"], self.tensors[f"{part}.bias"]

    def table(self, name: str) -> Floats:
        rows: Floats = self.tensors[f"{name}.values"] * self.tensors[f"{name}.scales"][:, None]
        return rows


@dataclass(frozen=True)
class Inputs:
    """Queries for a runtime that knows nothing of character n-grams or tags.

    Every distinct token, known or not, has a finished row in `token_table`. So a peer pays for one
    look-up a token, while the engine also composes each unknown word on the clock.
    """

    token_table: Floats
    queries: list[list[int]]
    """Each token's row."""

    @classmethod
    def of(cls, model: ModelFile, encoded: Sequence[dict[str, Any]]) -> Self:
        """`encoded` is what `intent-bench encode` prints."""
        words = model.table("words")
        ids: dict[tuple[float, ...], int] = {}
        rows: list[Floats] = []

        def token_id(token: dict[str, Any]) -> int:
            index = ids.setdefault((token["weight"], *token["rows"], *token["tags"]), len(ids))
            if index == len(rows):
                vector = token["weight"] * words[token["rows"]].sum(axis=0)
                rows.append(np.concatenate([vector, token["tags"]]).astype(np.float32))
            return index

        queries = [[token_id(token) for token in query["tokens"]] for query in encoded]
        return cls(np.stack(rows), queries)
