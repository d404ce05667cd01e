"""An intentd network as an ONNX graph, with the same shapes and the same weights.

A graph takes a fixed number of queries, all of one length, so it has no padding and no masks.
Between layers they are one matrix, with the rows of all their first tokens first.
"""

from enum import StrEnum
from functools import reduce
from typing import Any

import numpy as np

from benches.model_file import Floats, ModelFile
from benches.peers.onnx_graph import END, Graph

# Where each of ONNX's gates is in the model file, which keeps PyTorch's order.
GATE_ORDER = {"lstm": [0, 3, 1, 2], "gru": [1, 0, 2]}
REDUCTIONS = {"max": "ReduceMax", "mean": "ReduceMean", "sum": "ReduceSum"}


class Formulation(StrEnum):
    """Equal ways to write a convolution. Dynamic quantisation speeds up only MatMul."""

    NATIVE = "native operators"
    WINDOWS = "a MatMul for each width"
    TAPS = "one MatMul for all widths"

    @classmethod
    def for_model(cls, model: ModelFile) -> list["Formulation"]:
        convolves = any(layer["type"] == "convolution" for layer in model.network["layers"])
        return list(cls) if convolves else [cls.NATIVE]


def export(model: ModelFile, token_table: Floats, formulation: Formulation, batch: int) -> bytes:
    """A graph from rows of `token_table` to a row of logits for each of `batch` queries."""
    return _Exporter(model, formulation, batch).export(token_table)


def _taps(width: int) -> range:
    """The positions that a filter reads, relative to the token that it writes."""
    before = (width - 1) // 2
    return range(-before, width - before)


