"""Read a spreadsheet of results: match its molecules and read its values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from molspace.campaigns.outcomes import number_parts, parse_reading, same_unit, status_word
from molspace.campaigns.records import MAX_EXPERIMENTS, Result
from molspace.campaigns.settings import Objective, Settings
from molspace.errors import MolspaceError
from molspace.libraries.importing.columns import named_column, role_of
from molspace.libraries.library import Library
from molspace.libraries.lookup import IDENTIFIERS, identify
from molspace.tables.dates import day_comes_first, parse_date
from molspace.tables.files import Source, open_file
from molspace.tables.numbers import decimal_mark, is_blank, is_number, parse_number
from molspace.tables.reading import heading_key, read_tables, split_unit

_KINDS = {"id": ("id",), "cas": ("cas",), "structure": ("smiles",), "name": IDENTIFIERS}
_OTHER_HEADINGS = {
    "value": ("value", "result", "measurement"),
    "error": ("error", "sd", "std", "stdev", "uncertainty"),
    "unit": ("unit", "units"),
    "status": ("status", "outcome"),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks"),
    "date": ("date", "measuredon", "datemeasured"),
}
_PLAIN_STATUSES = {"", "measured", "done", "ok", "complete", "completed", "pending", "planned"}


@dataclass(frozen=True)
class Row:
    """A line of the file. It has a `fault`, a `result`, or neither if its value is left empty."""

    line: int
    molecule: str = ""
    result: Result | None = None
    fault: str = ""


def read_results(
    source: Source, library: Library, settings: Settings, columns: Mapping[str, str] | None = None
) -> list[Row]:
    """`columns` may name the heading for "molecule" and for each property."""
    file, chosen = open_file(source), dict(columns or {})
    wanted = set(map(heading_key, chosen.values()))
    tables = read_tables(file, lambda cell: bool(role_of(cell)) or heading_key(cell) in wanted)
    holding = [
        sheet
        for sheet, table in tables.items()
        if any(
            heading_key(h) in wanted or o.answers_to(h)
            for h in table.cells
            for o in settings.objectives
        )
    ]
    if len(holding) > 1:
        raise MolspaceError(
            f"The sheets {' and '.join(holding)} both hold results. Put them in one."
        )
    table = tables[next(iter(holding or tables))]
    if len(table.cells) > 10 * MAX_EXPERIMENTS:
        raise MolspaceError(f"A campaign holds at most {MAX_EXPERIMENTS:,} experiments.")
    reader = _RowReader(table.cells, library, settings, chosen)
    rows = [Row(line, fault=fault) for line, fault in table.faults.items()]
    for position, (line, cells) in enumerate(table.cells.to_dict("index").items()):
        try:
            if position or not reader.is_units_row(cells):
                rows.append(reader.read(line, cells))
        except MolspaceError as error:
            rows.append(Row(line, fault=str(error)))
    return sorted(rows, key=lambda row: row.line)


def headings_of(source: Source) -> list[str]:
    tables = read_tables(open_file(source), lambda cell: bool(role_of(cell)))
    return list(dict.fromkeys(heading for table in tables.values() for heading in table.cells))


class _RowReader:
    def __init__(
        self, cells: pd.DataFrame, library: Library, settings: Settings, chosen: dict[str, str]
    ) -> None:
        self._library = library
        chosen = {role: named_column(cells, heading) for role, heading in chosen.items()}
        self._other = {
            role: next((h for h in cells if heading_key(split_unit(h)[0]) in known), "")
            for role, known in _OTHER_HEADINGS.items()
        }
        self._values = _value_columns(cells, settings, chosen, self._other["value"])
        self._errors = {o: self._error_column(cells, o) for o in self._values}
        self._identifiers = {h: _KINDS[role] for h in cells if (role := role_of(h))}
        if "molecule" in chosen:
            self._identifiers = {chosen["molecule"]: IDENTIFIERS}
        if not self._identifiers:
            raise MolspaceError(
                "No column names the molecules. Head one 'molecule', 'id', 'name', 'cas' or "
                f"'smiles'. The columns are: {'; '.join(cells)}."
            )
        self._decimal = decimal_mark(
            part
            for objective, heading in self._values.items()
            for cell in (*cells[heading], *cells.get(self._errors[objective], ()))
            for part in number_parts(cell, objective)[1]
        )
        self._day_first = day_comes_first(cells.get(self._other["date"], ()))

    def _error_column(self, cells: pd.DataFrame, objective: Objective) -> str:
        own = {heading_key(f"{objective.name} {word}") for word in _OTHER_HEADINGS["error"]}
        shared = self._other["error"] if len(self._values) == 1 else ""
        heading = next(
            (h for h in cells if {heading_key(h), heading_key(split_unit(h)[0])} & own), shared
        )
        unit = "" if heading_key(heading) in own else split_unit(heading)[1]
        if unit and not same_unit(unit, objective.unit) and (objective.unit or unit == "%"):
            raise MolspaceError(f"'{heading}' must be in the unit of {objective.name}. Convert it.")
        return heading

    def is_units_row(self, cells: dict[str, str]) -> bool:
        units = {o: cells[heading].strip("()[]") for o, heading in self._values.items()}
        named = any(not is_blank(cells[heading]) for heading in self._identifiers)
        if named or any(map(is_number, units.values())):
            return False
        for objective, unit in units.items():
            _check_unit("" if is_blank(unit) else unit, objective)
        return True

    def read(self, line: int, cells: dict[str, str]) -> Row:
        result = self._result(cells)
        if result is None:
            return Row(line)
        given = [(cells[h], kinds) for h, kinds in self._identifiers.items() if cells[h]]
        return Row(line, identify(self._library, given), result)

    def _result(self, cells: dict[str, str]) -> Result | None:
        said = [cells.get(self._other["status"], ""), *(cells[h] for h in self._values.values())]
        status = next(filter(None, map(status_word, said)), None)
        if not status and said[0].casefold() not in _PLAIN_STATUSES:
            raise MolspaceError(
                f"'{said[0]}' is no status. Write measured, failed, unavailable or skipped."
            )
        readings = {}
        for objective, heading in self._values.items():
            if not is_blank(cells[heading]) and not status_word(cells[heading]):
                reading = parse_reading(cells[heading], objective, self._decimal)
                if not is_blank(error := cells.get(self._errors[objective], "")):
                    reading = replace(reading, error=parse_number(error, self._decimal))
                readings[objective.name] = reading
                if len(self._values) == 1:
                    _check_unit(cells.get(self._other["unit"], ""), objective)
        if readings and status_word(said[0]):
            raise MolspaceError(f"It has a value and also the status '{said[0]}'. Clear one.")
        if readings:
            status = "measured"
        if status is None and (word := next((c for c in said[1:] if re.search(r"\w", c)), "")):
            raise MolspaceError(
                f"'{word}' is no value. Leave it empty, or write failed, unavailable or skipped."
            )
        if status is None:
            return None
        date = cells.get(self._other["date"], "")
        date = "" if is_blank(date) else parse_date(date, self._day_first)
        return Result(status, readings, cells.get(self._other["note"], ""), date)


def _value_columns(
    cells: pd.DataFrame, settings: Settings, chosen: dict[str, str], generic: str
) -> dict[Objective, str]:
    found = {}
    for objective in settings.objectives:
        bare = {h: re.sub(r" \(column \d+\)$", "", h) for h in cells}
        headings = [h for h in cells if objective.answers_to(bare[h])]
        if objective.name in chosen:
            headings = [chosen[objective.name]]
        elif not headings and generic and len(settings.objectives) == 1:
            headings = [generic]
        if len(headings) > 1:
            raise MolspaceError(
                f"{' and '.join(headings)} both look like {objective.name}. Keep one."
            )
        if headings:
            unit = split_unit(bare[headings[0]])[1]
            # A heading in capitals has lost the difference between milli and mega.
            shouted = headings[0].isupper() and unit == objective.unit.upper()
            if not shouted and not (objective.unit and headings[0].endswith(f"({objective.unit})")):
                _check_unit(unit, objective)
            found[objective] = headings[0]
    if not found:
        names = " or ".join(f"'{objective.name}'" for objective in settings.objectives)
        raise MolspaceError(f"No column is headed {names}. The columns are: {'; '.join(cells)}.")
    return found


def _check_unit(unit: str, objective: Objective) -> None:
    if unit and objective.unit and not same_unit(unit, objective.unit):
        raise MolspaceError(
            f"The file has {objective.name} in {unit}, and the campaign in {objective.unit}. "
            "Convert the values, or correct the heading."
        )
