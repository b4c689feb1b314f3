"""The `gicast` command. A subcommand's module is imported only when it is used, so that `--help` answers at once."""

import inspect
import os
import pkgutil
import signal
import sys
from contextlib import suppress
from importlib import metadata
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from engine.collecting import collect_seldom
from engine.errors import GicastError, plain_message

# name: (its function in gicast.commands, its line in `gicast --help`)
COMMANDS = {
    "serve": ("serve:serve", "Start the dashboard and its worker."),
    "convert": ("convert:convert", "Write the readings of any supported files as one plain CSV."),
    "import": ("import_:import_", "Store files as one storm and print its quality report."),
    "fetch": ("fetch:fetch", "Download a storm of the catalogue."),
    "context": ("fetch:context", "Add SYM-H and an observatory to a stored storm."),
    "model": ("fetch:model", "Model a stored storm's GIC from its magnetic field."),
    "quality": ("quality:quality", "Print a stored storm's quality report."),
    "correct": ("quality:correct", "Exclude a span, correct an offset or a clock, or undo that."),
    "decompose": ("decompose:decompose", "Split a record into its CEEMDAN modes."),
    "compare": ("compare:compare", "Train the models, forecast the test interval and score them."),
    "forecast": ("forecast:forecast", "Forecast whole records, with no training."),
    "watch": ("watch:watch", "Follow a logger's growing file and forecast live."),
    "worker": ("serve:worker", "Start only the worker, beside a gunicorn of your own."),
    "pretrain": ("pretrain:pretrain", "Train the pretrained model again from a folder of records."),
    "list": ("manage:list_", "List the stored storms, runs and batches."),
    "rename": ("manage:rename", "Rename a stored storm."),
    "delete": ("manage:delete", "Move a storm, run or batch to the trash."),
    "restore": ("manage:restore", "Bring a storm, run or batch back from the trash."),
    "empty-trash": ("manage:empty_trash", "Delete what is in the trash for good."),
    "check": ("manage:check", "Check every stored storm and run for damage."),
    "backup": ("manage:backup", "Write the workspace to one tar file."),
}


class LazyCommands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            function = pkgutil.resolve_name(f"gicast.commands.{COMMANDS[args[0]][0]}")
            single = typer.Typer(add_completion=False, rich_markup_mode=None)
            single.command(args[0], help=_with_examples_unwrapped(inspect.getdoc(function) or ""))(function)
            self.add_command(typer.main.get_command(single))
        return super().resolve_command(ctx, args)


def _with_examples_unwrapped(docstring: str) -> str:
    """Click rewraps every paragraph that does not open with a backspace, which would run examples together."""
    paragraphs = docstring.replace("\b\n", "").split("\n\n")
    return "\n\n".join(f"\b\n{text}" if "\n " in f"\n{text}" else text for text in paragraphs)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gicast {metadata.version('gicast')}")
        raise typer.Exit


app = typer.Typer(
    cls=LazyCommands,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


@app.callback(invoke_without_command=True)
def gicast(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Forecast geomagnetically induced currents, and study storms in a browser.

    Storms and runs are kept in the workspace that GICAST_HOME names. Each command has examples under its own --help.
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    collect_seldom()
    # Unwind on `kill` as on Ctrl-C, so that nothing half-written stays behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = typer.main.get_command(app).main(prog_name="gicast", standalone_mode=False)
    except typer.TyperException as error:
        print(error.format_message(), file=sys.stderr)
        status = error.exit_code
    except (GicastError, OSError, MemoryError) as error:
        print(plain_message(error), file=sys.stderr)
        status = 1
    if status:  # Python would wait for the threads of work that was given up
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
