"""What users call a source: a file, or the name of a stored storm."""

from os import PathLike
from pathlib import Path

from engine.errors import GicastError
from engine.readers import AS_FOUND, Notify, ReadOptions, read_record
from engine.record import Record


def open_source(source: str | PathLike[str], options: ReadOptions = AS_FOUND, notify: Notify | None = None) -> Record:
    """A file, or else the stored storm of that name, with its corrections."""
    if Path(source).exists() and not Path(source).is_dir():
        return read_record([Path(source)], options, notify=notify)
    from engine.workspace import MissingError, Workspace  # slow to import, and a file does not need it

    workspace = Workspace.open()
    try:
        storm = workspace.storms.find(str(source))
    except MissingError:
        raise GicastError(f"There is no file {source}, and no stored storm of that name (see `gicast list`).") from None
    if options != AS_FOUND:
        raise GicastError(
            f"{source} is a stored storm, so options for reading files do not apply. Use `gicast correct`."
        )
    return workspace.storms.record(storm.id)
