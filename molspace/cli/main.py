"""The `molspace` command."""

import gc
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from molspace.cli import analysis
from molspace.cli.campaign import campaign
from molspace.cli.common import printable, progress_line, say
from molspace.cli.launcher import launch
from molspace.cli.library import library
from molspace.errors import MolspaceError
from molspace.paths import default_workspace


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            with progress_line():
                return super().invoke(ctx)
        except MolspaceError as error:
            raise click.ClickException(printable(error)) from error


@click.group(cls=_Commands, invoke_without_command=True)
@click.option("--workspace", metavar="FOLDER", help="Where libraries and campaigns are kept.")
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--host", help="Serve to a network at this name or address. Needs a password or login."
)
@click.version_option(package_name="molspace")
@click.pass_context
def main(
    context: click.Context,
    workspace: str | None,
    port: int | None,
    no_browser: bool,
    host: str | None,
) -> None:
    """Find the best molecule in the fewest experiments. With no command, open the app."""
    if workspace:
        os.environ["MOLSPACE_HOME"] = str(Path(workspace).expanduser().absolute())
    if context.invoked_subcommand is None:
        launch(port, not no_browser, host)
    else:
        # Looking for garbage among the libraries as they load would add a sixth to a short command.
        gc.set_threshold(100_000)


@main.command()
@click.argument("backup", required=False, type=click.Path(path_type=Path))
def restore(backup: Path | None) -> None:
    """Go back to an automatic backup, the newest by default. Close the app first."""
    from molspace.storage import backups
    from molspace.storage.database import FILE_NAME

    used, aside = backups.restore(default_workspace() / FILE_NAME, backup)
    say(
        f"Restored {used}." + f" The database that it replaces is kept as {aside}." * aside.exists()
    )


for command in (library, campaign, *analysis.COMMANDS):
    main.add_command(command)
