"""Where Flask-Limiter counts login attempts. Its own stores need a database server, or belong to one process."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from limits.storage import Storage
from pydantic import TypeAdapter, ValidationError

from engine.workspace import disk

Counts = dict[str, tuple[int, float]]
"""For each address and limit: the count, and the time at which it lapses."""
COUNTS = TypeAdapter(Counts)


class WorkspaceStorage(Storage):
    """One file in the workspace, which all web processes share and which outlasts them."""

    STORAGE_SCHEME = ["workspace"]  # noqa: RUF012
    base_exceptions = OSError

    def __init__(self, uri: str, home: str, **options: Any) -> None:
        super().__init__(uri, **options)
        self.home = Path(home)
        self.file = self.home / "locks" / "logins.json"

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        with self._editing() as counts:
            count, lapses = counts.get(key, (0, time.time() + expiry))
            counts[key] = (count + amount, lapses)
        return count + amount

    def get(self, key: str) -> int:
        return self._read().get(key, (0, 0))[0]

    def get_expiry(self, key: str) -> float:
        return self._read().get(key, (0, time.time()))[1]

    def clear(self, key: str) -> None:
        with self._editing() as counts:
            counts.pop(key, None)

    def reset(self) -> None:
        self.file.unlink(missing_ok=True)

    def check(self) -> bool:
        return True

    def _read(self) -> Counts:
        try:
            counts = COUNTS.validate_json(self.file.read_bytes())
        except (FileNotFoundError, ValidationError):  # a damaged file must not lock the group out
            return {}
        return {key: (count, lapses) for key, (count, lapses) in counts.items() if count > 0 and lapses > time.time()}

    @contextmanager
    def _editing(self) -> Iterator[Counts]:
        with disk.lock(self.home, "logins"):
            counts = self._read()
            yield counts
            disk.write_text(self.file, COUNTS.dump_json(counts).decode())
