"""`gicast decompose`: whole-record CEEMDAN to a CSV file."""

from pathlib import Path
from typing import Annotated

import typer

from engine.decomposition import Decomposer, decompose_record
from engine.decomposition.analysis import summary
from engine.readers import ReadOptions
from engine.waiting import interruptibly
from engine.writing import refuse_overwrite, write_csv
from gicast.commands.console import note, print_table, progress_bar
from gicast.commands.reading import load_source, reads_files

HEADINGS = {"mode": "Mode", "mean_period_s": "Mean period (s)", "rms_a": "RMS (A)", "variance_share": "Variance share"}


@reads_files
def decompose(
    source: Annotated[str, typer.Argument(help="A file, or the name of a stored storm.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write: time,imf1,...,residual.")],
    options: ReadOptions,
    trials: Annotated[int, typer.Option(help="How many noisy copies are sifted and averaged.")] = 100,
    sifts: Annotated[int, typer.Option(help="Sifts for each mode of each trial.")] = 10,
    seed: Annotated[int, typer.Option(help="The same seed gives the same modes.")] = 0,
    decomposer: Annotated[Decomposer, typer.Option(help="pyemd is the slow reference.")] = "gicast",
) -> None:
    """Split a record's current into its CEEMDAN modes, fastest first. The columns sum to the readings.

    The readings are taken as they are, one after another: no gap is filled and no spike removed. Each mode depends on
    later readings too, so the file is for studying a storm and not for training a forecaster.

    Examples:
      gicast decompose storm.csv -o modes.csv
      gicast decompose storm.csv -o modes.csv --trials 300 --seed 7
    """
    refuse_overwrite([source], [output])
    record = load_source(source, options)
    with progress_bar() as progress:
        modes = interruptibly(
            lambda: decompose_record(
                record, trials=trials, sifts=sifts, seed=seed, decomposer=decomposer, progress=progress
            )
        )
        write_csv(modes.reindex(record.gic.readings.index), output)
    note(f"Wrote the components of {len(modes):,} {record.gic.provenance} readings to {output}.")
    if output.is_file():  # and not standard output, where the table would run into the data
        print_table(summary(modes).round({"mean_period_s": 0}).rename(columns=HEADINGS))
