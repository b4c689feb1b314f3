"""The options that say how to read a file, shared by every command that takes one."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.opening import open_source
from engine.readers import ReadOptions
from engine.record import LABELS, Record
from gicast.commands.console import note

Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="The files of one storm, in any supported format.")]

HELP = {
    "zone": "The zone of times that state none, like Asia/Shanghai or UTC+8. UTC if not given.",
    "date_order": "How to read a date like 03/04/2024 or 13-May-24.",
    "time_origin": "The date, or the starting time, of rows that have only a clock or elapsed seconds.",
    "fold": "Which hour is meant where the clocks went back and the rows do not show it.",
    "repeats": "Where most times repeat: keep the last row, or spread the rows evenly.",
    "cadence": "Put the current on a grid of this many seconds, each at the first step that is not before it.",
    "encoding": "The text encoding, like utf-8, gbk, big5 or cp1252.",
    "decimal": "The decimal mark.",
    "unit": "The unit of the current: A, mA or kA.",
    "declination_unit": "The unit of a magnetometer's D.",
    "time_column": "The column of times, by name or number. Join several with +.",
    **{f"{name}_column": f"The column of {label}, by name or number." for name, label in LABELS.items()},
    "sensor": "Which device or interleaved sensor to read.",
    "sheet": "Which sheet of a workbook, or member of a zip, to read.",
    "provenance": "What the readings are, where the file does not say.",
    "skip_bad_rows": "Leave out rows that cannot be read, and count them.",
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `options: ReadOptions` with one command-line option for each of its fields."""
    own = [each for each in inspect.signature(command, eval_str=True).parameters.values() if each.name != "options"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[field.annotation, typer.Option(f"--{name.replace('_', '-')}", help=HELP[name])],
        )
        for name, field in ReadOptions.model_fields.items()
    ]

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        options = ReadOptions(**{name: arguments.pop(name) for name in ReadOptions.model_fields})
        command(**arguments, options=options)

    with_options.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return with_options


def load_source(source: str, options: ReadOptions) -> Record:
    return open_source(source, options, note)
