"""`bilstm` as a careful PyTorch script: sparse embeddings, and unpadded batches on the device."""

import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

WORD_DIMENSION, UNITS, DROPOUT = 300, 100, 0.35
NETWORK_RATE, TABLE_RATE = 0.002, 0.1
UNKNOWN = 0


class Epoch(NamedTuple):
    seconds: float
    accuracy: float  # a percentage


def one_epoch(training: Path, validation: Path, batch_size: int, device: str) -> Epoch:
    """Only the descent is on the clock: reading, tokenising and uploading are not."""
    torch.manual_seed(0)
    texts, labels = _read(training)
    counts = Counter(word for text in texts for word in text.split())
    words = {word: row for row, word in enumerate((w for w, n in counts.items() if n > 1), 1)}
    label_ids = {label: index for index, label in enumerate(sorted(set(labels)))}
    batches = _batches(texts, labels, words, label_ids, batch_size, device)

    table = nn.Embedding(len(words) + 1, WORD_DIMENSION, sparse=True, device=device)
    nn.init.normal_(table.weight, std=0.1)
    lstm = nn.LSTM(WORD_DIMENSION, UNITS, batch_first=True, bidirectional=True, device=device)
    head = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(2 * UNITS, len(label_ids), device=device))
    optimisers = [
        torch.optim.Adagrad(table.parameters(), TABLE_RATE),
        torch.optim.AdamW([*lstm.parameters(), *head.parameters()], NETWORK_RATE, fused=True),
    ]
    schedules = [torch.optim.lr_scheduler.LinearLR(it, 1.0, 0.0, len(batches)) for it in optimisers]

    def logits(ids: Tensor) -> Tensor:
        _, (last, _) = lstm(table(ids))
        return head(torch.cat([last[0], last[1]], 1))

    logits(batches[0][0]).sum().item()  # loads the kernels
    started = time.perf_counter()
    for ids, truth in batches:
        loss = nn.functional.cross_entropy(logits(ids), truth)
        loss.backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    loss.item()  # waits for the device
    seconds = time.perf_counter() - started

    head.eval()
    texts, labels = _read(validation)
    with torch.inference_mode():
        held_out = _batches(texts, labels, words, label_ids, batch_size, device)
        right = sum(int((logits(ids).argmax(1) == truth).sum()) for ids, truth in held_out)
    return Epoch(seconds, 100 * right / len(texts))


def _read(path: Path) -> tuple[list[str], list[str]]:
    cells = path.read_text().replace("\t", "\n").splitlines()
    return cells[2::2], cells[3::2]


def _batches(
    texts: list[str],
    labels: list[str],
    words: dict[str, int],
    label_ids: dict[str, int],
    batch_size: int,
    device: str,
) -> list[tuple[Tensor, Tensor]]:
    """Each has queries of one length. The rows are already in a random order."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for text, label in zip(texts, labels, strict=True):
        ids = [words.get(word, UNKNOWN) for word in text.split()]
        by_length[len(ids)] += [*ids, label_ids[label]]
    batches = [
        (rows[:, :-1].contiguous(), rows[:, -1].contiguous())
        for length, cells in by_length.items()
        for rows in torch.tensor(cells, device=device).view(-1, length + 1).split(batch_size)
    ]
    random.Random(0).shuffle(batches)
    return batches
