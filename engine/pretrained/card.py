"""A model's folder: its weights, and the card that says what they were trained on."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from engine.errors import GicastError
from engine.paths import DATA
from engine.record import SECOND, Record, nanoseconds, possible

SHIPPED = DATA / "pretrained"
HOUR = 3600 * SECOND
FEWEST_MOVES = 30


class UnusableModelError(GicastError):
    """The folder that GICAST_PRETRAINED names cannot be loaded."""


class Card(BaseModel):
    version: Literal[1] = 1
    """Of the features and the wiring. Weights of another version mean nothing to this code."""
    weights_sha256: str
    seed: int
    members: int
    steps: int
    variants: int
    examples: int
    libraries: dict[str, str]
    records: dict[str, str]
    """For each training record by name, its `hour_marks`, joined by spaces."""


def model_folder() -> Path:
    return Path(os.environ.get("GICAST_PRETRAINED") or SHIPPED)


@cache
def read_card(folder: Path) -> Card:
    try:
        return Card.model_validate_json((folder / "card.json").read_bytes())
    except (OSError, ValidationError):
        raise UnusableModelError(
            f"{folder} holds no model that this version of gicast can use. "
            "Unset GICAST_PRETRAINED, or make the model again with `gicast pretrain`."
        ) from None


def hour_marks(readings: pd.Series) -> list[str]:
    """A hash of the ups and downs in each UTC hour. It knows a record again when cut, rescaled, offset or inverted."""
    hours, moves = nanoseconds(readings.index) // HOUR, np.sign(np.diff(readings.to_numpy())).astype(np.int8)
    starts = np.flatnonzero(np.diff(hours, prepend=hours[:1] - 1))
    marks = []
    for start, end in zip(starts, np.append(starts[1:], len(hours)), strict=False):
        within = moves[start : end - 1]
        if np.count_nonzero(within) >= FEWEST_MOVES:
            upright = within * within[np.flatnonzero(within)[0]]
            marks.append(hashlib.sha256(f"{hours[start]} ".encode() + upright.tobytes()).hexdigest()[:12])
    return marks


def was_trained_on(record: Record) -> bool:
    """Whether any whole hour of the record's current was among the training records."""
    known = set(" ".join(read_card(model_folder()).records.values()).split())
    return not known.isdisjoint(hour_marks(possible(record.gic.readings)))


def model_notes(record: Record) -> list[str]:
    """What a reader of the model's scores on this record must know."""
    notes = []
    if (folder := model_folder()) != SHIPPED:
        notes.append(f"The pretrained model is not the shipped one, but {read_card(folder).weights_sha256[:12]}.")
    if was_trained_on(record):
        notes.append(
            "The pretrained model was trained on this record, so its scores here are not those of an unseen storm."
        )
    return notes
