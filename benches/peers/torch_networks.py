"""Two of our networks as a PyTorch user would write them, with the weights of a model file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils import rnn
from transformers import BertConfig, BertModel

from benches.model_file import ModelFile

# From `[queries, longest]` ids, and their lengths on the host unless all are equal, to logits.
Forward = Callable[[Tensor, Tensor | None], Tensor]


@dataclass(frozen=True)
class Peer:
    tokenize: Callable[[str], list[int]]
    forward: Forward
    labels: list[str]
    temperature: float
    device: str

    def pad(self, queries: Sequence[list[int]]) -> tuple[Tensor, Tensor | None]:
        lengths = [len(query) for query in queries]
        longest = max(lengths)
        ids = torch.tensor([query + [0] * (longest - len(query)) for query in queries])
        return ids, None if min(lengths) == longest else torch.tensor(lengths)

    def answer(self, ids: Tensor, lengths: Tensor | None = None) -> Tensor:
        """From ids on the host to probabilities on the host."""
        return self._probabilities(ids.to(self.device, non_blocking=True), lengths).cpu()

    def captured(self, ids: Tensor) -> Callable[[], Tensor]:
        """As `answer`, by replaying a CUDA graph."""
        pinned, fixed = ids.pin_memory(), ids.to(self.device)
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                self._probabilities(fixed, None)
        with torch.cuda.graph(graph, stream=stream):
            probabilities = self._probabilities(fixed, None)

        def replay() -> Tensor:
            fixed.copy_(pinned, non_blocking=True)
            graph.replay()
            return probabilities.cpu()

        return replay

    def _probabilities(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        with torch.inference_mode():
            return (self.forward(ids, lengths).float() / self.temperature).softmax(1)


def load(path: Path, device: str) -> Peer:
    """A `cnn-lstm-attention`, for known words only, or a transformer. Half precision on a GPU."""
    # As ours does. cuDNN's attention would build a plan for every new shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    model = ModelFile.read(path)
    place = {"device": device, "dtype": torch.float32 if device == "cpu" else torch.float16}
    build = _transformer if "transformer" in model.network else _cnn_lstm_attention
    labels, calibration = model.manifest["labels"], model.manifest["calibration"]
    return Peer(*build(model, place), labels["names"], calibration["temperature"], device)


def _is_real(ids: Tensor, lengths: Tensor) -> Tensor:
    return (torch.arange(ids.shape[1]) < lengths[:, None]).to(ids.device, non_blocking=True)


def _linear(model: ModelFile, part: str, place: dict[str, Any]) -> list[Tensor]:
    return [torch.tensor(array, **place) for array in model.linear(part)]


def _transformer(
    model: ModelFile, place: dict[str, Any]
) -> tuple[Callable[[str], list[int]], Forward]:
    sizes, prefix = model.network["transformer"], "transformer."
    config = BertConfig(
        vocab_size=sizes["vocabulary"],
        max_position_embeddings=sizes["positions"],
        type_vocab_size=sizes["segments"],
        num_hidden_layers=sizes["layers"],
        num_attention_heads=sizes["heads"],
        hidden_size=sizes["width"],
        intermediate_size=sizes["feed_forward_width"],
        layer_norm_eps=sizes["norm_epsilon"],
    )
    weights = {
        name.removeprefix(prefix): torch.tensor(array)
        for name, array in model.tensors.items()
        if name.startswith(prefix)
    }
    weights["embeddings.word_embeddings.weight"] = torch.tensor(model.table("pieces"))
    encoder = BertModel(config, add_pooling_layer=False)
    encoder.load_state_dict(weights)
    encoder.to(**place).eval()
    head = _linear(model, "head.0", {**place, "dtype": torch.float32})
    tokenizer = Tokenizer.from_str(model.tensors["tokenizer"].tobytes().decode())

    def forward(ids: Tensor, lengths: Tensor | None) -> Tensor:
        is_real = None if lengths is None else _is_real(ids, lengths)
        tokens = encoder(ids, attention_mask=is_real).last_hidden_state
        if is_real is not None:
            tokens = tokens * is_real[..., None]
        return functional.linear(functional.normalize(tokens.float().sum(1)), *head)

    return lambda query: tokenizer.encode(query).ids, forward


def _cnn_lstm_attention(
    model: ModelFile, place: dict[str, Any]
) -> tuple[Callable[[str], list[int]], Forward]:
    convolution, recurrent = model.network["layers"]
    rows = {word: row for row, word in enumerate(model.words())}
    words = torch.tensor(model.table("words"), **place)
    filters = []
    for group, width in enumerate(convolution["widths"]):
        weight, bias = _linear(model, f"layers.0.filters.{group}", place)
        filters.append((weight.view(len(bias), width, -1).transpose(1, 2).contiguous(), bias))
    inputs = len(filters) * convolution["filters"]
    lstm = torch.nn.LSTM(inputs, recurrent["units"], batch_first=True, bidirectional=True)
    lstm.load_state_dict(
        {
            f"{kind}_{gates}_l0{suffix}": torch.tensor(model.tensors[f"layers.1.{way}.{of}.{kind}"])
            for way, suffix in [("forward", ""), ("backward", "_reverse")]
            for of, gates in [("input", "ih"), ("state", "hh")]
            for kind in ["weight", "bias"]
        }
    )
    lstm.to(**place).eval()
    parts = ["readouts.1.key", "readouts.1.score", "head.0", "head.1"]
    key, score, hidden, output = (_linear(model, part, place) for part in parts)

    def forward(ids: Tensor, lengths: Tensor | None) -> Tensor:
        is_real = None if lengths is None else _is_real(ids, lengths)[..., None]
        tokens = functional.embedding(ids, words)
        channels = (tokens if is_real is None else tokens * is_real).transpose(1, 2)
        convolved = [functional.conv1d(channels, *group, padding="same") for group in filters]
        features = torch.cat(convolved, 1).relu().transpose(1, 2)
        if is_real is None:
            states, _ = lstm(features)
        else:
            features = features * is_real
            packed = rnn.pack_padded_sequence(features, lengths, True, enforce_sorted=False)
            states, _ = rnn.pad_packed_sequence(lstm(packed)[0], batch_first=True)
        scores = functional.linear(functional.linear(states, *key).tanh(), *score)
        if is_real is not None:
            scores = scores.masked_fill(~is_real, -torch.inf)
        pooled = torch.cat([features.amax(1), (scores.softmax(1) * states).sum(1)], 1)
        return functional.linear(functional.linear(pooled, *hidden).sigmoid(), *output)

    return lambda query: [rows[word] for word in query.split()], forward
