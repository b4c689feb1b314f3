"""Forecasts of geomagnetically induced currents.

`read`, `decompose`, `compare`, `forecast`, `follow`, `score` and `figures` take and return pandas objects. They load
when they are first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.errors import GicastError

if TYPE_CHECKING:
    from gicast import figures
    from gicast.api import Comparison, compare, decompose, follow, forecast, read, score

__all__ = ["Comparison", "GicastError", "compare", "decompose", "figures", "follow", "forecast", "read", "score"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gicast' has no attribute {name!r}")
    return import_module("gicast.figures") if name == "figures" else getattr(import_module("gicast.api"), name)


def __dir__() -> list[str]:
    return __all__
