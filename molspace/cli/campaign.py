"""`molspace campaign`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from molspace.cli.common import OUTPUT, filter_options, say, show, take_filters, workspace
from molspace.cli.goals import goal_options, objectives_from

if TYPE_CHECKING:
    from molspace.campaigns.records import Suggestion
    from molspace.workspace.campaign import Campaign

# So that -3.5 is a value, and not an option.
_NEGATIVE_VALUES = {"ignore_unknown_options": True}


def _opened(command: Callable[..., None]) -> Callable[..., None]:
    return click.argument(
        "opened", metavar="NAME", callback=lambda _, __, name: workspace().campaign(name)
    )(command)


def _details(command: Callable[..., None]) -> Callable[..., None]:
    for flag, about in (
        ("--date", "Like 2026-03-14."),
        ("--note", ""),
        ("--error", "The value's standard deviation."),
    ):
        command = click.option(flag, help=about)(command)
    return command


@click.group()
def campaign() -> None:
    """Run a search: be told what to measure, and record the value."""


@campaign.command()
@click.argument("name")
@click.option("--library", default="starter", show_default=True)
@goal_options
@click.option("--seed", default=0)
@click.option(
    "--representation",
    "representations",
    multiple=True,
    help="profile, structure or topology. Repeatable.",
)
@click.option("--start", metavar="MOLECULE", help="Measure this one first.")
@click.option("--known", metavar="COLUMN", help="Start from the library's own values.")
@click.option("--earlier", metavar="CAMPAIGN", help="Start from another campaign's results.")
@filter_options
def create(name: str, library: str, **options: Any) -> None:
    """Start a campaign."""
    objectives, filters = objectives_from(options), take_filters(options)
    given = {key: value for key, value in options.items() if value not in (None, ())}
    made = workspace().create_campaign(name, library, objectives, filters=filters, **given)
    say(f"Created {made.name}. {made.settings.describe()}.")


@campaign.command("set")
@_opened
@goal_options
@filter_options
@click.option("--no-filters", is_flag=True)
def set_options(opened: "Campaign", no_filters: bool, **options: Any) -> None:
    """Change the goal, filters or balance. Given filters replace all earlier ones."""
    options["objectives"], filters = (
        objectives_from(options, opened.settings.objectives),
        take_filters(options),
    )
    options["filters"] = filters if no_filters or any(vars(filters).values()) else None
    opened.configure(**{key: value for key, value in options.items() if value is not None})
    say(f"{opened.settings.describe_in_full()}.")


@campaign.command("list")
@click.option("--all", "archived", is_flag=True, help="Include archived campaigns.")
def list_campaigns(archived: bool) -> None:
    """Your campaigns, the most recently changed first."""
    show(workspace().campaigns(archived))


def _describe(opened: "Campaign", suggestions: Sequence["Suggestion | None"]) -> None:
    from molspace.campaigns.questions import NO_PREDICTION

    pool, settings = opened.library, opened.settings
    for suggestion in filter(None, suggestions):
        about = pool.molecules.loc[suggestion.molecule]
        say("\t".join((suggestion.molecule, about["name"], about.cas, about.smiles)))
        lines = [
            f"Predicted {n}: {f.describe(settings.objective(n))}."
            for n, f in suggestion.forecasts.items()
        ]
        say("  " + " ".join([*(lines or [NO_PREDICTION]), suggestion.reason]))


@campaign.command("next")
@_opened
def next_experiment(opened: "Campaign") -> None:
    """Show what is pending, after suggesting one molecule if nothing is."""
    opened.next()
    _describe(opened, [experiment.suggestion for experiment in opened.pending()])


@campaign.command()
@_opened
@click.option("--count", "-n", default=1)
def suggest(opened: "Campaign", count: int) -> None:
    """Ask for more molecules, which become pending."""
    _describe(opened, opened.suggest(count))


def _outcome(opened: "Campaign", values: Sequence[str]) -> object:
    names = [objective.name for objective in opened.settings.objectives]
    named = {n: v.removeprefix(f"{n}=") for v in values for n in names if v.startswith(f"{n}=")}
    if len(values) > 1 and len(named) < len(values):
        raise click.UsageError(
            f"Give one value, or each as PROPERTY=VALUE, for: {', '.join(names)}."
        )
    return named or next(iter(values), None)


def _warn_of_slips(opened: "Campaign") -> None:
    for flag in opened.flags():
        say(f"{flag.text} It is experiment {flag.experiment}.", err=True)


@campaign.command(context_settings=_NEGATIVE_VALUES)
@_opened
@click.argument("molecule")
@click.argument("values", nargs=-1, required=True)
@_details
def record(
    opened: "Campaign", molecule: str, values: tuple[str, ...], note: str | None, **details: Any
) -> None:
    """Save a value: 12.5, '<0.01', failed, unavailable, skipped, or several PROPERTY=VALUE."""
    opened.record(molecule, _outcome(opened, values), note=note or "", **details)
    say(f"Saved as experiment {opened.state().finished[-1].number}.")
    _warn_of_slips(opened)


@campaign.command(context_settings=_NEGATIVE_VALUES)
@_opened
@click.argument("experiment", type=int)
@click.argument("values", nargs=-1)
@_details
def correct(opened: "Campaign", experiment: int, values: tuple[str, ...], **details: Any) -> None:
    """Change an experiment's value, error, note or date."""
    opened.correct(experiment, _outcome(opened, values), **details)


