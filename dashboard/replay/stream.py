"""A table in the order in which its rows became known, served in small binary chunks."""

import json
from collections.abc import Mapping
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from engine.record import LONGEST_BRIDGED_GAP_S, SECOND

FEWEST_ROWS = 128
MOST_BYTES = 200_000
MILLISECOND = 10**6


class Stream:
    """The player shows a row only once its clock has reached `known`. That one rule hides the future."""

    def __init__(self, known: np.ndarray, columns: Mapping[str, ArrayLike]) -> None:
        """`known` never falls, and is in nanoseconds."""
        self.known_ms = milliseconds(known)
        self.names = list(columns)
        self.values = [np.asarray(column, "<f4") for column in columns.values()]
        self.nbytes = sum(column.nbytes for column in (self.known_ms, *self.values))

    @classmethod
    def of_lines(cls, known: np.ndarray, columns: Mapping[str, ArrayLike]) -> "Stream":
        """With a column `gap`, which is 1 where a line must not be drawn from the row before."""
        return cls(known, {"gap": _after_gaps(known), **columns})

    def chunk(self, from_ms: float, to_ms: float) -> bytes:
        """The rows from the one that stood at `from_ms` towards `to_ms`, as far as `MOST_BYTES` allows.

        A line of JSON, padded to a multiple of 8 bytes, says which clocks they serve: from `from` until just before
        `to`, where null is no bound. The times follow as float64 milliseconds, and then each column as float32.
        """
        first, stop = np.searchsorted(self.known_ms, [from_ms, to_ms], side="right").tolist()
        first = max(first - 1, 0)
        rows = slice(first, min(max(stop, first + FEWEST_ROWS), first + MOST_BYTES // (8 + 4 * len(self.names))))
        header = {
            "from": self.known_ms[first] if first else None,
            "to": self.known_ms[rows.stop] if rows.stop < len(self.known_ms) else None,
            "rows": len(self.known_ms[rows]),
            "columns": self.names,
        }
        line = json.dumps(header).encode()
        line += b" " * (7 - len(line) % 8) + b"\n"
        return line + b"".join(column[rows].tobytes() for column in (self.known_ms, *self.values))


def _after_gaps(times: np.ndarray) -> np.ndarray:
    """Whether each row follows a gap. Unlike in the figures of a whole record, only earlier steps may decide it.

    A gap is far longer than all of the three steps before it; or than any, if the models would not bridge it.
    """
    bridged, steps = round(LONGEST_BRIDGED_GAP_S * SECOND), np.diff(times, prepend=times[:1])
    padded = np.append(np.full(4, bridged), steps[1:])
    before = [padded[start : start + len(steps)] for start in range(3)]
    return steps > 1.75 * np.where(steps > bridged, reduce(np.minimum, before), reduce(np.maximum, before))


def milliseconds(ns: ArrayLike) -> np.ndarray:
    """Rounded up, so that nothing is known early and every time has an exact address."""
    return (-(-np.asarray(ns, np.int64) // MILLISECOND)).astype("<f8")
