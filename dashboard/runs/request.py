"""The run that the form asks for. The form lives in the address, so a link can hand it over half filled in."""

from dataclasses import replace
from typing import Any

from dashboard.kit import View, default_storm
from dashboard.kit.view import in_address
from engine.command_line import parse_horizons, parse_list, parse_seconds
from engine.errors import GicastError
from engine.settings import Grid, RunSettings
from engine.workspace import Storm

GRID_KEYS = tuple(Grid.model_fields)
NUMBER_KEYS = ("split", "seed", "epochs", "folds", "trials", "sifts")
TEST_KEYS = ("test_start", "test_end")
KEYS = ("protocol", "models", "horizons", "inputs", "delay", "decomposer", *TEST_KEYS, *NUMBER_KEYS, *GRID_KEYS)
USUAL_HORIZONS_S = (10, 60)
FEWEST_HORIZONS_IN_A_RECORD = 30


def forecastable(view: View) -> list[Storm]:
    return [storm for storm in view.workspace.storms.list() if "gic" in storm.channels]


def with_storm(view: View) -> View:
    """The view with the storm that the form shows: the address's, or else the usual one, if it has a current."""
    storms, usual = [storm.id for storm in forecastable(view)], default_storm(view.workspace)
    if not (storms and usual):
        raise GicastError("No stored storm has a GIC channel. Upload one first.")
    chosen = view.choice("storm", storms, usual.id if usual.id in storms else None)
    return replace(view, query={**view.query, "storm": chosen})


def usual_horizons(storm: Storm) -> str:
    """One sample, as in the paper, and two that are long enough to be of use, if the record can train them."""
    gic = storm.channels["gic"]
    cadence_s = gic.cadence_s or 1.0
    longest_s = gic.count * cadence_s / FEWEST_HORIZONS_IN_A_RECORD
    longer = [horizon for horizon in USUAL_HORIZONS_S if 1.05 * cadence_s < horizon <= longest_s]
    return ", ".join(f"{horizon:g}s" for horizon in [cadence_s, *longer])


def settings_of(view: View) -> RunSettings:
    """Raises a plain error for a value that cannot be used."""
    return RunSettings.checked(
        protocol=view.get("protocol") or None,
        decomposer=view.get("decomposer") or None,
        models=parse_list(view.get("models")) or None,
        horizons_s=parse_horizons(view.get("horizons").strip() or usual_horizons(view.storm)),
        inputs=parse_list(view.get("inputs")),
        input_delay_s=parse_seconds(view.get("delay")) if view.get("delay").strip() else None,
        grid={key: values for key in GRID_KEYS if (values := parse_list(view.get(key)))},
        **{key: view.time(key) for key in TEST_KEYS},
        **{key: view.get(key).strip() or None for key in NUMBER_KEYS},
    )


def as_words(value: Any) -> str:
    """A setting as its field shows it."""
    if isinstance(value, tuple):
        return ",".join(map(as_words, value))
    return "" if value is None else repr(value).removesuffix(".0") if isinstance(value, float) else in_address(value)


def form_query(settings: RunSettings) -> dict[str, str]:
    """The keys of the address that fill the form with these settings."""

    def words(chosen: RunSettings) -> dict[str, str]:
        values = dict(chosen) | dict(chosen.grid) | {"horizons": chosen.horizons_s, "delay": chosen.input_delay_s}
        return {key: as_words(values[key]) for key in KEYS}

    usual = words(RunSettings())
    return {key: value for key, value in words(settings).items() if value != usual[key]}
