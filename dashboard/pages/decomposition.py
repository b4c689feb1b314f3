"""The storm's current split into its modes, by CEEMDAN of the whole record."""

from typing import Any

import pandas as pd
from dash import html

from dashboard import kit
from dashboard.figures import decomposition as figures
from dashboard.figures.series import Window
from dashboard.figures.style import Figure
from dashboard.kit import WINDOW, Chart, Page, Region, Table, View
from dashboard.kit.storm_job import StormJob
from engine.record import LARGEST_POSSIBLE_GIC_A
from engine.studies import whole_record
from engine.studies.whole_record import Decomposition, decomposition_file, read_decomposition
from engine.text import mode_label, number

USES_WHOLE_RECORD = "Uses look-ahead: the whole record is decomposed, so each mode depends on later samples"
MOST_SPECTRUM_COLUMNS_IN_CSV = 4000
JOB = StormJob("decompose", "Decomposing the record", "The decomposition failed")


def _origin(view: View) -> kit.Origin:
    return kit.origin_of(view)._replace(look_ahead=USES_WHOLE_RECORD)


def _stored(view: View) -> Decomposition:
    return kit.held(read_decomposition, decomposition_file(view.workspace, view.storm.fingerprint))


def _window(view: View) -> Window:
    return view.window.or_else(*_stored(view).components.index[[0, -1]])


def _modes(view: View) -> Figure:
    stored = _stored(view)
    return figures.modes(view.record.gic.readings, stored.components, stored.summary, _window(view))


def _mode_series(view: View) -> pd.DataFrame:
    components = view.window.of(_stored(view).components)
    return components.assign(gic=view.record.gic.readings)[["gic", *components]]


def _spectrum_series(view: View) -> pd.DataFrame:
    spectrum = figures.coarsened(_stored(view).spectrum, view.window, MOST_SPECTRUM_COLUMNS_IN_CSV)
    cells = pd.MultiIndex.from_product([spectrum.times, spectrum.periods_s], names=["time", "period_s"])
    return pd.DataFrame({"amplitude_a": spectrum.amplitude.T.ravel()}, cells)


def _summary(view: View) -> pd.DataFrame:
    summary = _stored(view).summary
    return summary.assign(mode=summary["mode"].map(mode_label))


WINDOW_BAR = Region("decomposition-window", kit.window_controls, WINDOW, "toolbar")
MODES = Chart(
    "decomposition-modes",
    "The current and its modes",
    _modes,
    WINDOW,
    about="The modes sum to the current. Drag to zoom, and double-click to see the whole record.",
    series=_mode_series,
    origin=_origin,
)
SPECTRUM = Chart(
    "decomposition-spectrum",
    "Hilbert spectrum",
    lambda view: figures.hilbert(_stored(view).spectrum, _window(view)),
    WINDOW,
    about="The amplitude of the modes at each time and instantaneous period.",
    series=_spectrum_series,
    origin=_origin,
)
SUMMARY = Table(
    "decomposition-summary",
    "Periods and variance",
    _summary,
    [
        kit.column("mode", "Mode", term="imf", sortable=False),
        kit.column("mean_period_s", "Mean period (s)", ",.3~r"),
        kit.column("rms_a", "RMS (A)", ".3r"),
        kit.column("variance_share", "Share of the variance", ".2%"),
    ],
    about="Over the whole record. Periods are by zero crossings, and shares are of the modes' summed variances.",
    origin=_origin,
)


def _until_stored(view: View) -> kit.Unfinished:
    job = JOB.latest(view)
    if not job or job.state == "done":  # the cache may have dropped what it made
        job = JOB.submit(view)
    return kit.Unfinished(JOB.stand_in(job))


def _caution(view: View) -> Any:
    if not (view.record.gic.readings.abs() > LARGEST_POSSIBLE_GIC_A).any():
        return None
    cause = f"Readings beyond ±{LARGEST_POSSIBLE_GIC_A:,.0f} A are faults of the monitor, and they swamp these modes. "
    return kit.notice([cause, html.A("Exclude them on the Overview", href=view.link("/")), "."], "warning")


def _layout(view: View) -> Any:
    if "gic" not in view.storm.channels:
        return kit.no_current(view)
    if not decomposition_file(view.workspace, view.storm.fingerprint).exists():
        return _until_stored(view)
    stored = _stored(view)
    strongest = stored.summary.loc[stored.summary["variance_share"].fillna(0).idxmax()]
    facts = kit.stats(
        ("Readings", f"{len(stored.components):,}", "taken as they are, with no gap filled"),
        (kit.term("imf", "Modes"), len(stored.summary) - 1, "and the residual"),
        ("Strongest", mode_label(strongest["mode"]), f"{number(strongest['variance_share'], '.1%')} of the variance"),
        ("Ensemble", f"{whole_record.TRIALS} trials", f"{whole_record.SIFTS} sifts a mode, seed {whole_record.SEED}"),
    )
    return [facts, _caution(view), WINDOW_BAR(view), MODES(view), SPECTRUM(view), SUMMARY(view)]


PAGE = Page(
    path="/decomposition",
    title="Decomposition",
    about=["The whole record, split by ", kit.term("CEEMDAN"), " into oscillations from the fastest to the slowest."],
    needs="storm",
    layout=_layout,
    parts=[WINDOW_BAR, MODES, SPECTRUM, SUMMARY],
    origin=_origin,
    register=JOB.register,
)
