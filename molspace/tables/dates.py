"""Dates as people write them, without guessing between day and month."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from dateutil import parser

from molspace.errors import MolspaceError

_TWO_NUMBERS_FIRST = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
_EXCEL_SERIAL = re.compile(r"[2-7]\d{4}([.,]\d+)?")


def day_comes_first(column: Iterable[str]) -> bool | None:
    """What a column's unambiguous dates say about its order, if they agree."""
    orders = {order for text in column if (order := _order(text)) is not None}
    return orders.pop() if len(orders) == 1 else None


def parse_date(text: str, day_first: bool | None = None) -> str:
    """The ISO form of a date."""
    text = text.strip()
    if _EXCEL_SERIAL.fullmatch(text):
        return (date(1899, 12, 30) + timedelta(int(text[:5]))).isoformat()
    numbers = _TWO_NUMBERS_FIRST.match(text)
    order = day_first if _order(text) is None else _order(text)
    if numbers and order is None and int(numbers[1]) != int(numbers[3]):
        raise MolspaceError(f"'{text}' could be day or month first. Write it like 2026-03-14.")
    try:
        # Two defaults reveal a part that the text leaves out.
        found = {
            parser.parse(text, default=default, dayfirst=bool(numbers and order), ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
        (moment,) = found
    except (ValueError, OverflowError) as error:
        raise MolspaceError(f"'{text}' is not a date. Write it like 2026-03-14.") from error
    return str(moment.date().isoformat())


def _order(text: str) -> bool | None:
    numbers = _TWO_NUMBERS_FIRST.match(text.strip())
    if not numbers:
        return None
    if int(numbers[3]) > 12:
        return False
    # Only day-first countries write dates with points.
    return True if int(numbers[1]) > 12 or numbers[2] == "." else None
