"""Where the independent steps of a run are done: in threads here, or on the cluster that a batch has joined."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

import joblib
import numpy as np

from engine.progress import Progress, part

T = TypeVar("T")

Step = Callable[[Progress], T]
"""Work that needs no disk and no other step. cloudpickle must be able to carry it, and its result."""
Runner = Callable[[Sequence[Step[Any]], Progress], list[Any]]

CLUSTER: ContextVar[Runner | None] = ContextVar("cluster", default=None)


@contextmanager
def using(cluster: Runner | None) -> Iterator[None]:
    """Sends this thread's steps to the cluster. With None they stay here."""
    token = CLUSTER.set(cluster)
    try:
        yield
    finally:
        CLUSTER.reset(token)


def in_turn(steps: Sequence[Step[T]], progress: Progress) -> list[T]:
    return [step(part(progress, done / len(steps), (done + 1) / len(steps))) for done, step in enumerate(steps)]


def spread(
    steps: Sequence[Step[T]], progress: Progress, efforts: Sequence[float] = (), most_at_once: int | None = None
) -> list[T]:
    """The steps' results, in order. `efforts` are their relative running times.

    Here, each core takes a step, the longest first. TensorFlow and the kernels release the interpreter as they work.
    """
    if cluster := CLUSTER.get():
        return cluster(steps, progress)
    efforts = efforts or [1] * len(steps)
    shares, stages = np.zeros(len(steps)), dict[int, str]()
    reporting, abandoned = threading.Lock(), threading.Event()

    def report(index: int, stage: str, share: float) -> None:
        if abandoned.is_set():
            raise InterruptedError
        with reporting:
            shares[index], stages[index] = share, stage
            # The oldest step that still runs speaks for all, so that the text does not flicker.
            progress(next(iter(stages.values())), float(np.average(shares, weights=efforts)))

    def run(index: int) -> T:
        result = steps[index](partial(report, index))
        with reporting:
            shares[index] = 1
            stages.pop(index, None)
        return result

    with ThreadPoolExecutor(min(joblib.cpu_count(), most_at_once or len(steps) or 1)) as pool:
        try:
            longest_first = sorted(range(len(steps)), key=lambda index: -efforts[index])
            futures = {index: pool.submit(run, index) for index in longest_first}
            for future in as_completed(futures.values()):
                future.result()  # the first failure ends them all
            return [futures[index].result() for index in range(len(steps))]
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)
