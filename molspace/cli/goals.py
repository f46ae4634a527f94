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
    first = (vars(current[0]) if current else {}) | {
        k: v for k, v in given.items() if v is not None
    }
    if "name" not in first:
        raise click.UsageError("Name the property with --objective.")
    if given["low"] is not None and given["high"] is None and first.get("goal") == "target":
        first["high"] = None
    if current and current[0].goal == "target" != first["goal"]:
        first |= {end: given[end] for end in ("low", "high")}
    also = [
        {f: t.strip() for f, t in zip(_FIELDS, text.split(";"), strict=False) if t.strip()}
        for text in options.pop("also")
    ]
    return typed_objective(first), *(list(map(typed_objective, also)) or current[1:])
