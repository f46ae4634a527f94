"""What a campaign has been told and has asked for. Records are frozen; edits make new ones."""

import math
from dataclasses import dataclass, field
from typing import Literal

from molspace.campaigns.settings import Objective, Settings
from molspace.errors import MolspaceError
from molspace.tables.numbers import LARGEST, format_number

Status = Literal["pending", "measured", "failed", "unavailable", "skipped"]
MAX_EXPERIMENTS = 5_000
MAX_NOTE_LENGTH = 10_000


@dataclass(frozen=True)
class Reading:
    """A value; with a `bound`, the detection limit that the true value is below or above."""

    value: float
    bound: Literal["", "<", ">"] = ""
    error: float | None = None

    def __post_init__(self) -> None:
        if not abs(self.value) <= LARGEST:
            raise MolspaceError(f"{self.value} is not a measured value. Give a finite number.")
        if self.error is not None and not (math.isfinite(self.error) and self.error >= 0):
            raise MolspaceError("An error is a standard deviation: a number, zero or more.")

    def __str__(self) -> str:
        error = "" if self.error is None else f" ± {self.error:.15g}"
        return f"{self.bound}{self.value:.15g}{error}"

    def check_scale(self, objective: Objective) -> None:
        if objective.scale == "log" and self.value <= 0:
            raise MolspaceError(
                f"{objective.name} is on a log scale, so it must be above zero, and {self} is not. "
                "If nothing was detected, give the detection limit, like <0.01."
            )


@dataclass(frozen=True)
class Forecast:
    """A prediction with its 95% interval for a new measurement, in the user's unit."""

    mean: float
    low: float
    high: float

    def describe(self, objective: Objective) -> str:
        """With as many digits as it takes to tell the ends apart."""
        size, width = max(abs(self.low), abs(self.high)), self.high - self.low
        digits = next((d for d in range(3, 9) if width >= size * 10.0 ** (2 - d)), 9)
        ends = f"{format_number(self.low, digits)} to {objective.show(self.high, digits)}"
        return f"{objective.show(self.mean, digits)} (95% interval {ends})"


@dataclass(frozen=True)
class Suggestion:
    """`improvement` is the expected gain on the best so far, for a single property."""

    molecule: str
    reason: str
    forecasts: dict[str, Forecast] = field(default_factory=dict)
    improvement: float | None = None


@dataclass(frozen=True)
class Result:
    """What came of one experiment. `readings` are by objective name, and may leave some out."""

    status: Status
    readings: dict[str, Reading] = field(default_factory=dict)
    note: str = ""
    date: str = ""

    def __post_init__(self) -> None:
        if (self.status == "measured") != bool(self.readings):
            raise MolspaceError("Give a value, or say that it failed, is unavailable or skipped.")
        if len(self.note) > MAX_NOTE_LENGTH:
            raise MolspaceError(f"A note holds at most {MAX_NOTE_LENGTH:,} characters.")

    def __str__(self) -> str:
        return ", ".join(f"{n} {reading}" for n, reading in self.readings.items()) or self.status


PENDING = Result("pending")


@dataclass(frozen=True)
class Experiment:
    number: int
    molecule: str
    result: Result = PENDING
    suggestion: Suggestion | None = None
    # The batch that asked for it; 0 if none did.
    round: int = 0
    # Suggested only because nothing was pending, so a change of data may replace it.
    provisional: bool = False
    # Its place in the order of results, which need not be the order of suggestions.
    arrival: int = 0
    # The row that it was imported from, by which a repeated import knows it after a correction.
    imported: Result | None = None

    @property
    def is_pending(self) -> bool:
        return self.result.status == "pending"


@dataclass(frozen=True)
class Header:
    """`pool` is the digest of the campaign's own copy of `library`."""

    name: str
    library: str
    pool: str
    settings: Settings
    archived: bool = False


@dataclass(frozen=True)
class State:
    """`next_number` only grows, so a number never comes to mean another molecule."""

    header: Header
    experiments: tuple[Experiment, ...] = ()
    next_number: int = 1

    @property
    def settings(self) -> Settings:
        return self.header.settings

    @property
    def pending(self) -> list[Experiment]:
        return [experiment for experiment in self.experiments if experiment.is_pending]

    @property
    def finished(self) -> list[Experiment]:
        return sorted((e for e in self.experiments if not e.is_pending), key=lambda e: e.arrival)

    def experiment(self, number: int) -> Experiment:
        for experiment in self.experiments:
            if experiment.number == number:
                return experiment
        raise MolspaceError(f"'{self.header.name}' has no experiment {number}.")


@dataclass(frozen=True)
class Difference:
    """Enough about a change to take it back: each touched record, before and after."""

    header: tuple[Header, Header] | None = None
    experiments: tuple[tuple[Experiment | None, Experiment | None], ...] = ()


@dataclass(frozen=True)
class AuditEntry:
    number: int
    time: str
    action: str
    summary: str
    difference: Difference
    undoes: int | None = None
