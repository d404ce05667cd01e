"""A machine's speed drifts, so contestants take turns and only their medians are compared."""

import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import TypeVar

from benches import cores

Name = TypeVar("Name")
Sample = TypeVar("Sample")
Figures = TypeVar("Figures", bound=tuple[float, ...])


def interleave(
    contestants: Mapping[Name, Callable[[], Sample]],
    rounds: int,
    allowed_cores: Sequence[int] = (cores.measured_core(),),
) -> dict[Name, list[Sample]]:
    """Samples each contestant once a round. The order turns each round."""
    samples: dict[Name, list[Sample]] = {name: [] for name in contestants}
    order = list(contestants)
    with cores.pinned(*allowed_cores):
        for _ in range(rounds):
            for name in order:
                samples[name].append(contestants[name]())
            order.append(order.pop(0))
    return samples


def median_of(rounds: Sequence[Figures]) -> Figures:
    """Each field's median, for rounds that are named tuples."""
    return type(rounds[0])(*map(median, zip(*rounds, strict=True)))


def medians(contestants: Mapping[Name, Callable[[], float]], rounds: int) -> dict[Name, float]:
    return {name: median(samples) for name, samples in interleave(contestants, rounds).items()}


def mean_microseconds(answer_all: Callable[[], object], queries: int, seconds: float) -> float:
    """One pass to warm up, then whole passes until `seconds` are over, as in `intent-bench`."""
    answer_all()
    start, answered = time.perf_counter(), 0
    while answered == 0 or time.perf_counter() - start < seconds:
        answer_all()
        answered += queries
    return (time.perf_counter() - start) * 1e6 / answered