@campaign.command()
@_opened
@click.argument("experiment", type=int)
def remove(opened: "Campaign", experiment: int) -> None:
    """Remove an experiment from the history."""
    opened.remove(experiment)


@campaign.command()
@_opened
@click.argument("change", type=int, required=False)
def undo(opened: "Campaign", change: int | None) -> None:
    """Take back the latest change, or the one with this number in the audit trail."""
    say(f"Undid: {opened.undo(change)}")


@campaign.command()
@_opened
@click.argument("molecule")
def plan(opened: "Campaign", molecule: str) -> None:
    """Make a molecule of your own choice pending."""
    opened.plan(molecule)


@campaign.command()
@_opened
@click.argument("molecules", nargs=-1)
def withdraw(opened: "Campaign", molecules: tuple[str, ...]) -> None:
    """Make pending molecules, all by default, candidates again."""
    opened.withdraw(molecules or None)


@campaign.command()
@_opened
def status(opened: "Campaign") -> None:
    """The best so far, and whether to stop."""
    from molspace.campaigns.review import standings

    state = opened.state()
    say(
        f"{state.settings.describe()}. {len(state.finished):,} results, "
        f"{len(state.pending):,} pending."
    )
    for title, text in standings(opened.beliefs(state)).items():
        say(f"{title}: {text}")
    if len(state.settings.optimised) > 1:
        show(opened.best())
    say(opened.advice().text)
    _warn_of_slips(opened)


@campaign.command()
@_opened
@OUTPUT
def history(opened: "Campaign", output: Path | None) -> None:
    """Every result."""
    show(opened.measurements(), output)


@campaign.command()
@_opened
def audit(opened: "Campaign") -> None:
    """Every change."""
    show(opened.audit())


@campaign.command()
@_opened
@click.argument("molecule")
def ask(opened: "Campaign", molecule: str) -> None:
    """A molecule's interval and rank, and the most similar measured ones."""
    answer = opened.ask(molecule)
    say(answer.describe(opened.settings))
    show(answer.similar)


@campaign.command("import")
@_opened
@click.argument("path")
@click.option(
    "--column",
    "columns",
    nargs=2,
    multiple=True,
    metavar="ROLE HEADING",
    help="For 'molecule' or a property.",
)
@click.option("--preview", is_flag=True, help="Show how each row is read, and save nothing.")
def import_results(
    opened: "Campaign", path: str, columns: tuple[tuple[str, str], ...], preview: bool
) -> None:
    """Import results from CSV or Excel: all of them, or none."""
    from molspace.campaigns.tables import plan_table

    if preview:
        planned = opened.preview_results(path, dict(columns))
        show(plan_table(planned, opened.library))
        planned.check()
    else:
        say(
            f"Imported {opened.import_results(path, dict(columns)):,} results that were not "
            "yet recorded."
        )
        _warn_of_slips(opened)


@campaign.command()
@_opened
@click.argument("path")
def add(opened: "Campaign", path: str) -> None:
    """Add the molecules of a file as candidates."""
    say(f"Added {opened.add_molecules(path):,} molecules.")


@campaign.command()
@_opened
@click.argument("path")
@click.option("--kind", help="worklist, sheet or geometries. Otherwise the ending decides.")
def export(opened: "Campaign", path: str, kind: str | None) -> None:
    """Write results (.csv, .xlsx), a report (.html) or an archive (.zip)."""
    opened.export(path, kind)


@campaign.command()
@click.argument("path")
@click.option("--name", help="By default, the one that it had.")
def restore(path: str, name: str | None) -> None:
    """Restore a campaign from an archive."""
    say(f"Restored {workspace().restore_campaign(path, name).name}.")


@campaign.command()
@_opened
@click.argument("new_name")
def rename(opened: "Campaign", new_name: str) -> None:
    """Give a campaign another name."""
    opened.rename(new_name)


@campaign.command()
@_opened
@click.option("--undo", "again", is_flag=True, help="Unarchive it.")
def archive(opened: "Campaign", again: bool) -> None:
    """Hide a campaign and lock it. Nothing is deleted."""
    opened.archive(not again)


@campaign.command()
@_opened
@click.option("--rounds", default=1)
@click.option("--batch", default=40)
def xtb(opened: "Campaign", rounds: int, batch: int) -> None:
    """Measure 'CO2 xTB energy' or 'N2 xTB energy' here, round after round."""
    opened.run("xtb", rounds, batch)
    show(opened.measurements().groupby(["round", "objective"]).value.describe().reset_index())
