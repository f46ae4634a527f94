"""Tables as CSV and Excel files in which text can never run as a formula."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from molspace.errors import MolspaceError
from molspace.paths import replacing

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guard(cell: object) -> object:
    """Mark text that a spreadsheet would evaluate with the apostrophe that keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def with_index_column(table: pd.DataFrame) -> pd.DataFrame:
    """A named index, such as the ids, is data; a bare one only counts rows."""
    return table.reset_index() if table.index.name else table


def csv_bytes(table: pd.DataFrame) -> bytes:
    safe = table.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else c.map(guard))
    # The byte-order mark makes Excel read the file as UTF-8.
    return bytes(safe.rename(columns=guard).to_csv(index=False).encode("utf-8-sig"))


def excel_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.add_write_handler(str, _write_text)
            sheet.write_row(0, 0, list(table.columns), bold)
            cells = table.astype(object).where(table.notna(), None)
            for row, values in enumerate(cells.itertuples(index=False), 1):
                sheet.write_row(row, 0, values)
            sheet.freeze_panes(1, 0)
            sheet.autofit(300)
    return buffer.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    return sheet.write_string(row, column, text, *style) if text else 0


def save(path: Path, data: bytes) -> None:
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(data)
    except OSError as error:
        raise MolspaceError(f"Cannot write {path}: {error.strerror}.") from error


def save_table(path: Path, table: pd.DataFrame) -> None:
    excel = path.suffix.lower() == ".xlsx"
    save(path, excel_bytes({"Table": table}) if excel else csv_bytes(table))
