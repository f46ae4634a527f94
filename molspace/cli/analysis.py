"""Commands that compute something and keep nothing in the workspace."""

from pathlib import Path
from typing import Any

import click

from molspace.cli.common import OUTPUT, SCALE, library_or_file, say, show, workspace


@click.command()
@click.argument("source")
@click.option("--property", "column", required=True, help="The column with the answers.")
@click.option("--goal", default="max", type=click.Choice(["max", "min"]))
@SCALE
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    default=["default"],
    help="default, paper or paper-images. Repeatable.",
)
@click.option("--budget", default=40, show_default=True, help="Measurements in each run.")
@click.option("--batch", default=1, show_default=True)
@click.option(
    "--noise", default=0.0, help="As a share of the property's standard deviation, like 0.1."
)
@click.option("--repeats", default=10, show_default=True)
@click.option("--top", type=int, help="How many molecules count as the top; by default 1%.")
@click.option("--seed", default=0)
@OUTPUT
def backtest(source: str, output: Path | None, **options: Any) -> None:
    """Replay campaigns on a library or file with known answers, beside random picking."""
    from molspace.campaigns import backtest

    result = backtest.backtest(library_or_file(source), **options)
    show(result.summary())
    if output:
        show(result.steps, output)


@click.command()
def reproduce() -> None:
    """Compute the two papers' results beside the published ones. Fails if any falls short."""
    from molspace.studies import reproduction

    short = 0
    for finding in reproduction.reproduce():
        mark = {True: "ok", False: "SHORT", None: "shown"}[finding.agrees]
        say(
            f"{mark:<6}{finding.what}\n        paper: {finding.published}\n        here:  "
            f"{finding.ours}"
        )
        short += finding.agrees is False
    if short:
        raise click.ClickException(f"{short} results fall short of the papers'.")


@click.command()
@click.argument("source")
@click.option("--property", "column", required=True)
@click.option("--model", default="default", type=click.Choice(["default", "paper", "paper-images"]))
@SCALE
@click.option(
    "--split",
    default="random",
    help="random, paper, k-fold, leave-one-family-out or leave-one-out.",
)
@click.option(
    "--engine",
    default="molspace",
    help="For the paper's model: molspace, GPflow or 'GPflow sparse'.",
)
@click.option("--predict", metavar="SOURCE", help="Predict for this library or file.")
@OUTPUT
def model(
    source: str, column: str, split: str, predict: str | None, output: Path | None, **recipe: Any
) -> None:
    """Test a model of a known property, and predict with it."""
    from molspace.studies.recipes import Recipe
    from molspace.studies.study import Study

    study = Study(library_or_file(source), column, Recipe(**recipe), split)
    say(
        ", ".join(f"{name} {score:.3g}" for name, score in study.scores.items())
        + f"\n{study.verdict()[1]}"
    )
    if predict or output:
        show(study.predict(library_or_file(predict) if predict else None), output)


@click.command()
@click.argument("source")
@click.option(
    "--model",
    default="co2",
    show_default=True,
    help="co2 (the paper's), co2-best, or a campaign's name.",
)
@click.option(
    "--output", "-o", required=True, type=click.Path(path_type=Path), help="CSV or .xlsx."
)
@click.option("--scheduler", metavar="ADDRESS", help="Build the geometries on this Dask cluster.")
def screen(source: str, model: str, output: Path, scheduler: str | None) -> None:
    """Predict for every record of a file, or for a library such as gdb9. A stopped run resumes."""
    from molspace.studies import screening
    from molspace.work import on_cluster

    if not output.absolute().parent.is_dir():
        raise click.UsageError(f"There is no folder {output.parent} to write to.")
    if output.exists() and Path(source).exists() and output.samefile(source):
        raise click.UsageError("The output would overwrite the input. Give it another name.")
    studies = None
    if model != "co2":
        studies = (
            screening.best_gas_studies()
            if model == "co2-best"
            else screening.campaign_studies(workspace().campaign(model).beliefs())
        )
    with on_cluster(scheduler):
        if Path(source).exists() or Path(source).suffix:
            table = screening.screen_file(source, studies)
        else:
            table = screening.screen_library(workspace().library(source), studies)
    show(table, output)
    failed = table[table.problem != ""]
    for molecule, problem in failed.problem.head(100).items():
        say(f"{molecule}: {problem}", err=True)
    say(
        f"{len(failed):,} have no prediction; the column 'problem' says why."
        if len(failed)
        else "All have a prediction."
    )
    if "co2" in table:
        say(screening.hits_sentence(table))


@click.command()
@click.argument("molecule")
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path))
def image(molecule: str, output: Path) -> None:
    """Write the paper's persistence image of a SMILES or a structure file."""
    import pandas as pd

    from molspace.libraries.shapes import persistence_image

    show(pd.DataFrame(persistence_image(molecule)), output)


COMMANDS = (backtest, reproduce, model, screen, image)
