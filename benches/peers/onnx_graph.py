"""Writes an ONNX graph node by node."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

OPSET = 18
IR_VERSION = 9
END = np.iinfo(np.int64).max


class Graph:
    """Each method adds to the graph, and returns the name of the value that it made."""

    def __init__(self) -> None:
        self._inputs: list[Any] = []
        self._constants: list[Any] = []
        self._nodes: list[Any] = []

    def input(self, name: str, dtype: type[np.generic]) -> str:
        """A list of any length."""
        element = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(onnx.helper.make_tensor_value_info(name, element, [f"{name}_length"]))
        return name

    def constant(self, values: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def node(self, operator: str, *inputs: str, **attributes: object) -> str:
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def linear(self, rows: str, weight: NDArray[Any], bias: NDArray[Any]) -> str:
        """The form that ONNX Runtime fuses into one kernel, in f32 and in int8."""
        product = self.node("MatMul", rows, self.constant(weight.T))
        return self.node("Add", product, self.constant(bias))

    def join(self, parts: list[str], axis: int = 1) -> str:
        return parts[0] if len(parts) == 1 else self.node("Concat", *parts, axis=axis)

    def reshape(self, value: str, *shape: int) -> str:
        return self.node("Reshape", value, self.integers(*shape))

    def block(self, matrix: str, rows: tuple[int, int], columns: tuple[int, int] = (0, END)) -> str:
        """Each range is a start and an end, as in a Python slice."""
        starts, ends = zip(rows, columns, strict=True)
        return self.node("Slice", matrix, self.integers(*starts), self.integers(*ends))

    def finish(self, output: str) -> bytes:
        """The serialised model. `output` is a matrix."""
        result = onnx.helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, [None, None])
        graph = onnx.helper.make_graph(
            self._nodes, "network", self._inputs, [result], self._constants
        )
        opsets = [onnx.helper.make_opsetid("", OPSET)]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        return bytes(model.SerializeToString())
