"""An intentd network as an ONNX graph, with the same shapes and the same weights.

Between layers a query is a matrix with a row for each token.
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


def export(model: ModelFile, token_table: Floats, formulation: Formulation) -> bytes:
    """A graph from one of `Inputs.feeds` to its logits."""
    return _Exporter(model, formulation).export(token_table)


def _taps(width: int) -> range:
    """The positions that a filter reads, relative to the token that it writes."""
    before = (width - 1) // 2
    return range(-before, width - before)


class _Exporter:
    def __init__(self, model: ModelFile, formulation: Formulation) -> None:
        self.model = model
        self.formulation = formulation
        self.graph = Graph()

    def export(self, token_table: Floats) -> bytes:
        graph, network = self.graph, self.model.network
        if network["readouts"]:
            value = self.linear(self.query_vector(token_table), "head.0")
        else:
            value = graph.constant(self.model.linear("head.0")[1])
        if len(self.model.table("bag")):
            value = graph.node("Add", value, self.bag())
        for index, hidden in enumerate(network["hidden"], start=1):
            value = self.linear(self.activate(value, hidden), f"head.{index}")
        return graph.finish(value)

    def linear(self, rows: str, part: str) -> str:
        return self.graph.linear(rows, *self.model.linear(part))

    def activate(self, rows: str, dense: dict[str, Any]) -> str:
        return self.graph.node(dense["activation"].capitalize(), rows)

    def bag(self) -> str:
        graph = self.graph
        table = graph.constant(self.model.table("bag"))
        rows = graph.node("Gather", table, graph.input("bag_rows", np.int64))
        total = graph.node("ReduceSum", rows, graph.integers(0))
        return graph.node("Mul", total, graph.input("bag_weight", np.float32))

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
        channels = graph.node("Unsqueeze", graph.node("Transpose", tokens), graph.integers(0))
        outputs = []
        for weight, bias in groups:
            taps = _taps(weight.shape[1])
            constants = graph.constant(weight.transpose(0, 2, 1)), graph.constant(bias)
            outputs.append(graph.node("Conv", channels, *constants, pads=[-taps[0], taps[-1]]))
        joined = graph.node("Squeeze", graph.join(outputs), graph.integers(0))
        return graph.node("Transpose", joined)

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
        padded = self.graph.node("Pad", tokens, self.graph.integers(-taps[0], 0, taps[-1], 0))
        return padded, {tap: (tap - taps[0], tap - taps[-1] or END) for tap in taps}

    def recur(self, tokens: str, name: str, layer: dict[str, Any]) -> str:
        graph, cell, units = self.graph, layer["cell"], layer["units"]
        directions = ["forward", "backward"] if layer["bidirectional"] else ["forward"]

        def stacked(tensor: str) -> Floats:
            rows = np.concatenate([np.arange(units) + gate * units for gate in GATE_ORDER[cell]])
            tensors = self.model.tensors
            return np.stack([tensors[f"{name}.{way}.{tensor}"][rows] for way in directions])

        states = graph.node(
            cell.upper(),
            graph.node("Unsqueeze", tokens, graph.integers(1)),
            graph.constant(stacked("input.weight")),
            graph.constant(stacked("state.weight")),
            graph.constant(np.hstack([stacked("input.bias"), stacked("state.bias")])),
            hidden_size=units,
            direction="bidirectional" if layer["bidirectional"] else "forward",
            **({"linear_before_reset": 1} if cell == "gru" else {}),
        )
        return graph.node("Reshape", states, graph.integers(-1, len(directions) * units))

    def pool(self, tokens: str, name: str, readout: dict[str, Any]) -> str:
        graph, pooling = self.graph, readout["pooling"]
        if pooling == "attention":
            keys = graph.node("Tanh", self.linear(tokens, f"{name}.key"))
            scores = graph.node(
                "Reshape", self.linear(keys, f"{name}.score"), graph.integers(1, -1)
            )
            return graph.node("MatMul", graph.node("Softmax", scores), tokens)
        if pooling == "last":
            layer = [{}, *self.model.network["layers"]][readout["layer"]]
            if not layer.get("bidirectional"):
                return graph.block(tokens, (-1, END))
            forward = graph.block(tokens, (-1, END), (0, layer["units"]))
            return graph.join([forward, graph.block(tokens, (0, 1), (layer["units"], END))])
        return graph.node(REDUCTIONS[pooling], tokens, graph.integers(0))
