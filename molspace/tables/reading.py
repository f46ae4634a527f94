"""Find the table in a CSV, TSV or Excel file, as text cells that remember their line."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import pandas as pd

from molspace.errors import MolspaceError
from molspace.tables.files import File
from molspace.tables.numbers import is_number
from molspace.tables.workbooks import Row, sheet_rows, tidy
from molspace.tables.writing import unguard

MAX_ROWS = 1_000_000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_SEPARATORS = "\t;,|"
_ROWS_INSPECTED = 60
_UNIT = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]\s*")

CellTest = Callable[[str], bool]


@dataclass(frozen=True)
class Table:
    """`cells` is indexed by line. `faults` names the lines that do not fit the header."""

    cells: pd.DataFrame
    faults: dict[int, str]


def heading_key(heading: str) -> str:
    """A heading without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def split_unit(heading: str) -> tuple[str, str]:
    """'density (g/mL)' gives ('density', 'g/mL')."""
    match = _UNIT.fullmatch(heading.replace("（", "(").replace("）", ")"))
    return (match[1], match[2].strip()) if match and match[1] else (heading, "")


def check_row_count(count: int, name: str) -> None:
    if count > MAX_ROWS:
        raise MolspaceError(f"{name} has more than {MAX_ROWS:,} rows, the limit. Split it.")


def read_tables(
    file: File, is_heading: CellTest, is_data: CellTest = is_number
) -> dict[str, Table]:
    """By sheet, longest first, the tables whose header has a cell that `is_heading` knows.

    If there is none, the first full row is a header, unless `is_data` knows one of its cells.
    """
    workbook = file.suffix in WORKBOOK_SUFFIXES
    layouts = (
        {n: _filled(rows) for n, rows in sheet_rows(file).items()}
        if workbook
        else _splittings(file)
    )
    tops = {
        name: top for name, rows in layouts.items() if (top := list(islice(rows, _ROWS_INSPECTED)))
    }
    if not tops:
        raise MolspaceError(f"{file.name} is empty.")
    merits = {name: _merit(top, is_heading) for name, top in tops.items()}
    known = [name for name, merit in merits.items() if workbook and merit[0]]
    tables = {}
    for name in known or [max(merits, key=merits.__getitem__)]:
        headings, first = _header(tops[name], is_heading, is_data)
        tables[name] = _body(headings, chain(tops[name][first:], layouts[name]))
        check_row_count(len(tables[name].cells), file.name)
    return dict(sorted(tables.items(), key=lambda named: -len(named[1].cells)))


def _splittings(file: File) -> dict[str, Iterator[Row]]:
    check_row_count(file.data.count(b"\n") - _ROWS_INSPECTED, file.name)
    lines = io.StringIO(file.text(), newline=None).readlines()
    return {mark: _filled(_split_lines(lines, mark, file.name)) for mark in _SEPARATORS}


def _split_lines(lines: list[str], separator: str, name: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and "".join(lines[line - 1 : reader.line_num]).count('"') % 2:
                # An unclosed quote would swallow the rows after it, so take them as they stand.
                for number in range(line, reader.line_num + 1):
                    yield number, [cell.strip() for cell in lines[number - 1].split(separator)]
            else:
                yield line, [unguard(tidy(cell)) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise MolspaceError(f"{name}, line {line}: {error}. Is a quote left open?") from error


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(row[1]))


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _known_header(top: list[Row], is_heading: CellTest) -> int | None:
    known = [i for i, (_, cells) in enumerate(top) if any(map(is_heading, cells))]
    known = [i for i in known if i == known[0] or not _holds_values(top[i][1])]
    # The widest, because "Name; solvent screen" above the table is not its header.
    return max(known, key=lambda i: _width(top[i][1]), default=None)


def _holds_values(cells: list[str]) -> bool:
    # A header may hold a whole grid of numbers, the bins of a profile, but not just a few.
    return 0 < sum(map(is_number, cells)) < 10


def _merit(top: list[Row], is_heading: CellTest) -> tuple[int, float]:
    """How well these rows make a table: first by a known header, then by regular width."""
    header = _known_header(top, is_heading)
    if header is not None:
        return _width(top[header][1]), 0
    width, count = Counter(len(cells) for _, cells in top).most_common(1)[0]
    return 0, count / len(top) if width > 1 and count > 0.8 * len(top) else 0


def _header(top: list[Row], is_heading: CellTest, is_data: CellTest) -> tuple[list[str], int]:
    position = _known_header(top, is_heading)
    if position is None:
        usual = Counter(_width(cells) for _, cells in top).most_common(1)[0][0]
        position = next(i for i, (_, cells) in enumerate(top) if _width(cells) >= usual)
        if usual == 1 or any(is_data(cell) for cell in top[position][1] if cell):
            return [""] * max(len(cells) for _, cells in top), 0
    first, *others = top[position][1]
    return [first.removeprefix("# ").strip(), *others], position + 1


def _body(headings: list[str], rows: Iterable[Row]) -> Table:
    width = len(headings)
    named = max((i + 1 for i, heading in enumerate(headings) if heading), default=width)
    kept: dict[int, list[str]] = {}
    faults = {}
    for line, cells in rows:
        if cells[0].startswith("# ") and _width(cells) == 1:
            continue
        if any(cells[width:]):
            faults[line] = (
                f"It has {len(cells)} cells and the header has {named}. "
                "A decimal comma or a comma in a name needs quotes around it."
            )
        else:
            kept[line] = cells[:width] + [""] * (width - len(cells))
    table = pd.DataFrame(list(kept.values()), list(kept), _distinct(headings), dtype=object)
    used = [bool(heading) or table.iloc[:, i].any() for i, heading in enumerate(headings)]
    return Table(table.loc[:, used], faults)


def _distinct(headings: list[str]) -> list[str]:
    names: list[str] = []
    for number, heading in enumerate(headings, 1):
        name = heading or f"column {number}"
        names.append(f"{name} (column {number})" if name in names else name)
    return names
