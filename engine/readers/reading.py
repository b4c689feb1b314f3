"""What was read from one file, and how: the record's channels, and all that a preview shows or lets one correct."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.errors import GicastError
from engine.readers import rows
from engine.readers.table import Table
from engine.readers.text import release_memory
from engine.readers.times import Times
from engine.readers.times.stamps import NO_TIME
from engine.readers.times.zones import is_newest_first
from engine.readers.vocabulary import provenance_in
from engine.record import LABELS, Channel, Provenance, only, utc_times


@dataclass(frozen=True)
class Reading:
    """`zone` is empty where the times carry their own, and `columns` where the format fixes them."""

    file: str
    format: str
    channels: Mapping[str, Channel]
    encoding: str = ""
    delimiter: str = ""
    time_form: str = ""
    zone: str = ""
    date_order: str | None = None
    unit: str = ""
    columns: list[str] = field(default_factory=list)
    chosen: Mapping[str, str] = field(default_factory=dict)
    obeyed: list[str] = field(default_factory=list)
    """The channels whose column is the one that the options name."""
    sensors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    zone_assumed: bool = False
    excerpt: str = ""


def timed_rows(table: Table, times: Times, columns: list[int]) -> tuple[np.ndarray, list[str]]:
    """Leave out what is no reading of the wanted device. Returns the rows that remain, and all the devices."""
    rows.drop_untimed(table, times, columns)
    devices = rows.choose_device(table, times, columns)
    rows.drop_strays(table, times.utc)
    return table.kept & (times.utc != NO_TIME), devices


def assemble(
    table: Table, times: Times, values: Mapping[str, np.ndarray], columns: Mapping[str, int], source: str = ""
) -> tuple[dict[str, Channel], list[str]]:
    """The channels, and the sensors that the file interleaves."""
    release_memory()
    utc = only(times.utc, table.kept)
    step = -1 if is_newest_first(utc) else 1
    values = {name: only(column, table.kept)[::step] for name, column in values.items()}
    present = {name: ~np.isnan(column) for name, column in values.items()}
    held = [name for name in values if present[name].any()]
    if not held:
        raise GicastError(f"{table.file} holds no readings: every value is missing.")
    if empty := [LABELS[name] for name in values if name not in held]:
        table.notes.append(f"{', '.join(empty)} holds no value, and was left out.")
    utc, keep, sensors = rows.separate_repeats(table, times, utc[::step], values["gic" if "gic" in held else held[0]])
    any_present = np.any(list(present.values()), axis=0)
    channels = {}
    for name in held:
        # A slower channel has an empty cell in each row of a faster one. Those are not its rows.
        own = keep & (present[name] | ~any_present) if present[name].mean() <= 0.5 else keep
        at, own = rows.on_grid(table, utc, own) if name == "gic" else (utc, own)
        if present[name][own].any():
            provenance = _provenance(table, name, columns.get(name))
            when = utc_times(only(at, own))
            channels[name] = Channel.from_rows(when, only(values[name], own), provenance, source or table.file)
    if not channels:
        raise GicastError(f"{table.file} holds no readings of that sensor.")
    return channels, sensors


def _provenance(table: Table, channel: str, column: int | None) -> Provenance:
    """Measured, unless the column's name, a provenance column or a line above the table says otherwise."""
    if table.options.provenance or column is None:
        return table.options.provenance or "measured"
    own = LABELS[channel].replace("-", "").lower()
    stating = [c for c in table.columns if table.names[c].letters in (f"{own}provenance", f"provenance{own}")]
    stating = stating or [c for c in table.columns if table.names[c].letters == "provenance"]
    said = [cell for other in stating for cell in set(table.sample[other])]
    if "measured" not in table.title(column).lower() and not stating:
        said = table.preamble
    # An export says "GIC modelled; X, Y, Z measured". A clause that names no channel speaks for all.
    clauses = [(clause, _channels_in(clause)) for line in said for clause in line.split(";")]
    about_it = [clause for clause, named in clauses if channel in named or not named]
    return provenance_in(" ".join([table.title(column), *about_it])) or "measured"


def _channels_in(clause: str) -> set[str]:
    named = {name for name, label in LABELS.items() if re.search(rf"\b{label}\b", clause)}
    return named | ({"gic"} if "current" in clause.lower() else set())
