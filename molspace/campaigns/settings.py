"""What a campaign is after, and how it searches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from molspace.errors import MolspaceError
from molspace.libraries.filters import Filters
from molspace.tables.numbers import format_number, parse_number
from molspace.tables.reading import heading_key, split_unit

GOALS = ("max", "min", "target", "limit")
SCALES = ("linear", "log")
STRATEGIES = ("default", "paper", "paper-images", "random")
REPRESENTATIONS = ("profile", "structure", "topology")
MAX_OBJECTIVES = 4
MAX_NAME_LENGTH = 200
# The other columns of a results file.
_RESERVED = {"molecule", "id", "name", "cas", "smiles", "status", "date", "note", "experiment"}


def check_choice(what: str, value: object, options: tuple[str, ...]) -> None:
    if value not in options:
        raise MolspaceError(f"The {what} must be one of {', '.join(options)}; not '{value}'.")


def checked_name(name: str, of: str) -> str:
    name = " ".join(str(name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise MolspaceError(f"Give the {of} a name of 1 to {MAX_NAME_LENGTH} characters.")
    return name


@dataclass(frozen=True)
class Objective:
    """A measured property.

    With the goal "target", `low` and `high` are the range to hit, or `low` the single value.
    With any other goal they are limits, and "limit" asks for nothing more than staying within them.
    """

    name: str
    goal: str = "max"
    unit: str = ""
    scale: str = "linear"
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", checked_name(self.name, "property"))
        object.__setattr__(self, "unit", str(self.unit or "").strip())
        check_choice("goal", self.goal, GOALS)
        check_choice("scale", self.scale, SCALES)
        if heading_key(self.name) in _RESERVED:
            raise MolspaceError(f"'{self.name}' names another column of results. Choose another.")
        if self.goal == "target" and self.high is None:
            object.__setattr__(self, "high", self.low)
        bounds = {end: float(b) for end in ("low", "high") if (b := getattr(self, end)) is not None}
        for end, bound in bounds.items():
            object.__setattr__(self, end, bound)
            if not math.isfinite(bound) or (self.scale == "log" and bound <= 0):
                raise MolspaceError("Limits must be finite, and above zero on a log scale.")
        if len(bounds) < {"target": 2, "limit": 1}.get(self.goal, 0):
            raise MolspaceError(f"Give the {self.goal} for {self.name} a value or a range.")
        if bounds.get("low", -math.inf) > bounds.get("high", math.inf):
            raise MolspaceError(f"The lower end for {self.name} is above the upper end.")

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def has_limits(self) -> bool:
        return self.goal != "target" and (self.low, self.high) != (None, None)

    @property
    def inconclusive_bounds(self) -> set[str]:
        """Detection limits that cannot show a molecule to be good, as '<5' when maximising."""
        wants_high = self.goal in ("max", "target") or self.low is not None
        wants_low = self.goal in ("min", "target") or self.high is not None
        return {bound for bound, wanted in (("<", wants_high), (">", wants_low)) if wanted}

    def show(self, value: float, digits: int = 4) -> str:
        return f"{format_number(value, digits)} {self.unit}".strip()

    def describe(self) -> str:
        ends = [self.show(end) for end in (self.low, self.high) if end is not None]
        span = " to ".join(dict.fromkeys(ends))
        if len(ends) == 1:
            span = f"at {'least' if self.high is None else 'most'} {span}"
        if self.goal in ("target", "limit"):
            return f"{'Bring' if self.goal == 'target' else 'Keep'} {self.name}: {span}"
        verb = "Maximise" if self.goal == "max" else "Minimise"
        return f"{verb} {self.name}" + (f", kept {span}" if span else "")

    def changed(self, **fields: Any) -> "Objective":
        # A target is no limit, and a new target value is not the start of the old range.
        was, becomes = (goal == "target" for goal in (self.goal, fields.get("goal", self.goal)))
        if was != becomes or (becomes and "low" in fields):
            fields = {"low": None, "high": None} | fields
        return typed_objective(vars(self) | fields)

    def answers_to(self, heading: str) -> bool:
        names = {heading_key(self.name), heading_key(self.heading)}
        bare = heading_key(split_unit(self.name)[0])
        if not heading_key(self.name):
            return heading in (self.name, self.heading)
        return (
            heading_key(heading) in {*names, bare} or heading_key(split_unit(heading)[0]) in names
        )


def typed_objective(fields: dict[str, Any]) -> Objective:
    """From fields whose limits may be text or empty."""
    ends = {end: fields.get(end) for end in ("low", "high")}
    ends = {
        end: (parse_number(v) if v.strip() else None) if isinstance(v, str) else v
        for end, v in ends.items()
    }
    complete: dict[str, Any] = {"name": "", **fields, **ends}
    return Objective(**complete)


def as_objectives(given: str | Objective | Sequence[str | Objective]) -> tuple[Objective, ...]:
    listed = [given] if isinstance(given, str | Objective) else given
    return tuple(Objective(each) if isinstance(each, str) else each for each in listed)


@dataclass(frozen=True)
class Settings:
    """`exploration` scales the model's uncertainty: 0 takes the best predictions, 1 is balanced."""

    objectives: tuple[Objective, ...]
    strategy: str = "default"
    seed: int = 0
    exploration: float = 1.0
    filters: Filters = field(default_factory=Filters)
    cost_column: str = ""
    representations: tuple[str, ...] = ("profile", "structure")

    def __post_init__(self) -> None:
        for name, kind in (("objectives", tuple), ("representations", tuple), ("seed", int)):
            object.__setattr__(self, name, kind(getattr(self, name)))
        object.__setattr__(self, "cost_column", self.cost_column or "")
        if not isinstance(self.filters, Filters):
            object.__setattr__(self, "filters", Filters(**(self.filters or {})))
        object.__setattr__(self, "exploration", float(self.exploration))
        check_choice("strategy", self.strategy, STRATEGIES)
        for representation in self.representations or ("",):
            check_choice("representation", representation, REPRESENTATIONS)
        if not 0 <= self.exploration <= 4:
            raise MolspaceError("Exploration must be between 0 and 4.")
        if not 0 <= self.seed < 2**63:
            raise MolspaceError("The seed must be a whole number, zero or more.")
        if not self.optimised or len(self.objectives) > MAX_OBJECTIVES:
            raise MolspaceError(
                f"A campaign has 1 to {MAX_OBJECTIVES} properties, and at least one of them is to "
                "be maximised, minimised or brought to a target."
            )
        if len({heading_key(o.name) or o.name for o in self.objectives}) < len(self.objectives):
            raise MolspaceError("Two properties have the same name.")
        if self.strategy.startswith("paper") and not self.is_simple:
            raise MolspaceError("The papers' methods maximise or minimise one property only.")

    @property
    def optimised(self) -> tuple[Objective, ...]:
        return tuple(objective for objective in self.objectives if objective.goal != "limit")

    @property
    def is_simple(self) -> bool:
        first, *others = self.objectives
        return not others and first.goal in ("max", "min") and not first.has_limits

    def objective(self, name: str | None = None) -> Objective:
        """The objective of that name, or else the first."""
        for objective in self.objectives:
            if name in (None, objective.name):
                return objective
        known = ", ".join(objective.name for objective in self.objectives)
        raise MolspaceError(f"'{name}' is not a property of this campaign, which has: {known}.")

    def changed(self, **changes: Any) -> "Settings":
        """With other fields; goal, scale, unit, low and high are those of the first objective."""
        own = {k: changes.pop(k) for k in ("goal", "scale", "unit", "low", "high") if k in changes}
        if unknown := set(changes) - set(vars(self)):
            raise MolspaceError(f"There is no setting called {', '.join(sorted(unknown))}.")
        first, *others = as_objectives(changes.pop("objectives", None) or self.objectives)
        return replace(self, objectives=(first.changed(**own), *others), **changes)

    def describe(self) -> str:
        return "; ".join(objective.describe() for objective in self.objectives)

    def describe_in_full(self) -> str:
        """With all else that decides the suggestions, for the record."""
        sentences = [self.describe()]
        if filters := self.filters.describe():
            sentences.append(f"Filters: {'; '.join(filters)}")
        if self.cost_column:
            sentences.append(f"Cost: {self.cost_column}")
        sentences.append(f"Strategy '{self.strategy}', exploration {self.exploration:g}")
        return ". ".join(sentences)
