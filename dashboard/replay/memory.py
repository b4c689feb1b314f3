"""Keeps what is being played in memory, since a player asks for it again every few seconds."""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from dashboard.replay.stream import Stream
from engine.evaluation.alerts import Alerts

Kept: TypeAlias = Stream | Alerts | pd.Series | pd.DataFrame
T = TypeVar("T", bound=Kept)

MOST_BYTES = 300_000_000


def _share(value: Kept) -> int:
    """Capped, so that even one that is larger than the store is kept while it plays."""
    if isinstance(value, Alerts):
        return _share(value.states)
    size = value.nbytes if isinstance(value, Stream) else int(np.sum(value.memory_usage()))
    return min(size + 10_000, MOST_BYTES // 6)


_store: LRUCache = LRUCache(MOST_BYTES, getsizeof=_share)
_turn = threading.Condition()


def remembered(make: Callable[..., T]) -> Callable[..., T]:
    """For a function of a view and plain values. A finished run never changes, so its id stands for its content."""

    def key(view: Any, *arguments: Any) -> tuple:
        return (make, view.run.id, *arguments)

    return cached(_store, key, condition=_turn)(make)
