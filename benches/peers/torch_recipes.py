"""Two presets as a careful PyTorch script would have them, with sparse embeddings."""

import zlib
from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional


class Recipe(Protocol):
    table: nn.Module
    table_rate: float
    dense: nn.Module

    def look_up(self, ids: Tensor, is_training: bool) -> tuple[Tensor, ...]:
        """From a batch's word ids to the input of the other two. It is not on the clock."""

    def logits(self, *inputs: Tensor) -> Tensor: ...

    def backward(self, truth: Tensor, *inputs: Tensor) -> None: ...


class Bilstm:
    """Paper A's network. Words from `known` on share a row."""

    table_rate = 0.1

    def __init__(self, words: Sequence[str], known: int, labels: int, device: str) -> None:
        self._known = known
        self.table = nn.Embedding(known + 1, 300, sparse=True, device=device)
        nn.init.normal_(self.table.weight, std=0.1)
        self._lstm = nn.LSTM(300, 100, batch_first=True, bidirectional=True)
        self._head = nn.Sequential(nn.Dropout(0.35), nn.Linear(200, labels))
        self.dense = nn.ModuleList([self._lstm, self._head]).to(device)

    def look_up(self, ids: Tensor, is_training: bool) -> tuple[Tensor, ...]:
        return (ids.clamp(max=self._known),)

    def logits(self, *inputs: Tensor) -> Tensor:
        _, (last, _) = self._lstm(self.table(*inputs))
        return self._head(torch.cat([last[0], last[1]], 1))

    def backward(self, truth: Tensor, *inputs: Tensor) -> None:
        _loss(self.logits(*inputs), truth).backward()


class CompactCnn:
    """The default network, with the character n-grams, dropouts and second pass of its recipe."""

    table_rate = 0.2
    WIDTH, BUCKETS, MOST_NGRAMS = 128, 20_000, 24
    WORD_DROPOUT, TOKEN_DROPOUT, ADVERSARIAL = 0.7, 0.1, 0.15

    def __init__(self, words: Sequence[str], known: int, labels: int, device: str) -> None:
        # For each word: its own row, if it has one, and then those of its n-grams.
        self._rows = torch.zeros(len(words), 1 + self.MOST_NGRAMS, dtype=torch.long, device=device)
        self._weights = torch.zeros_like(self._rows, dtype=torch.float)
        for index, word in enumerate(words):
            marked = f"<{word}>".encode()
            ngrams = [marked[at : at + n] for n in (3, 4) for at in range(len(marked) - n + 1)]
            rows = [known + zlib.crc32(it) % self.BUCKETS for it in ngrams[: self.MOST_NGRAMS]]
            self._rows[index, : 1 + len(rows)] = torch.tensor([min(index, known), *rows])
            self._weights[index, 0] = index < known
            self._weights[index, 1 : 1 + len(rows)] = 1 / len(rows)

        self.table = nn.EmbeddingBag(known + self.BUCKETS, self.WIDTH, mode="sum", sparse=True)
        nn.init.zeros_(self.table.to(device).weight)
        nn.init.xavier_uniform_(self.table.weight[:known])
        # An image with its channels last is faster than `Conv1d`, or than a product over windows.
        self._filters = nn.ModuleList(
            nn.Conv2d(self.WIDTH, 128, (1, width), padding=(0, width // 2)) for width in (1, 2, 3)
        )
        for it in self._filters:
            it.weight.data = it.weight.data.contiguous(memory_format=torch.channels_last)
        self._dropout = nn.Dropout(0.3)
        self._head = nn.Sequential(nn.Dropout(0.1), nn.Linear(3 * 128 + self.WIDTH, labels))
        self.dense = nn.ModuleList([self._filters, self._dropout, self._head]).to(device)

    def look_up(self, ids: Tensor, is_training: bool) -> tuple[Tensor, ...]:
        rows, weights = self._rows[ids], self._weights[ids]
        if is_training:
            weights[..., 0] *= torch.rand_like(weights[..., 0]) > self.WORD_DROPOUT
            weights *= torch.rand_like(weights[..., :1]) > self.TOKEN_DROPOUT
        used = weights > 0
        counts = used.sum(2)
        return rows[used], counts.flatten().cumsum(0).view_as(ids) - counts, weights[used]

    def logits(self, *inputs: Tensor) -> Tensor:
        return self._classify(self._embed(*inputs))

    def backward(self, truth: Tensor, *inputs: Tensor) -> None:
        embedded = self._embed(*inputs)
        vectors = embedded.detach().requires_grad_()
        _loss(self._classify(vectors), truth).backward()
        distance = self.ADVERSARIAL * vectors.detach().norm(dim=(1, 2), keepdim=True)
        push = distance * functional.normalize(vectors.grad, dim=(1, 2))
        _loss(self._classify(vectors + push), truth).backward()
        embedded.backward(vectors.grad)

    def _embed(self, rows: Tensor, offsets: Tensor, weights: Tensor) -> Tensor:
        return self.table(rows, offsets.flatten(), weights).view(*offsets.shape, -1)

    def _classify(self, vectors: Tensor) -> Tensor:
        vectors = self._dropout(vectors)
        image, length = vectors.unsqueeze(1).permute(0, 3, 1, 2), vectors.shape[1]
        by_token = (it(image).permute(0, 2, 3, 1).squeeze(1)[:, -length:] for it in self._filters)
        pooled = [values.amax(1).relu() for values in by_token]
        return self._head(torch.cat([*pooled, vectors.mean(1)], 1))


def _loss(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.cross_entropy(logits, truth, label_smoothing=0.1)
