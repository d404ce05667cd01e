"""ONNX Runtime on one thread, one query a call."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

from benches.model_file import Feed, Floats
from benches.peers.onnx_graph import Graph

# The quantiser advises a pre-processing step, which a session's own optimiser makes needless here.
logging.getLogger().setLevel(logging.ERROR)


def quantise(graph: bytes) -> bytes:
    """Dynamic int8. Conv stays in f32, since its integer form is the slower one."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        quantization.quantize_dynamic(
            onnx.load_from_string(graph),
            path,
            op_types_to_quantize=["MatMul", "LSTM"],
            weight_type=quantization.QuantType.QInt8,
            # Seven-bit weights are as fast, and full ones overflow on a CPU without VNNI.
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        return path.read_bytes()


class Session:
    """A graph with every query's input and output bound beforehand, so a call converts nothing."""

    def __init__(self, graph: bytes, feeds: Sequence[Feed], outputs: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        # The bindings point into these arrays. One output serves every query, and stays in cache.
        self._feeds = feeds
        self._output = np.zeros((1, outputs), np.float32)
        self._bindings = [self._bind(feed) for feed in feeds]

    @classmethod
    def trivial(cls, count: int) -> "Session":
        """Next to no work, for measuring what a call costs in itself."""
        graph = Graph()
        output = graph.node("Unsqueeze", graph.input("value", np.float32), graph.integers(0))
        feeds: list[Feed] = [{"value": np.zeros(1, np.float32)} for _ in range(count)]
        return cls(graph.finish(output), feeds, outputs=1)

    def _bind(self, feed: Feed) -> object:
        binding = self._session.io_binding()
        for value in self._session.get_inputs():
            binding.bind_cpu_input(value.name, feed[value.name])
        name, output = self._session.get_outputs()[0].name, self._output
        binding.bind_output(name, "cpu", 0, np.float32, output.shape, output.ctypes.data)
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
            rows.append(self._output[0].copy())
        return np.stack(rows)
