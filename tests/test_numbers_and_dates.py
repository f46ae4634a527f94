import pytest
from hypothesis import given
from hypothesis import strategies as st

from molspace import MolspaceError
from molspace.tables.dates import day_comes_first, parse_date
from molspace.tables.numbers import parse_column, parse_number
from molspace.tables.writing import guard, unguard


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-9", 1e-9), ("-3.5", -3.5), ("−3.5", -3.5), ("3,14", 3.14), ("0,123", 0.123),
        ("1.234", 1.234), ("1,234.5", 1234.5), ("1.234,5", 1234.5), ("1 234,5", 1234.5),
        ("1,234,567", 1234567), ("1,2345", 1.2345), (" +.5 ", 0.5), ("１２.５", 12.5),
        ("2×10⁻³", 0.002), ("2,5 x 10^3", 2500), ("1,234E-3", 0.001234), ("0", 0),
    ],
)  # fmt: skip
def test_numbers_as_typed(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize(
    "text",
    ["", " ", "NaN", "inf", "5m", "1_000", "10³", "1e999", "1e-999", "1,2,3", "1 2", "--3", "."],
)
def test_what_is_no_number(text):
    with pytest.raises(MolspaceError):
        parse_number(text)


def test_an_ambiguous_comma_names_both_readings():
    with pytest.raises(MolspaceError, match=r"1234 or 1\.234"):
        parse_number("1,234")


def test_the_rest_of_a_column_settles_a_comma():
    assert parse_column(["1,234", "0,5"])[0].tolist() == [1.234, 0.5]
    assert parse_column(["1,234", "2,000.5"])[0].tolist() == [1234, 2000.5]
    assert list(parse_column(["1,234", "7"])[1]) == [0]
    assert list(parse_column(["1.234", "0,5"])[1]) == [0]


@given(st.floats(1e-99, 1e99), st.sampled_from([1, -1]))
def test_a_printed_float_reads_back(size, sign):
    assert parse_number(repr(sign * size)) == sign * size


@given(st.text("'=+-@a\t", max_size=5))
def test_guarded_text_is_no_formula_and_reads_back(text):
    assert not guard(text).startswith(tuple("=+-@\t"))
    assert unguard(guard(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14",
        "14.03.2026",
        "14/03/2026",
        "3/14/2026",
        "14 Mar 2026",
        "46095",
        "2026/03/14 09:30",
    ],
)
def test_date_spellings(text):
    assert parse_date(text) == "2026-03-14"


def test_day_and_month_are_never_guessed():
    with pytest.raises(MolspaceError, match="day or month"):
        parse_date("01/02/2026")
    assert parse_date("01/02/2026", day_comes_first(["01/02/2026", "25/02/2026"])) == "2026-02-01"
    with pytest.raises(MolspaceError, match="not a date"):
        parse_date("March")
