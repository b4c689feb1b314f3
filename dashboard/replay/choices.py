"""What the address asks the replay to show, with the defaults filled in."""

import math
from contextlib import suppress
from dataclasses import dataclass

from dashboard.kit import View
from dashboard.kit.view import in_address
from engine.errors import GicastError
from engine.evaluation.alerts import DEFAULT_LEVEL_A
from engine.workspace import MissingError

KEYS = ("models", "horizons", "focus", "span", "level")
SPANS_S = (10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 10800, 21600, 43200, 86400)
# Together these keep the data of one view under a megabyte.
MOST_SAMPLES_SHOWN = 1200
MOST_HORIZONS = 3
PLACEHOLDER_LEVEL = "This level is a placeholder. Type the monitor's own above, and it is kept."


@dataclass(frozen=True)
class Choices:
    models: list[str]
    horizons_s: list[float]
    focus: str
    """The model whose interval is drawn."""
    decomposed: str | None
    """The model whose modes are drawn."""
    spans_s: list[int]
    span_s: int


def choices_of(view: View) -> Choices:
    run, cadence_s = view.run, view.run_record.gic.cadence_s
    models = view.choices("models", run.models, list(dict.fromkeys([run.models[0], run.models[-1]])))
    listed = view.get("horizons").split(",")
    horizons_s = [horizon for horizon in run.horizons_s if in_address(horizon) in listed][:MOST_HORIZONS]
    horizons_s = horizons_s or [min(run.horizons_s, key=lambda horizon: abs(math.log(horizon / 20)))]
    focus = view.choice("focus", run.models, models[-1])
    hybrids = [model for model in (*run.models, focus) if model.startswith("ceemdan")]
    spans_s = [span for span in SPANS_S if 30 <= span / cadence_s <= MOST_SAMPLES_SHOWN] or [SPANS_S[0]]
    roomy = max(300 * cadence_s, 3 * max(horizons_s))
    span_s = view.choice("span", spans_s, next((span for span in spans_s if span >= roomy), spans_s[-1]))
    return Choices(models, horizons_s, focus, hybrids[-1] if hybrids else None, spans_s, span_s)


def parse_level(text: str) -> float:
    with suppress(ValueError):
        if 0 < (level_a := float(text.strip().removesuffix("A"))) < math.inf:
            return level_a
    raise GicastError(f"Cannot use {text!r} as an alert level. Give a number of amperes above zero, such as 10 or 7.5.")


def stored_level(view: View) -> float | None:
    """A run outlives its storm, and the level goes with the storm."""
    with suppress(MissingError):
        return view.workspace.storms.get(view.run.storm_id).alert_level_a
    return None


def level_of(view: View) -> float:
    """The address's level; or, if it has none that can be used, the monitor's."""
    with suppress(GicastError):
        return parse_level(view.get("level"))
    return stored_level(view) or DEFAULT_LEVEL_A
