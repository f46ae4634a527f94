"""What a chemist types as the outcome of an experiment."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from molspace.campaigns.records import Reading, Result, Status
from molspace.campaigns.settings import Objective, Settings
from molspace.errors import MolspaceError
from molspace.tables.numbers import parse_number

_STATUS_WORDS: dict[str, Status] = {"failed": "failed", "fail": "failed", "failure": "failed"}
_STATUS_WORDS |= {"unavailable": "unavailable", "not available": "unavailable"}
_STATUS_WORDS |= {"skipped": "skipped", "skip": "skipped"}
_BOUNDS = {"<": "<", "≤": "<", "＜": "<", ">": ">", "≥": ">", "＞": ">"}
_PLUS_MINUS = re.compile(r"±|\+/?-")


def status_word(text: object) -> Status | None:
    return _STATUS_WORDS.get(text.strip(" .").casefold()) if isinstance(text, str) else None


def same_unit(first: str, second: str) -> bool:
    def plain(unit: str) -> str:
        unit = unicodedata.normalize("NFKC", unit.replace("º", "°"))
        # Letter case matters only for m: milli, metre, mega and molar.
        return re.sub(r"[\s°_]|deg", "", "".join(c if c == "M" else c.casefold() for c in unit))

    return plain(first) == plain(second)


def number_parts(text: str, objective: Objective) -> tuple[Any, list[str]]:
    """The bound, and the value and its error as text, without the objective's own unit."""
    text = text.strip()
    if objective.unit and text.endswith(objective.unit) and not objective.unit.isdigit():
        text = text.removesuffix(objective.unit) or text
    bound = _BOUNDS.get(text[:1], "")
    return bound, _PLUS_MINUS.split(text[1:].removeprefix("=") if bound else text, maxsplit=1)


def parse_reading(value: object, objective: Objective, decimal: str | None = None) -> Reading:
    """From a number, or text such as '3,14', '<0.01' or '5.1 ± 0.2'."""
    if isinstance(value, Real) and not isinstance(value, bool):
        reading = Reading(float(value))
    else:
        bound, parts = number_parts(str(value), objective)
        if parts[0].strip() and not re.search(r"\d", parts[0]):
            raise MolspaceError(
                f"'{str(value).strip()}' is not a number. Type one like 12.5, a detection limit "
                "like <0.01, or failed, unavailable or skipped."
            )
        number, *error = (parse_number(part, decimal) for part in parts)
        reading = Reading(number, bound, *error)
    reading.check_scale(objective)
    return reading


def _is_given(value: object) -> bool:
    return (
        value is not None
        and str(value).strip() != ""
        and not (isinstance(value, float) and math.isnan(value))
    )


def parse_result(value: object, settings: Settings, error: object = None) -> Result:
    """From one outcome, or from a mapping of property names to outcomes with some left out."""
    if status := status_word(value):
        return Result(status)
    if not isinstance(value, Mapping):
        if len(settings.objectives) > 1:
            names = ", ".join(objective.name for objective in settings.objectives)
            raise MolspaceError(f"Say which property each value is for: {names}.")
        value = {settings.objective().name: value}
    elif len(value) > 1:
        value = {name: v for name, v in value.items() if _is_given(v)}
    # One property may fail while another is measured; it is then just missing.
    statuses = [status for v in value.values() if (status := status_word(v))]
    readings = {
        name: parse_reading(v, settings.objective(name))
        for name, v in value.items()
        if not status_word(v)
    }
    return _with_errors(
        Result("measured" if readings or not statuses else statuses[0], readings), error
    )


def corrected(old: Result, settings: Settings, value: object, error: object) -> Result:
    """`old` with the given values replaced. Given as None or '', a property's value is cleared."""
    if value is None:
        return _with_errors(old, error)
    if isinstance(value, Mapping):
        kept = {name: reading for name, reading in old.readings.items() if name not in value}
        if kept and not any(map(_is_given, value.values())):
            return replace(old, readings=kept)
    else:
        names = {objective.name for objective in settings.objectives}
        kept = {n: r for n, r in old.readings.items() if n not in names and not status_word(value)}
    new = parse_result(value, settings, error)
    readings = kept | new.readings
    for name, reading in () if isinstance(value, Mapping) else new.readings.items():
        if reading.error is None and name in old.readings:
            readings[name] = replace(reading, error=old.readings[name].error)
    return replace(old, status="measured" if readings else new.status, readings=readings)


def _with_errors(result: Result, error: object) -> Result:
    if error is None:
        return result
    errors = error if isinstance(error, Mapping) else dict.fromkeys(result.readings, error)
    if not errors or set(errors) - set(result.readings):
        raise MolspaceError("An error needs the value that it belongs to.")
    stated = {n: replace(result.readings[n], error=parse_number(str(e))) for n, e in errors.items()}
    return replace(result, readings=result.readings | stated)
