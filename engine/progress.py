"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the stage in plain words, and the share of the whole work that is done, from 0 to 1."""


def silent(stage: str, share: float) -> None:
    """The progress of a caller who is not watching."""


def headed(progress: Progress, heading: str) -> Progress:
    """Progress whose stages follow a heading, in lower case unless they start with an acronym."""
    return lambda stage, share: progress(
        f"{heading}{stage if stage[:2].isupper() else stage[:1].lower() + stage[1:]}", share
    )


def part(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that takes the whole work from `start` to `end`."""
    return lambda stage, share: progress(stage, start + (end - start) * share)
