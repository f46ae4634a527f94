"""The cells of an Excel workbook as the text that Excel shows."""

import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import cache
from typing import Any
from zipfile import BadZipFile

from molspace.errors import MolspaceError
from molspace.tables.files import File

Row = tuple[int, list[str]]
_NO_RESULT = "a formula with no saved result: open and save the file in a spreadsheet"


def sheet_rows(file: File) -> dict[str, Iterator[Row]]:
    import openpyxl

    if file.suffix not in (".xlsx", ".xlsm"):
        raise MolspaceError(f"Save {file.name} as .xlsx or CSV, which molspace reads.")

    @cache
    def book(results: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=results)

    def cells(title: str, results: bool) -> Iterator[tuple[int, Any]]:
        sheet = book(results)[title]
        # Some programs state a sheet's size wrongly, and openpyxl would stop there.
        sheet.reset_dimensions()
        yield from enumerate(sheet.iter_rows(), 1)

    def rows(title: str) -> Iterator[Row]:
        # openpyxl gives formulas or their results, so a sheet that has formulas is read twice.
        computed = cells(title, True)
        with _workbook_errors(file):
            for line, written in cells(title, False):
                shown = written
                if any(cell.data_type == "f" for cell in written):
                    shown = next(row for number, row in computed if number == line)
                yield line, list(map(_shown_text, written, shown))

    with _workbook_errors(file):
        return {sheet.title: rows(sheet.title) for sheet in book(False).worksheets}


def _shown_text(written: Any, shown: Any) -> str:
    # A formula that gives empty text has the type 'str'.
    if written.data_type == "f" and shown.value is None and shown.data_type == "n":
        return _NO_RESULT
    return _cell_text(shown)


@contextmanager
def _workbook_errors(file: File) -> Iterator[None]:
    try:
        yield
    except (KeyError, ValueError, TypeError, OSError, SyntaxError, BadZipFile, zlib.error) as error:
        raise MolspaceError(f"{file.name} is not a readable workbook: {error}.") from error


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool):
        # Excel shows 45% and stores 0.45, but a % in quotes is only a label.
        percent = "%" in re.sub(r'".*?"|\\.', "", cell.number_format)
        text = f"{100 * value:.15g}" if percent else repr(value).removesuffix(".0")
        # A stored number is never ambiguous, whatever the text cells around it look like.
        return text + "0" * bool(re.fullmatch(r"-?\d+\.\d{3}", text)) + "%" * percent
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else tidy(str(value))


def tidy(cell: str) -> str:
    plain = cell if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    return plain.strip()
