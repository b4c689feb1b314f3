"""What a user can say about a file, and the error that asks for it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from engine.errors import GicastError
from engine.record import Provenance

DateOrder = Literal["day-first", "month-first", "year-first", "year-day-month", "day-of-year"]


class ReadOptions(BaseModel):
    """Whatever is left out is found from the file.

    A column is given by its name, or by its number counted from 1. An empty name leaves that channel out.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    zone: str | None = None
    date_order: DateOrder | None = None
    time_origin: str | None = None
    fold: Literal["first", "second", "skip"] | None = None
    repeats: Literal["last", "spread"] | None = None
    cadence: float | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    unit: str | None = None
    declination_unit: Literal["minutes", "degrees", "nT"] | None = None
    time_column: str | None = None
    gic_column: str | None = None
    x_column: str | None = None
    y_column: str | None = None
    z_column: str | None = None
    sym_h_column: str | None = None
    sensor: str | None = None
    sheet: str | None = None
    provenance: Provenance | None = None
    skip_bad_rows: bool = False

    def column(self, channel: str) -> str | None:
        return getattr(self, f"{channel}_column")

    def having(self, option: str, value: Any) -> "ReadOptions":
        return ReadOptions.model_validate(self.model_dump() | {option: value})


@dataclass(frozen=True)
class Choice:
    """One answer: the value to give to a field of `ReadOptions`, and what that means in words."""

    option: str
    value: str | bool
    label: str

    @property
    def flag(self) -> str:
        name = "--" + self.option.replace("_", "-")
        return name if self.value is True else f"{name} {shlex.quote(_printable(str(self.value)))}"


class AmbiguityError(GicastError):
    """The file can be read in more than one way. A page offers `choices`; the message names them as options.

    `monitors` says that each choice is a monitor of its own, so that all of them could be imported.
    """

    MOST_NAMED = 8

    def __init__(self, question: str, choices: Sequence[Choice], monitors: bool = False) -> None:
        super().__init__(question, choices, monitors)
        self.question, self.choices, self.monitors = question, tuple(choices), monitors

    def __str__(self) -> str:
        flags = [choice.flag for choice in self.choices]
        listed = " or ".join(flags[: self.MOST_NAMED]) + (" and so on" if len(flags) > self.MOST_NAMED else "")
        each = " `gicast import --each` stores every one as a storm of its own." if self.monitors else ""
        return f"{self.question} Use {listed}.{each}"


class NoTableError(GicastError):
    """The file holds no time series at all. Beside other members of a zip or workbook, it is passed over."""


SKIP_BAD_ROWS = Choice("skip_bad_rows", True, "Leave out such rows")


def shown(text: str, most: int = 40) -> str:
    """Text from a file, quoted, short, and free of characters that would steer a terminal."""
    printable = _printable(text[: most + 1]).strip()
    return f'"{printable[:most]}…"' if len(text) > most else f'"{printable}"'


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def listed(texts: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(shown, texts[:most])) + (f" and {len(texts) - most} more" if len(texts) > most else "")
