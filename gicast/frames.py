"""Records and times as users hand them to the Python API."""

from datetime import datetime
from os import PathLike

import pandas as pd

from engine.errors import GicastError
from engine.record import UNITS, Channel, Record

Source = pd.DataFrame | pd.Series | str | PathLike[str]
"""A frame as `read` gives it, a series of amperes on a time index, a file, or the name of a stored storm."""
Time = str | datetime | None


def utc(time: Time) -> pd.Timestamp | None:
    """Text must be ISO 8601: pandas would guess whether 03/04/2024 is in March or in April."""
    try:
        return None if time is None else pd.to_datetime(time, utc=True, format="ISO8601")
    except ValueError:
        raise GicastError(f"Cannot read {time!r} as a time. Write it like 2004-11-08 07:50.") from None


def frame_of(record: Record) -> pd.DataFrame:
    frame = record.to_frame()
    frame.attrs = {"name": record.name, "provenance": {name: c.provenance for name, c in record.channels.items()}}
    return frame


def record_of(source: pd.DataFrame | pd.Series) -> Record:
    if not isinstance(source, pd.DataFrame | pd.Series):
        raise GicastError("A source is a pandas frame or series with times, a file, or the name of a stored storm.")
    frame = source.to_frame("gic") if isinstance(source, pd.Series) else source.rename(columns=lambda c: str(c).lower())
    frame = frame.set_index("time") if "time" in frame else frame
    if not isinstance(frame.index, pd.DatetimeIndex) or frame.index.hasnans:
        raise GicastError("Every row needs a time: give a DatetimeIndex, or a column of datetimes called `time`.")
    if frame.columns[frame.columns.duplicated()].isin(list(UNITS)).any():
        raise GicastError("Two columns have the same name. Keep one of them.")
    provenance, channels = source.attrs.get("provenance", {}), {}
    for name in frame.columns.intersection(list(UNITS)):
        if not pd.api.types.is_numeric_dtype(frame[name]):
            raise GicastError(f"The column {name} does not hold numbers.")
        if len(values := frame[name].dropna()):
            channels[name] = Channel.from_rows(values.index, values, provenance.get(name, "measured"))
    if not channels:
        raise GicastError(f"There are no readings in a column called {', '.join(UNITS)}.")
    return Record(channels, source.attrs.get("name", ""))
