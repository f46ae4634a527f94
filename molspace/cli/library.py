"""`molspace library`."""

import sys
from pathlib import Path
from typing import Any

import click

from molspace.cli.common import OUTPUT, filter_options, say, show, take_filters, workspace


@click.group()
def library() -> None:
    """Import, browse and narrow down pools of molecules."""


@library.command("list")
def list_libraries() -> None:
    """The starter library, your own, and the published sets."""
    say("\n".join(workspace().libraries()))


@library.command("import")
@click.argument("path")
@click.option("--name", help="By default, the file's.")
@click.option("--structure-column", "structure")
@click.option("--name-column")
@click.option("--id-column")
@click.option("--cas-column", "cas")
@click.option(
    "--descriptor",
    "descriptors",
    multiple=True,
    help="A column that the model may use. Repeatable.",
)
@click.option(
    "--profiles-like", metavar="LIBRARY", help="Predict missing profiles from this library's."
)
@click.option("--preview", is_flag=True, help="Show what would be imported, and save nothing.")
def import_library(
    path: str,
    name: str | None,
    name_column: str | None,
    id_column: str | None,
    profiles_like: str | None,
    preview: bool,
    **roles: Any,
) -> None:
    """Import a file, a folder or a zip; with -, a list of molecules from standard input."""
    from molspace.libraries.importing.assembly import draft_library
    from molspace.libraries.importing.columns import Columns
    from molspace.libraries.importing.records import pasted
    from molspace.libraries.profiling import profile_summary

    space, source = (
        workspace(),
        pasted(sys.stdin.read()) if path == "-" else path,
    )
    name = (
        None
        if preview
        else space.free_library_name(name or Path(path).absolute().name.partition(".")[0])
    )
    columns = Columns(name=name_column, id=id_column, **roles)
    draft = draft_library(source, columns, space.library(profiles_like) if profiles_like else None)
    for line in draft.lines():
        say(line, err=True)
    if name is None:
        show(draft.library.table().head(50))
    else:
        space.save_library(draft.library, name)
    say(f"{f'Imported {name}: ' if name else ''}{draft.summary()} {profile_summary(draft.library)}")


@library.command("show")
@click.argument("name")
@click.option("--search", help="Part of a name or CAS number, an id or a SMILES.")
@filter_options
@OUTPUT
def show_library(name: str, search: str | None, output: Path | None, **options: Any) -> None:
    """List a library's molecules, downloading it if need be. With --output, all, with profiles."""
    import numpy as np

    from molspace.libraries import lookup
    from molspace.libraries.filters import passing

    pool = workspace().library(name)
    rows = lookup.search(pool, search) if search else np.arange(len(pool))
    rows = rows[passing(pool, take_filters(options))[rows]]
    show(pool.subset(rows).flat_table() if output else pool.table().iloc[rows[:50]], output)
    say(f"{len(rows):,} of {len(pool):,} molecules. {pool.credit}")


@library.command()
@click.argument("parent")
@click.argument("name")
@click.option(
    "--shelf", metavar="FILE", help="Keep only the molecules listed in it, one on a line."
)
@filter_options
def subset(parent: str, name: str, shelf: str | None, **options: Any) -> None:
    """Make a library of some of another's molecules."""
    from molspace.tables.files import open_file

    listed = open_file(shelf).text().splitlines() if shelf else None
    say(
        f"Saved {name}: "
        f"{len(workspace().sub_library(parent, name, take_filters(options), listed)):,} "
        "molecules."
    )


@library.command()
@click.argument("name")
def dft(name: str) -> None:
    """Replace a library's predicted profiles by DFT ones. A stopped run resumes."""
    say("\n".join(["The DFT profiles are saved.", *workspace().compute_profiles(name)]))


@library.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove one of your libraries. Campaigns keep their own copies."""
    workspace().remove_library(name)


@library.command("build-starter")
@click.argument("folder", type=click.Path(path_type=Path))
def build_starter(folder: Path) -> None:
    """Compute the starter library into FOLDER, on all cores. A stopped run resumes."""
    from molspace.libraries.starter.build import rebuild

    say(f"Done. DFT failed for: {', '.join(rebuild(folder)) or 'none'}.")
