"""A watched monitor's folder in the workspace: `gicast watch` writes it, and any number of pages read it."""

import hashlib
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from engine.errors import GicastError
from engine.evaluation.alerts import DEFAULT_LEVEL_A
from engine.pretrained.schedule import HORIZONS_S, Forecasts
from engine.record import Provenance, utc_times
from engine.workspace import Workspace
from engine.workspace.disk import write_text
from engine.writing import replacing

READING = np.dtype([("time", "<i8"), ("gic", "<f8")])
FORECAST = np.dtype([("issued", "<i8"), ("cadence_s", "<f8"), ("bands", "<f8", (3, len(HORIZONS_S) + 1))])


class Bookmark(BaseModel):
    """What the followed file was like when last read: enough to find it again, and read on, after a rotation."""

    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    opening: bytes = b""
    modified_ns: int = 0
    header: list[bytes] = []
    layout: bytes = b""


class Status(BaseModel):
    version: Literal[1] = 1
    name: str
    source: str
    provenance: Provenance = "measured"
    stale_after_s: float
    running: bool = True
    arrived: float = 0
    """When the latest reading reached the file, in seconds since 1970 by this computer's clock."""
    problem: str = ""
    bookmark: Bookmark = Bookmark()


@dataclass(frozen=True)
class Journal:
    """Rows of one size, in the order of time. A row that a kill left half written is not read."""

    path: Path
    row: np.dtype

    def read(self, last: int | None = None) -> np.ndarray:
        if not self.path.exists():
            return np.zeros(0, self.row)
        with self.path.open("rb") as file:
            held = os.fstat(file.fileno()).st_size // self.row.itemsize
            count = held if last is None else min(held, last)
            return np.fromfile(file, self.row, count, offset=(held - count) * self.row.itemsize)

    def write(self, rows: np.ndarray, append: bool) -> None:
        with self.path.open("ab") if append else replacing(self.path) as file:
            file.write(rows.tobytes())
            file.flush()
            os.fsync(file.fileno())


class Monitor:
    def __init__(self, folder: Path) -> None:
        self.folder, self.id = folder, folder.name
        self.reading_rows = Journal(folder / "readings.bin", READING)
        self.forecast_rows = Journal(folder / "forecasts.bin", FORECAST)
        self.level_file = folder / "level.txt"

    @classmethod
    def named(cls, workspace: Workspace, name: str) -> "Monitor":
        return cls(workspace.path / "live" / hashlib.sha256(name.encode()).hexdigest()[:12])

    @property
    def status(self) -> Status | None:
        """None if it was never watched, or was by another version of gicast."""
        try:
            return Status.model_validate_json((self.folder / "status.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def set_status(self, status: Status) -> None:
        write_text(self.folder / "status.json", status.model_dump_json())

    @property
    def level_a(self) -> float:
        return float(self.level_file.read_text()) if self.level_file.exists() else DEFAULT_LEVEL_A

    def set_level(self, level_a: float) -> None:
        if not 0 < level_a < math.inf:
            raise GicastError("An alert level is a number of amperes above zero.")
        write_text(self.level_file, repr(level_a))

    @property
    def revision(self) -> tuple[tuple[int, int], ...]:
        """Changes whenever the readings, the forecasts or the level do."""
        files = (self.reading_rows.path, self.forecast_rows.path, self.level_file)
        return tuple((seen.st_mtime_ns, seen.st_size) for seen in (file.stat() for file in files if file.exists()))

    def readings(self, last: int | None = None) -> pd.Series:
        rows = self.reading_rows.read(last)
        return pd.Series(rows["gic"], utc_times(rows["time"]))

    def forecasts(self, last: int | None = None) -> Forecasts:
        rows = self.forecast_rows.read(last)
        return Forecasts(*(rows[name] for name in Forecasts._fields))


def monitors(workspace: Workspace) -> list[tuple[Monitor, Status]]:
    """Every monitor that is being watched or has had readings, by name."""
    found = [(monitor, monitor.status) for monitor in map(Monitor, (workspace.path / "live").glob("*/"))]
    shown = [(monitor, status) for monitor, status in found if status and (status.running or status.arrived)]
    return sorted(shown, key=lambda pair: pair[1].name)
