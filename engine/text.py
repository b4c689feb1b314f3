"""Times, durations and numbers as pages and reports write them."""

import math
from datetime import datetime


def when(time: datetime, seconds: bool = False) -> str:
    """7 Nov 2004 10:30"""
    return f"{time.day} {time:%b %Y %H:%M}" + (f"{time::%S}" if seconds else "")


def span(start: datetime, end: datetime) -> str:
    """7 Nov 2004 10:30 – 8 Nov 2004 12:30 UTC, with seconds if it is short and one date if that will do."""
    seconds = (end - start).total_seconds() < 3600
    until = when(end, seconds)
    return f"{when(start, seconds)} – {until.split()[-1] if start.date() == end.date() else until} UTC"


def duration(seconds: float) -> str:
    """10 s, 2.5 min, 26 h"""
    if not math.isfinite(seconds):
        return "–"
    size, unit = next(pair for pair in [(86400, "d"), (3600, "h"), (60, "min"), (1, "s")] if _suits(seconds, pair[0]))
    return f"{seconds / size:.3g} {unit}"


def _suits(seconds: float, size: int) -> bool:
    return size == 1 or abs(seconds) >= size * (4 if size == 86400 else 1.5) or (size == 60 and seconds == 60)


def number(value: float | None, form: str = ".3g") -> str:
    """A number in a `format` form, with a true minus sign. A dash if it is missing."""
    return format(value, form).replace("-", "−") if value is not None and math.isfinite(value) else "–"


def counted(count: int, thing: str) -> str:
    """1 reading, 1,200 readings"""
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def mode_label(mode: str) -> str:
    """IMF 1, Residual"""
    return mode.replace("imf", "IMF ").replace("residual", "Residual")
