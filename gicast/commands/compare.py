"""`gicast compare`: train the models, forecast the test interval and score them."""

from datetime import datetime
from typing import Annotated, Any

import typer
from pydantic import TypeAdapter, ValidationError

from engine.batches.work import Comparing
from engine.command_line import parse_horizons, parse_list, parse_seconds
from engine.errors import GicastError
from engine.names import MODEL_LABELS
from engine.readers import ReadOptions
from engine.settings import Grid, RunSettings, UtcTime
from engine.workspace import Workspace
from gicast.commands.batching import Again, Output, Scheduler, Sources, run_and_report
from gicast.commands.reading import reads_files

DEFAULTS = dict(RunSettings.checked()) | dict(Grid())


def _option(metavar: str, help: str, default_of: str = "") -> Any:
    """RunSettings reads and checks the text, and holds the defaults."""
    default = DEFAULTS.get(default_of)
    shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
    return typer.Option(metavar=metavar, help=help if default is None else f"{help}  [default: {shown}]")


def _window(*times: str) -> tuple[datetime, datetime]:
    try:
        start, end = map(TypeAdapter(UtcTime).validate_python, times)
    except ValidationError:
        raise GicastError("Cannot read --score-window. Give two times like 2004-11-08T07:50.") from None
    if end <= start:
        raise GicastError("The window to score is empty: its end is not after its start.")
    return start, end


@reads_files
def compare(
    sources: Sources,
    output: Output,
    options: ReadOptions,
    protocol: Annotated[
        str | None, _option("causal|paper", "paper looks ahead, as the publication does.", "protocol")
    ] = None,
    models: Annotated[
        str | None,
        _option("A,B", f"Of {', '.join(MODEL_LABELS)}. Persistence is always added.  [default: all but pretrained]"),
    ] = None,
    horizons: Annotated[str | None, _option("10s,5min", "How far ahead, up to 10min.  [default: one sample]")] = None,
    split: Annotated[str | None, _option("SHARE", "The share of the readings that trains.", "split")] = None,
    test_start: Annotated[str | None, _option("TIME", "In place of --split. UTC, unless it states an offset.")] = None,
    test_end: Annotated[str | None, _option("TIME", "The last issue time.  [default: the record's end]")] = None,
    score_window: Annotated[
        tuple[str, str] | None, _option("START END", "Also score this part of the test interval.")
    ] = None,
    seed: Annotated[str | None, _option("N", "The same seed gives the same forecasts.", "seed")] = None,
    window: Annotated[str | None, _option("N,N", "Grid: samples that a network sees.", "window")] = None,
    filters: Annotated[str | None, _option("N,N", "Grid: convolution filters.", "filters")] = None,
    units: Annotated[str | None, _option("N,N", "Grid: LSTM units.", "units")] = None,
    learning_rate: Annotated[str | None, _option("R,R", "Grid: learning rates.", "learning_rate")] = None,
    epochs: Annotated[str | None, _option("N", "The most epochs; training stops early.", "epochs")] = None,
    folds: Annotated[str | None, _option("N", "Forward folds of the grid search.", "folds")] = None,
    trials: Annotated[str | None, _option("N", "CEEMDAN trials.  [default: 16 causal, 100 paper]")] = None,
    sifts: Annotated[str | None, _option("N", "CEEMDAN sifts for each mode.", "sifts")] = None,
    decomposer: Annotated[str | None, _option("gicast|pyemd", "pyemd is the slow reference.", "decomposer")] = None,
    inputs: Annotated[str | None, _option("x,y,z,sym_h", "Channels that the networks see beside the current.")] = None,
    input_delay: Annotated[str | None, _option("60s", "When an input counts as known.", "input_delay_s")] = None,
    from_run: Annotated[
        str | None, _option("RUN", "Train nothing: forecast whole records with this run's models.")
    ] = None,
    scheduler: Scheduler = None,
    again: Again = False,
) -> None:
    """Train the models, forecast from every reading of the test interval, and score each beside persistence.

    One record gives DIR/metrics.csv and DIR/forecasts.csv. Many give those in a folder for each, and DIR/metrics.csv
    pools them. Each run is stored in the workspace, where the dashboard shows it.

    Examples:
      gicast compare storm.csv -o results
      gicast compare storm.csv -o results --protocol paper
      gicast compare storm.csv -o results --models autoregression,lstm --horizons 10s,60s
      gicast compare storm.csv -o results --test-start 2004-11-08T07:18 --window 16,32 --units 16,32
      gicast compare monitors/*.csv -o results --horizons 10s --scheduler tcp://head-node:8786
    """
    if split and test_start:
        raise GicastError("Give either --split or --test-start: each says where the test interval begins.")
    grid = {"window": window, "filters": filters, "units": units, "learning_rate": learning_rate}
    given = {
        "protocol": protocol,
        "models": models and parse_list(models),
        "horizons_s": horizons and parse_horizons(horizons),
        "split": split,
        "test_start": test_start,
        "test_end": test_end,
        "seed": seed,
        "grid": {name: parse_list(text) for name, text in grid.items() if text is not None} or None,
        "epochs": epochs,
        "folds": folds,
        "trials": trials,
        "sifts": sifts,
        "decomposer": decomposer,
        "inputs": inputs and parse_list(inputs),
        "input_delay_s": input_delay and parse_seconds(input_delay),
    }
    settings, workspace = RunSettings.checked(**given), Workspace.open()
    if from_run:
        if any(value is not None for value in given.values()):
            raise GicastError("--from-run takes all settings from that run, so give no others with it.")
        settings = workspace.runs.trained(from_run).settings
    work = Comparing(
        workspace,
        settings,
        output.absolute(),
        len(sources) > 1,
        from_run,
        _window(*score_window) if score_window else None,
    )
    run_and_report(work, sources, options, scheduler, again)
