"""Our network inside Triton. This runs in Triton's environment, and imports nothing of ours.

As a script, `triton_model.py FOLDER PORT`, it serves through PyTriton. As a `model.py`, Triton's
Python backend loads it directly, which saves PyTriton's hop to another process.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray


class Network:
    """It looks up each query's token rows, and so pays nothing for tokenising."""

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / "network.onnx", options)
        names = json.loads((folder / "names.json").read_text())
        self._rows = {text.encode(): np.array(rows) for text, rows in names["queries"].items()}
        self._labels = np.array([[label.encode()] for label in names["labels"]], object)

    def labels(self, texts: NDArray[Any]) -> NDArray[Any]:
        feeds = ({"tokens": self._rows[text]} for text in texts.flat)
        return self._labels[[self._session.run(None, feed)[0].argmax() for feed in feeds]]


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        self._network = Network(Path(arguments["model_repository"]))

    def execute(self, requests: list[Any]) -> list[object]:
        from triton_python_backend_utils import InferenceResponse, Tensor

        answers = (self._network.labels(request.inputs()[0].as_numpy()) for request in requests)
        return [InferenceResponse([Tensor("label", labels)]) for labels in answers]


def serve_through_pytriton(folder: Path, port: int) -> None:
    from pytriton.decorators import batch
    from pytriton.model_config import ModelConfig, Tensor
    from pytriton.triton import Triton, TritonConfig

    network = Network(folder)
    config = TritonConfig(
        http_address="127.0.0.1",
        http_port=port,
        http_thread_count=1,
        allow_grpc=False,
        allow_metrics=False,
        allow_sagemaker=False,
        allow_vertex_ai=False,
    )
    with Triton(config=config) as triton:
        triton.bind(
            folder.name,
            batch(lambda text: {"label": network.labels(text)}),
            inputs=[Tensor(name="text", dtype=bytes, shape=(1,))],
            outputs=[Tensor(name="label", dtype=bytes, shape=(1,))],
            config=ModelConfig(max_batch_size=64),
        )
        triton.serve()


if __name__ == "__main__":
    serve_through_pytriton(Path(sys.argv[1]), int(sys.argv[2]))
