import shlex

import pandas as pd
import pytest
from click.testing import CliRunner

from molspace.cli.main import main
from molspace.studies import reproduction


def run(line, ok=True, **options):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False, **options)
    assert (result.exit_code == 0) == ok, result.output
    return result.output


def test_the_loop(ws, tmp_path):
    run("library import - --name mine", input="ethanol\nCCCO\nCCCCO\nCCCCCO\nwater\n")
    run("campaign create c --library mine --objective 'melting point' --unit °C --goal min")
    first = run("campaign next c")
    assert first == run("campaign next c") and "No prediction yet" in first
    for molecule, value in (("ethanol", "-114"), ("CCCO", "−126,5"), ("water", "0")):
        run(f"campaign record c {molecule} {value}")
    assert "1234" in run("campaign record c CCCCO 1,234", ok=False)
    assert "95% interval" in run("campaign next c") and "rank" in run("campaign ask c CCCCO")
    assert "CCCO: -126.5 °C" in run("campaign status c")
    run("campaign set c --goal target --low -100")
    assert ws.campaign("c").settings.describe() == "Bring melting point: -100 °C"
    run(f"campaign export c '{tmp_path / 'out.csv'}'")
    assert pd.read_csv(tmp_path / "out.csv")["melting point (°C)"].tolist() == [-114, -126.5, 0]


def test_several_properties(ws):
    run("campaign create c --objective a --also 'b;limit;g;log;;20'")
    run("campaign record c water a=1 b=<2")
    run("campaign correct c 1 a=3 --note again")
    assert str(ws.campaign("c").state().finished[0].result) == "b <2, a 3"
    assert "PROPERTY=VALUE" in run("campaign record c water 1 2", ok=False)


@pytest.mark.parametrize(
    "line",
    [
        "campaign next nothing",
        "library import nothing.csv",
        "library show vt2005",
        "backtest starter --property colour",
        "--host 127.0.0.2",
    ],
)
def test_errors_are_messages(offline, line):
    assert run(line, ok=False).startswith("Error: ")


def test_a_wildcard_host_is_refused(monkeypatch):
    from streamlit.web import cli

    monkeypatch.setenv("MOLSPACE_PASSWORD", "long enough")
    monkeypatch.setattr(cli, "main", lambda *_, **__: pytest.fail("a server would have started"))
    assert "wildcard" in run("--host 0.0.0.0", ok=False)


def test_reproduce(shared):
    output = run("reproduce")
    assert output.count("\nok ") + output.startswith("ok ") == 14 and output.count("\nshown") == 4


def test_reproduce_fails_where_it_falls_short(monkeypatch):
    monkeypatch.setattr(
        reproduction, "reproduce", lambda: [reproduction.Finding("R²", "0.9", "0.5", False)]
    )
    assert "fall short" in run("reproduce", ok=False)


def test_screen(shared, write, tmp_path):
    source = write("in.smi", "CCO\nnonsense(\nCCO\n")
    run(f"screen '{source}' --model co2 --output '{tmp_path / 'out.csv'}'")
    assert pd.read_csv(tmp_path / "out.csv").co2.notna().tolist() == [True, False, True]
    assert "overwrite" in run(f"screen '{source}' --output '{source}'", ok=False)
