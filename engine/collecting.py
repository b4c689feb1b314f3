"""Python's cycle collector in gicast's own processes. A program that imports gicast keeps its own settings."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports leave a million objects and little garbage. Searching them at start and exit is a third of that time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
