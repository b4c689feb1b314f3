"""Waiting for work in a way that Ctrl-C, or a cancellation, can cut short."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

POLL_S = 0.05


def interruptibly(work: Callable[[], T], check: Callable[[], None] = lambda: None) -> T:
    """The result of `work`, unless Ctrl-C comes first or `check` raises.

    A thread inside compiled code hears of neither, so the work gets a thread of its own. That thread is left behind,
    to end with the process.
    """
    pool = ThreadPoolExecutor(1)
    future = pool.submit(copy_context().run, work)
    pool.shutdown(wait=False)
    while not wait([future], POLL_S).done:
        check()
    return future.result()
