"""The options that say what a campaign is after."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from molspace.campaigns.settings import Objective

_FIELDS = ("name", "goal", "unit", "scale", "low", "high")
_OPTIONS = (
    click.option("--objective", "name_of_objective", help="The property's name."),
    click.option("--goal", type=click.Choice(["max", "min", "target"]), help="By default max."),
    click.option("--unit"),
    click.option("--scale", type=click.Choice(["linear", "log"])),
    click.option("--low", help="The target or the start of its range; else a lower limit."),
    click.option("--high", help="The end of the target's range; else an upper limit."),
    click.option(
        "--also",
        multiple=True,
        help=(
            "Another property, as 'density;min;g/mL' or 'cost;limit;;linear;;20': "
            "name;goal;unit;scale;low;high."
        ),
    ),
    click.option("--strategy", type=click.Choice(["default", "paper", "paper-images", "random"])),
    click.option(
        "--exploration", type=float, help="0 takes the best predictions; 1 is balanced; up to 4."
    ),
    click.option("--cost-column", help="Weigh each candidate's gain against this column."),
)


def goal_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def objectives_from(
    options: dict[str, Any], current: Sequence["Objective"] = ()
) -> tuple["Objective", ...]:
    """Takes its options out of `options`. What is not given stays as in `current`."""
    from molspace.campaigns.settings import typed_objective

    given = {"name": options.pop("name_of_objective")} | {
        field: options.pop(field) for field in _FIELDS[1:]
    }
    given = {field: value for field, value in given.items() if value is not None}
    if not current and "name" not in given:
        raise click.UsageError("Name the property with --objective.")
    first = current[0].changed(**given) if current else typed_objective(given)
    also = [
        {f: t.strip() for f, t in zip(_FIELDS, text.split(";"), strict=False) if t.strip()}
        for text in options.pop("also")
    ]
    return first, *(list(map(typed_objective, also)) or current[1:])
