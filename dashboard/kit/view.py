"""What an address shows. The address is the only view state, so a link reproduces a view and Back undoes a step."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlencode

import flask
import pandas as pd
from cachetools.func import lru_cache  # unlike that of functools, it makes requests that come together read once
from dash import State

from dashboard.figures.series import Window, stamp
from engine.errors import GicastError
from engine.record import Record
from engine.workspace import Run, Storm, Workspace

T = TypeVar("T")

ADDRESS = State("drawn", "data")
SHARED_KEYS = ("storm", "run", "start", "end")


def current_workspace() -> Workspace:
    """The workspace of the app that is answering this request."""
    return flask.current_app.extensions["workspace"]


def link(path: str, **query: object) -> str:
    """The address of a page. It is relative, so it holds under any path prefix."""
    text = urlencode({key: in_address(value) for key, value in query.items() if value not in (None, "")}, safe=":,")
    return f".{path}?{text}" if text else f".{path}"


def in_address(value: object) -> str:
    if isinstance(value, datetime):
        return stamp(pd.Timestamp(value)) + "Z"
    return f"{value:g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class View:
    """The query of an address, and the storm and run that it names."""

    workspace: Workspace
    query: Mapping[str, str]

    @classmethod
    def at(cls, address: Mapping) -> "View":
        """The view in a callback that has `ADDRESS` among its states."""
        return cls(current_workspace(), {str(key): str(value) for key, value in address["query"].items()})

    def only(self, keys: Iterable[str]) -> "View":
        """This view, blind to all but these keys and the storm and run."""
        return replace(self, query={key: self.query[key] for key in ("storm", "run", *keys) if key in self.query})

    def get(self, key: str, default: str = "") -> str:
        return self.query.get(key, default)

    def choice(self, key: str, options: Sequence[T], default: T | None = None) -> T:
        """The option that the address names; else the default, or the first."""
        named = (option for option in options if in_address(option) == self.get(key))
        return next(named, options[0] if default is None else default)

    def choices(self, key: str, options: Sequence[str], default: Sequence[str] = ()) -> list[str]:
        """The options that the address lists with commas; else the default."""
        return [option for option in options if option in self.get(key).split(",")] or list(default)

    def time(self, key: str) -> pd.Timestamp | None:
        if not self.get(key):
            return None
        try:
            return pd.to_datetime(self.get(key).strip(), utc=True, format="ISO8601").as_unit("ns")
        except (ValueError, AttributeError):
            raise GicastError(f"{self.get(key)!r} is not a time. Write it as 2004-11-08 07:50:00, in UTC.") from None

    @property
    def window(self) -> Window:
        start, end = self.time("start"), self.time("end")
        if start and end and end <= start:
            raise GicastError("The window is empty: its end is not after its start.")
        return Window(start, end)

    def link(self, path: str, **changes: object) -> str:
        """The address of a page with this storm, run and window. None drops a key."""
        return link(path, **({key: self.get(key) for key in SHARED_KEYS} | changes))

    @cached_property
    def storm(self) -> Storm:
        return self.workspace.storms.get(self.get("storm"))

    @cached_property
    def run(self) -> Run:
        return self.workspace.runs.get(self.get("run"))

    @property
    def record(self) -> Record:
        """The storm as it is now, corrections applied."""
        return held(self.workspace.storms.record, self.storm.id, version=self.storm.name + self.storm.fingerprint)

    @property
    def run_record(self) -> Record:
        """The record as it was when the run was made."""
        return held(self.workspace.runs.record, self.run.id)


@lru_cache(maxsize=8)
def held(read: Callable[..., Any], *arguments: Hashable, version: str = "") -> Any:
    """`read(*arguments)`. The last few large tables stay in memory, since each zoom needs them again."""
    return read(*arguments)
