"""The cells of an Excel workbook as the text that Excel shows."""

import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any
from zipfile import BadZipFile

from molspace.errors import MolspaceError
from molspace.tables.files import File

Row = tuple[int, list[str]]


def sheet_rows(file: File) -> dict[str, Iterator[Row]]:
    import openpyxl

    if file.suffix not in (".xlsx", ".xlsm"):
        raise MolspaceError(f"Save {file.name} as .xlsx or CSV, which molspace reads.")
    with _workbook_errors(file):
        book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
    return {sheet.title: _rows(sheet, file) for sheet in book.worksheets}


def _rows(sheet: Any, file: File) -> Iterator[Row]:
    with _workbook_errors(file):
        # Some programs state a sheet's size wrongly, and openpyxl would stop there.
        sheet.reset_dimensions()
        for line, row in enumerate(sheet.iter_rows(), 1):
            yield line, list(map(_cell_text, row))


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
