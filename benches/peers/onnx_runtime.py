"""ONNX Runtime on one thread."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Sequence, Sized
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnxruntime import quantization

from benches.cache import cached
from benches.model_file import Floats
from benches.peers.onnx_graph import Graph

# The quantiser advises a pre-processing step, which a session's own optimiser makes needless here.
logging.getLogger().setLevel(logging.ERROR)


def quantised(graph: bytes, work: Path) -> Path:
    """Dynamic int8. Conv stays in f32, since its integer form is the slower one."""

    def quantise(path: Path) -> None:
        quantization.quantize_dynamic(
            onnx.load_from_string(graph),
            path,
            op_types_to_quantize=["MatMul", "LSTM"],
            weight_type=quantization.QuantType.QInt8,
            # Seven-bit weights are as fast, and full ones overflow on a CPU without VNNI.
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )

    return cached(work / f"graphs/{hashlib.sha256(graph).hexdigest()[:16]}.onnx", quantise)


def one_thread_session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def equal_length_batches(queries: Sequence[Sized], size: int) -> list[list[int]]:
    """Indices of `queries`, so that no batch needs padding. Each length's last may be short."""
    by_length = defaultdict(list)
    for index, query in enumerate(queries):
        by_length[len(query)].append(index)
    groups = (by_length[length] for length in sorted(by_length))
    return [group[at : at + size] for group in groups for at in range(0, len(group), size)]


class Session:
    """A graph with every call's input and output bound beforehand, so a call converts nothing."""

    def __init__(
        self, graph: bytes, inputs: Sequence[NDArray[Any]], shape: tuple[int, int]
    ) -> None:
        self._session = one_thread_session(graph)
        self._names = self._session.get_inputs()[0].name, self._session.get_outputs()[0].name
        # The bindings point into these arrays. One output serves every call, and stays in cache.
        self._inputs = inputs
        self._output = np.zeros(shape, np.float32)
        self._bindings = [self._bind(values) for values in inputs]

    @classmethod
    def trivial(cls, calls: int) -> Self:
        """Next to no work, for measuring what a call costs in itself."""
        graph = Graph()
        output = graph.node("Unsqueeze", graph.input("value", np.float32), graph.integers(0))
        return cls(graph.finish(output), [np.zeros(1, np.float32) for _ in range(calls)], (1, 1))

    def _bind(self, values: NDArray[Any]) -> object:
        binding, output = self._session.io_binding(), self._output
        binding.bind_cpu_input(self._names[0], values)
        binding.bind_output(self._names[1], "cpu", 0, np.float32, output.shape, output.ctypes.data)
        return binding

    def run_all(self) -> None:
        run = self._session.run_with_iobinding
        for binding in self._bindings:
            run(binding)

    def logits(self) -> Floats:
        """A row for each query, from the same calls that `run_all` makes."""
        rows = []
        for binding in self._bindings:
            self._session.run_with_iobinding(binding)
            rows.append(self._output.copy())
        return np.concatenate(rows)
