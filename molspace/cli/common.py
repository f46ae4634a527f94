"""What the commands share. Heavy modules load inside commands, so that each starts quickly."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from molspace.work import reporting

if TYPE_CHECKING:
    import pandas as pd

    from molspace.libraries.filters import Filters
    from molspace.libraries.library import Library
    from molspace.workspace.workspace import Workspace

OUTPUT = click.option(
    "--output", "-o", type=click.Path(path_type=Path), help="Save as CSV, or as .xlsx."
)
SCALE = click.option("--scale", default="linear", type=click.Choice(["linear", "log"]))
_FILTERS = {
    "only-element": ("only_elements", "Allow only these elements, like C."),
    "without-element": ("without_elements", "Leave out an element, like Cl."),
    "with-substructure": ("with_substructures", "Require a SMILES or SMARTS pattern."),
    "without-substructure": ("without_substructures", "Leave out a pattern."),
    "only-family": ("only_families", "Allow only these families."),
    "without-family": ("without_families", "Leave out a family."),
    "where": ("conditions", "A condition on a column, like 'price < 20'."),
}


def workspace() -> "Workspace":
    from molspace.workspace.workspace import Workspace

    return Workspace()


def printable(text: object) -> str:
    """Without the control characters by which a name could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", str(text))


def say(text: object, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def show(table: "pd.DataFrame", output: Path | None = None) -> None:
    from molspace.tables.writing import save_table, with_index_column

    table = with_index_column(table)
    if output:
        save_table(output, table)
        say(f"Wrote {len(table):,} rows to {output}")
    else:
        say(
            table.to_string(index=False, na_rep="", float_format="{:.10g}".format)
            if len(table)
            else "None."
        )


def library_or_file(source: str) -> "Library":
    from molspace.libraries.importing.assembly import draft_library

    if not Path(source).exists():
        return workspace().library(source)
    draft = draft_library(source)
    for line in draft.lines():
        say(line, err=True)
    return draft.library


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    for flag, (field, about) in reversed(_FILTERS.items()):
        command = click.option(f"--{flag}", field, multiple=True, help=f"{about} Repeatable.")(
            command
        )
    return command


def take_filters(options: dict[str, Any]) -> "Filters":
    from molspace.libraries.filters import Filters

    return Filters(**{field: options.pop(field) for field, _ in _FILTERS.values()})


@contextmanager
def progress_line() -> Iterator[None]:
    """One line that rewrites itself on a terminal; in a log, a line every ten seconds."""
    live, last = sys.stderr.isatty(), time.monotonic()
    width = 0

    def update(task: str, done: int, total: int) -> None:
        nonlocal last, width
        finished = live and done >= total
        if finished or time.monotonic() - last > (0.2 if live else 10):
            text, last = "" if finished else f"{task}: {done:,} of {total:,}", time.monotonic()
            click.echo(f"\r{text:<{width}}\r" if live else text, nl=not live, err=True)
            width = len(text)

    with reporting(update):
        yield
