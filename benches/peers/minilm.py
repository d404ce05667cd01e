"""A transformer: all-MiniLM-L6-v2 in int8 on ONNX Runtime, frozen, under a logistic head."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer

from benches.cache import cached, remembered
from benches.model_file import Floats
from benches.peers.linear_head import LinearHead
from benches.peers.onnx_runtime import equal_length_batches, one_thread_session
from benches.queries import Labelled

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384
BATCH = 16
# Unit vectors need little regularisation.
COST = 100


class MiniLm:
    def __init__(self, train: Sequence[Labelled], folder: Path) -> None:
        graph, tokenizer = (
            _download(it, folder) for it in ("onnx/model_quantized.onnx", "tokenizer.json")
        )
        self._session = one_thread_session(graph.read_bytes())
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        estimator, texts = LogisticRegression(C=COST, max_iter=1000), [row.text for row in train]
        self._head = remembered(
            folder / "head.pickle", lambda: LinearHead(estimator, self._embed(texts), train)
        )

    def top_three(self, texts: Sequence[str]) -> list[list[str]]:
        return self._head.top_three(self._embed(texts))

    def _embed(self, texts: Sequence[str]) -> Floats:
        pieces = [self._tokenizer.encode(text, padding=None).ids for text in texts]
        vectors = np.empty((len(texts), WIDTH), np.float32)
        for batch in equal_length_batches(pieces, BATCH):
            ids = np.array([pieces[index] for index in batch], np.int64)
            feed = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = self._session.run(None, {"input_ids": ids, **feed})[0].mean(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def _download(name: str, folder: Path) -> Path:
    return cached(folder / name, lambda path: shutil.copy(hf_hub_download(REPOSITORY, name), path))
