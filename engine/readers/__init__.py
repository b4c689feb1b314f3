"""Files to records. The browser, the command line and Python all read through here.

A file goes through `unpacking`, `text` or `workbook`, and one of `formats`. Most formats cut it into a `table`
(`layout`, `splitting`), and take from that the `times`, the `channels` and the `rows` to keep.
Where a file can be read in two ways, an `AmbiguityError` carries the choices.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from engine.errors import GicastError
from engine.readers.files import File, read_file, record_of, with_column_lists
from engine.readers.options import AmbiguityError, ReadOptions, listed, shown
from engine.readers.reading import Reading
from engine.record import UNITS, Record

__all__ = ["AmbiguityError", "ReadOptions", "read_monitors", "read_record"]

AS_FOUND = ReadOptions()
Notify = Callable[[str], None]


def read_record(
    paths: Sequence[Path | str], options: ReadOptions = AS_FOUND, name: str = "", notify: Notify | None = None
) -> Record:
    """The files as one storm. `notify` is told of each row left out and each assumption made."""
    files = files_at(paths, options)
    return _record([read_file(file) for file in files], options, name or files[0].stem, notify)


def read_monitors(
    paths: Sequence[Path | str], options: ReadOptions = AS_FOUND, name: str = "", notify: Notify | None = None
) -> list[Record]:
    """A storm for each current, whether a column, a sensor, a sheet or a file. All share the other channels."""
    files = files_at(paths, options)
    return monitors_of([(file, each_monitor(file)) for file in files], name or files[0].stem, notify)


def files_at(paths: Sequence[Path | str], options: ReadOptions) -> list[File]:
    if not paths:
        raise GicastError("Name at least one file.")
    files = []
    for path in map(Path, paths):
        beside = path.with_name(File(path.name, path).stem + ".fmt") if ".lst" in path.name else None
        files.append(File(path.name, path, options, beside if beside and beside.is_file() else None))
    return with_column_lists(files)


def each_monitor(file: File) -> dict[str, list[Reading]]:
    """The file read once for each answer to "which monitor?". A file with one monitor has the empty label."""
    try:
        return {"": read_file(file)}
    except AmbiguityError as ambiguity:
        choices = [choice for choice in ambiguity.choices if choice.option == ambiguity.choices[0].option]
        if not ambiguity.monitors or getattr(file.options, choices[0].option):
            raise
    answered = {str(c.value): replace(file, options=file.options.having(c.option, c.value)) for c in choices}
    return {
        f"{answer} {label}".strip(): readings
        for answer, one in answered.items()
        for label, readings in each_monitor(one).items()
    }


def monitors_of(
    read: Sequence[tuple[File, dict[str, list[Reading]]]], name: str, notify: Notify | None = None
) -> list[Record]:
    currents = [(file, each) for file, each in read if any("gic" in r.channels for one in each.values() for r in one)]
    shared = [
        readings for file, each in read if all(file is not other for other, _ in currents) for readings in each.values()
    ]
    monitors = [
        (" ".join(filter(None, (name, file.stem if currents[1:] else "", label))), readings)
        for file, each in currents
        for label, readings in each.items()
    ]
    return [_record([readings, *shared], AS_FOUND, label, notify) for label, readings in monitors or [(name, [])]]


def _record(read: Sequence[list[Reading]], options: ReadOptions, name: str, notify: Notify | None) -> Record:
    readings = [reading for file in read for reading in file]
    record = record_of(readings, name)
    for channel in ("time", *UNITS):
        _refuse_unused(options.column(channel), channel, readings)
    if options.sensor and not any(reading.sensors for reading in readings):
        raise GicastError(f"The sensor {shown(options.sensor)} was asked for, but {readings[0].file} holds only one.")
    for note in dict.fromkeys([f"{r.file}: {note}" for r in readings for note in r.notes] + overlap_notes(record)):
        if notify:
            notify(note)
    return record


def _refuse_unused(wanted: str | None, channel: str, readings: list[Reading]) -> None:
    """A mistyped column must not be passed over in favour of one that gicast would have picked."""
    if wanted and not any(channel in reading.obeyed for reading in readings):
        columns = [label for reading in readings for label in reading.columns]
        raise GicastError(
            f"There is no column {shown(wanted)}." + (f" The columns are {listed(columns, 20)}." if columns else "")
        )


def overlap_notes(record: Record) -> list[str]:
    spans = [(channel.readings.index[0], channel.readings.index[-1]) for channel in record.channels.values()]
    apart = max(start for start, _ in spans) > min(end for _, end in spans)
    return ["The channels do not all overlap in time. Check the dates and zones of the files."] * apart