class _Exporter:
    def __init__(self, model: ModelFile, formulation: Formulation, batch: int) -> None:
        self.model = model
        self.formulation = formulation
        self.batch = batch
        self.graph = Graph()

    def export(self, token_table: Floats) -> bytes:
        value = self.linear(self.query_vector(token_table), "head.0")
        for index, hidden in enumerate(self.model.network["hidden"], start=1):
            value = self.linear(self.activate(value, hidden), f"head.{index}")
        return self.graph.finish(value)

    def linear(self, rows: str, part: str) -> str:
        return self.graph.linear(rows, *self.model.linear(part))

    def activate(self, rows: str, dense: dict[str, Any]) -> str:
        return self.graph.node(dense["activation"].capitalize(), rows)

    def query_vector(self, token_table: Floats) -> str:
        graph, network = self.graph, self.model.network
        layers = {"dense": self.dense, "convolution": self.convolve, "recurrent": self.recur}
        tokens = graph.input("tokens", np.int64)
        outputs = [graph.node("Gather", graph.constant(token_table), tokens)]
        for index, layer in enumerate(network["layers"]):
            outputs.append(layers[layer["type"]](outputs[-1], f"layers.{index}", layer))
        return graph.join(
            [
                self.pool(outputs[readout["layer"]], f"readouts.{index}", readout)
                for index, readout in enumerate(network["readouts"])
            ]
        )

    def dense(self, tokens: str, name: str, layer: dict[str, Any]) -> str:
        return self.activate(self.linear(tokens, f"{name}.dense"), layer)

    def convolve(self, tokens: str, name: str, layer: dict[str, Any]) -> str:
        groups = []
        for index, width in enumerate(layer["widths"]):
            weight, bias = self.model.linear(f"{name}.filters.{index}")
            groups.append((weight.reshape(len(bias), width, -1), bias))
        formulations = {
            Formulation.NATIVE: self.convolve_natively,
            Formulation.WINDOWS: self.convolve_windows,
            Formulation.TAPS: self.convolve_taps,
        }
        return self.graph.node("Relu", formulations[self.formulation](tokens, groups))

    # In these three, a group's weights are indexed by filter, tap and input.

    def convolve_natively(self, tokens: str, groups: list[tuple[Floats, Floats]]) -> str:
        graph = self.graph
        steps = graph.reshape(tokens, -1, self.batch, groups[0][0].shape[2])
        channels = graph.node("Transpose", steps, perm=[1, 2, 0])
        outputs = []
        for weight, bias in groups:
            taps = _taps(weight.shape[1])
            constants = graph.constant(weight.transpose(0, 2, 1)), graph.constant(bias)
            outputs.append(graph.node("Conv", channels, *constants, pads=[-taps[0], taps[-1]]))
        steps = graph.node("Transpose", graph.join(outputs), perm=[2, 0, 1])
        return graph.reshape(steps, -1, sum(len(bias) for _, bias in groups))

    def convolve_windows(self, tokens: str, groups: list[tuple[Floats, Floats]]) -> str:
        graph = self.graph
        padded, rows_at = self.pad(tokens, groups)
        shifted = {
            tap: graph.block(padded, rows) if tap else tokens for tap, rows in rows_at.items()
        }
        outputs = []
        for weight, bias in groups:
            windows = graph.join([shifted[tap] for tap in _taps(weight.shape[1])])
            outputs.append(graph.linear(windows, weight.reshape(len(bias), -1), bias))
        return graph.join(outputs)

    def convolve_taps(self, tokens: str, groups: list[tuple[Floats, Floats]]) -> str:
        graph = self.graph
        taps = [
            (weight[:, index], bias if tap == 0 else np.zeros_like(bias))
            for weight, bias in groups
            for index, tap in enumerate(_taps(weight.shape[1]))
        ]
        weights, biases = (np.concatenate(arrays) for arrays in zip(*taps, strict=True))
        padded, rows_at = self.pad(graph.linear(tokens, weights, biases), groups)
        outputs, column = [], 0
        for weight, bias in groups:
            terms = []
            for tap in _taps(weight.shape[1]):
                terms.append(graph.block(padded, rows_at[tap], (column, column + len(bias))))
                column += len(bias)
            outputs.append(reduce(lambda total, term: graph.node("Add", total, term), terms))
        return graph.join(outputs)

    def pad(
        self, tokens: str, groups: list[tuple[Floats, Floats]]
    ) -> tuple[str, dict[int, tuple[int, int]]]:
        """Adds zero rows for the widest filter, and gives the rows that each tap then reads."""
        taps = _taps(max(weight.shape[1] for weight, _ in groups))
        before, after = -taps[0] * self.batch, taps[-1] * self.batch
        padded = self.graph.node("Pad", tokens, self.graph.integers(before, 0, after, 0))
        shifts = {tap: tap * self.batch for tap in taps}
        return padded, {tap: (rows + before, rows - after or END) for tap, rows in shifts.items()}

    def recur(self, tokens: str, name: str, layer: dict[str, Any]) -> str:
        graph, cell, units = self.graph, layer["cell"], layer["units"]
        directions = ["forward", "backward"] if layer["bidirectional"] else ["forward"]

        def stacked(tensor: str) -> Floats:
            rows = np.concatenate([np.arange(units) + gate * units for gate in GATE_ORDER[cell]])
            tensors = self.model.tensors
            return np.stack([tensors[f"{name}.{way}.{tensor}"][rows] for way in directions])

        states = graph.node(
            cell.upper(),
            graph.reshape(tokens, -1, self.batch, stacked("input.weight").shape[2]),
            graph.constant(stacked("input.weight")),
            graph.constant(stacked("state.weight")),
            graph.constant(np.hstack([stacked("input.bias"), stacked("state.bias")])),
            hidden_size=units,
            direction="bidirectional" if layer["bidirectional"] else "forward",
            **({"linear_before_reset": 1} if cell == "gru" else {}),
        )
        if self.batch > 1 and len(directions) > 1:
            states = graph.node("Transpose", states, perm=[0, 2, 1, 3])
        return graph.reshape(states, -1, len(directions) * units)

    def pool(self, tokens: str, name: str, readout: dict[str, Any]) -> str:
        graph, pooling = self.graph, readout["pooling"]
        if pooling == "attention":
            return self.attend(tokens, name)
        if pooling == "last":
            layer = [{}, *self.model.network["layers"]][readout["layer"]]
            first, last = (0, self.batch), (-self.batch, END)
            if not layer.get("bidirectional"):
                return graph.block(tokens, last)
            forward = graph.block(tokens, last, (0, layer["units"]))
            return graph.join([forward, graph.block(tokens, first, (layer["units"], END))])
        return self.over_tokens(REDUCTIONS[pooling], tokens)

    def attend(self, tokens: str, name: str) -> str:
        graph = self.graph
        keys = graph.node("Tanh", self.linear(tokens, f"{name}.key"))
        scores = graph.reshape(self.linear(keys, f"{name}.score"), -1, self.batch)
        weights = graph.reshape(graph.node("Softmax", scores, axis=0), -1, 1)
        return self.over_tokens("ReduceSum", graph.node("Mul", tokens, weights))

    def over_tokens(self, reduction: str, tokens: str) -> str:
        graph = self.graph
        if self.batch == 1:
            return graph.node(reduction, tokens, graph.integers(0))
        width = graph.node("Shape", tokens, start=1)
        steps = graph.node(
            "Reshape", tokens, graph.join([graph.integers(-1, self.batch), width], 0)
        )
        return graph.node(reduction, steps, graph.integers(0), keepdims=0)
