"""A machine's speed drifts, so contestants take turns and only their medians are compared."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from benches import cores

Name = TypeVar("Name")
Sample = TypeVar("Sample")


def interleave(
    contestants: Mapping[Name, Callable[[], Sample]], rounds: int
) -> dict[Name, list[Sample]]:
    """Samples each contestant once a round, on the measured core. The order turns each round."""
    samples: dict[Name, list[Sample]] = {name: [] for name in contestants}
    order = list(contestants)
    with cores.pinned(cores.measured_core()):
        for _ in range(rounds):
            for name in order:
                samples[name].append(contestants[name]())
            order.append(order.pop(0))
    return samples


def mean_microseconds(answer_all: Callable[[], object], queries: int, seconds: float) -> float:
    """One pass to warm up, then whole passes until `seconds` are over, as in `intent-bench`."""
    answer_all()
    start, answered = time.perf_counter(), 0
    while answered == 0 or time.perf_counter() - start < seconds:
        answer_all()
        answered += queries
    return (time.perf_counter() - start) * 1e6 / answered
