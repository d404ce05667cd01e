"""A careful PyTorch training loop: sparse updates, and unpadded batches already on the device.

`python -m benches.peers.torch_training NETWORK TRAIN TEST EPOCHS` prints a `Fit` as JSON.
"""

import json
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from benches.peers.torch_recipes import Bilstm, CompactCnn, Recipe

RECIPES: dict[str, Callable[..., Recipe]] = {"bilstm": Bilstm, "cnn-compact": CompactCnn}
NETWORK_RATE = 0.002


class Fit(NamedTuple):
    seconds: float
    accuracy: float


def fit(network: str, train: Path, test: Path, epochs: int, batch_size: int, device: str) -> Fit:
    """Only the descent is on the clock: reading, tokenising and making batches are not."""
    torch.sparse.check_sparse_tensor_invariants.disable()
    torch.manual_seed(0)
    random.seed(0)
    (texts, labels), (test_texts, test_labels) = _read(train), _read(test)
    counts = Counter(word for text in texts for word in text.split())
    known = [word for word, count in counts.items() if count > 1]
    words = list(dict.fromkeys([*known, *counts, *" ".join(test_texts).split()]))
    word_ids = {word: index for index, word in enumerate(words)}
    label_ids = {label: index for index, label in enumerate(sorted(set(labels)))}
    recipe = RECIPES[network](words, len(known), len(label_ids), device)

    def by_length(texts: list[str], labels: list[str]) -> list[Tensor]:
        """A matrix for each length of query. A row is its words' ids, and then its label's."""
        cells = defaultdict[int, list[int]](list)
        for text, label in zip(texts, labels, strict=True):
            ids = [word_ids[word] for word in text.split()]
            cells[len(ids)] += [*ids, label_ids[label]]
        return [torch.tensor(it, device=device).view(-1, n + 1) for n, it in cells.items()]

    def batches(groups: list[Tensor], is_training: bool) -> list[tuple[Tensor, ...]]:
        made = [
            (rows[:, -1].contiguous(), *recipe.look_up(rows[:, :-1], is_training))
            for group in groups
            for rows in group[torch.randperm(len(group))].split(batch_size)
        ]
        return random.sample(made, len(made))

    groups = by_length(texts, labels)
    seconds = _descend(recipe, [it for _ in range(epochs) for it in batches(groups, True)])
    recipe.dense.eval()
    with torch.inference_mode():
        held_out = batches(by_length(test_texts, test_labels), False)
        right = sum(int((recipe.logits(*it).argmax(1) == truth).sum()) for truth, *it in held_out)
    return Fit(seconds, right / len(test_texts))


def _descend(recipe: Recipe, steps: list[tuple[Tensor, ...]]) -> float:
    optimisers = [
        torch.optim.Adagrad(recipe.table.parameters(), recipe.table_rate),
        torch.optim.AdamW(recipe.dense.parameters(), NETWORK_RATE, fused=True),
    ]
    schedules = [torch.optim.lr_scheduler.LinearLR(it, 1.0, 0.0, len(steps)) for it in optimisers]
    recipe.logits(*steps[0][1:]).sum().item()  # loads the kernels
    started = time.perf_counter()
    for step in steps:
        recipe.backward(*step)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    recipe.table.weight[0, 0].item()  # waits for the device
    return time.perf_counter() - started


def _read(path: Path) -> tuple[list[str], list[str]]:
    cells = path.read_text().replace("\t", "\n").splitlines()
    return cells[2::2], cells[3::2]


if __name__ == "__main__":
    network, train, test, epochs = sys.argv[1:]
    print(json.dumps(fit(network, Path(train), Path(test), int(epochs), 64, "cpu")))
