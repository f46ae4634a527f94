import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from molspace import MolspaceError, Objective, Workspace
from molspace.tables.writing import excel_bytes

CLEAN = (
    "molecule,yield,date\nethanol,1.234,2026-03-14\n67-64-1,<0.5,2026-03-02\n"
    "c1ccccc1,failed,2026-03-02\nwater,-2.5,2026-03-15\n"
)
NAMES = ["=1+1", "<b>", "[x](y)", "'@quoted", "-5"]


@pytest.fixture
def lab(ws):
    return ws.create_campaign("lab", "starter", "yield", unit="%")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ",").replace("-2,5", "−2,5"),
        "Old results\n\n" + CLEAN.replace("molecule,yield", "Name,YIELD (%)") + ",,\ntoluene,,\n",
        CLEAN.replace("date\n", "date\n,%,\n").replace("1.234", "1.234 %"),
        CLEAN.replace("2026-03-14", "14/03/2026").replace("2026-03-02", "02/03/2026"),
    ],
)
def test_results_read_the_same_however_they_were_saved(lab, write, text):
    assert lab.import_results(write("old.csv", text)) == 4
    table = lab.measurements().fillna({"value": 99})
    assert table[["name", "bound", "value", "status", "date"]].to_numpy().tolist() == [
        ["Ethanol", "", 1.234, "measured", "2026-03-14"],
        ["Acetone", "<", 0.5, "measured", "2026-03-02"],
        ["Benzene", "", 99, "failed", "2026-03-02"],
        ["Water", "", -2.5, "measured", "2026-03-15"],
    ]


def test_every_fault_is_named_by_row_and_nothing_is_imported(lab, write):
    text = (
        'name,cas,yield\nethanol,,1\nunobtainium,,2\nwater,,"1,234"\nwater,64-17-5,3\n'
        "acetone,,high\n"
    )
    with pytest.raises(MolspaceError) as refusal:
        lab.import_results(write("old.csv", text))
    assert [line[:6] for line in str(refusal.value).splitlines()[1:]] == [
        f"Line {n}" for n in (3, 4, 5, 6)
    ]
    assert lab.measurements().empty


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,yield (g)\nwater,1\n", "in g"),
        ("name,mass\nwater,1\n", "No column is headed"),
        ("name,yield,yield\nwater,1,2\n", "both look like"),
        ("name,yield\nwater,1,5\n", "decimal comma"),
        ("name,yield\n", "no row"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(lab, write, text, cause):
    with pytest.raises(MolspaceError, match=cause):
        lab.import_results(write("old.csv", text))


@pytest.mark.filterwarnings("ignore::molspace.workspace.workspace.ImportProblems")
def test_an_ambiguous_molecule_or_a_sample_number_is_not_guessed(ws, write):
    ws.import_library(write("pool.csv", "id,name,smiles\n1,cis,CC=CC\n2,trans,CC=CC\n3,water,O\n"))
    campaign = ws.create_campaign("c", "pool", "y")
    for text, cause in (
        ("smiles,y\nCC=CC,1\n", "more than one"),
        ("id,name,y\n1,benzene,1\n", "no such"),
    ):
        with pytest.raises(MolspaceError, match=cause):
            campaign.import_results(write("old.csv", text))


def test_excel_percentages_and_errors_are_read_as_shown(lab, tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "yield"], ["water", 0.455], ["ethanol", "#DIV/0!"], ["acetone", "n/a"]):
        book.active.append(row)
    book.active["B2"].number_format = "0.0%"
    book.save(tmp_path / "old.xlsx")
    water, ethanol, acetone = lab.preview_results(tmp_path / "old.xlsx").rows
    assert water.result.readings["yield"].value == 45.5
    assert "#DIV/0!" in ethanol.fault and "n/a" in acetone.fault


def test_a_formula_counts_by_its_saved_result_and_is_a_fault_without_one(lab, tmp_path):
    path = tmp_path / "old.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["name", "acetone", "", "water", "toluene", "ethanol"])
        sheet.write_column("B1", ["yield", 3, "", "", 5])
        sheet.write_formula("B4", "=B2*2", None, 6)
        sheet.write_formula("B6", "=B2*3", None, 9)
    assert [str(row.result) for row in lab.preview_results(path).rows] == [
        f"yield {value}" for value in (3, 6, 5, 9)
    ]
    # Saving with openpyxl drops the results.
    openpyxl.load_workbook(path).save(path)
    with pytest.raises(MolspaceError, match="formula with no saved result"):
        lab.import_results(path)
    assert lab.measurements().empty


def test_repeating_an_import_adds_only_what_is_new_and_undo_takes_it_back(lab, write):
    text = "name,yield\nwater,5\nwater,5\nethanol,780\n"
    assert lab.import_results(write("old.csv", text)) == 3
    lab.correct(3, 78)
    assert lab.import_results(write("old.csv", text)) == 0
    assert lab.import_results(write("old.csv", text + "water,5\n")) == 1
    lab.undo()
    assert lab.measurements().value.tolist() == [5, 5, 78]


def test_a_worklist_is_filled_in_bit_by_bit(ws, pool, tmp_path):
    campaign, path = (
        ws.create_campaign("c", pool, [Objective("a", unit="g"), Objective("b")]),
        tmp_path / "work.xlsx",
    )
    asked = [s.molecule for s in campaign.suggest(3)]
    campaign.export(path, "worklist")
    for cells in ({"F3": 1.5}, {"H3": 7, "I3": 0.2, "F4": "failed"}):
        book = openpyxl.load_workbook(path)
        for cell, value in cells.items():
            book.active[cell] = value
        book.save(path)
        campaign.import_results(path)
    assert [e.molecule for e in campaign.pending()] == asked[:1]
    assert [str(e.result) for e in campaign.state().finished] == ["a 1.5, b 7 ± 0.2", "failed"]
    assert campaign.export_bytes("sheet").count(b"<img") == 1
    assert len(zipfile.ZipFile(io.BytesIO(campaign.export_bytes("geometries"))).namelist()) == 2


@pytest.fixture
def odd(ws, write):
    rows = [
        f"{name},{name},{'C' * n}O"
        for n, name in enumerate(["=1+1", "<b>", "[x](y)", "''@quoted", "-5"], 1)
    ]
    ws.import_library(write("odd.csv", "\n".join(["id,name,smiles", *rows, "spare,,CCN"])))
    campaign = ws.create_campaign("<script>", "odd", "=y")
    for value, name in enumerate(NAMES):
        campaign.record(name, -value, note=name)
    return campaign


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_text_stays_text_through_export_and_import(ws, odd, tmp_path, ending):
    odd.export(path := tmp_path / f"out.{ending}")
    if ending == "csv":
        assert ",=" not in path.read_text("utf-8-sig")
    else:
        cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row]
        assert "=1+1" in [cell.value for cell in cells] and "f" not in {
            cell.data_type for cell in cells
        }
    fresh = ws.create_campaign("fresh", "odd", "=y")
    fresh.import_results(path)
    assert fresh.measurements().equals(odd.measurements())
    assert fresh.measurements().note.tolist() == NAMES and odd.import_results(path) == 0


def test_the_report_is_self_contained_and_escaped(odd):
    report = odd.export_bytes("report").decode()
    assert "&lt;b&gt;" in report and "<b>" not in report and "<script" not in report
    assert report.count('src="') == report.count('src="data:') > 0


def test_an_archive_restores_everything_elsewhere(running, tmp_path, monkeypatch, write):
    running.add_molecules(write("more.smi", "CCCCOCCN"))
    running.suggest(2)
    running.export(tmp_path / "run.zip")
    monkeypatch.setenv("MOLSPACE_CACHE", str(tmp_path / "other cache"))
    elsewhere = Workspace(tmp_path / "elsewhere")
    restored = elsewhere.restore_campaign(tmp_path / "run.zip")
    assert restored.state() == running.state() and restored.trail()[:-1] == running.trail()
    assert restored.suggest(3) == running.suggest(3)
    assert restored.undo() == "Added 1 molecules"
    for bad in (
        tmp_path / "run.zip",
        write("cut.zip", (tmp_path / "run.zip").read_bytes()[:900]),
        write("x.csv", "a"),
    ):
        with pytest.raises(MolspaceError):
            elsewhere.restore_campaign(bad)
    assert len(elsewhere.campaigns()) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,p,unit\nwater,1,bar\n", "in bar"),
        ("name,p (MPa)\nwater,1\n", "in MPa"),
        ("name,p,error (%)\nwater,500,5\n", "unit of p"),
        ("name,p,status\nwater,1,invalid\n", "no status"),
        ("name,smiles,p\nethanol,CCCCCCCCCCCCCCCCCCO,1\n", "different molecules"),
        ("name,p\nTEA,1\n", "no such molecule"),
    ],
)
def test_other_units_and_contradictions_are_refused(ws, write, text, cause):
    campaign = ws.create_campaign("c", "starter", "p", unit="mPa")
    with pytest.raises(MolspaceError, match=cause):
        campaign.import_results(write("old.csv", text))
    assert campaign.import_results(write("old.csv", "NAME,P (MPA)\nTHF,1\n")) == 1


def test_a_typed_value_is_not_doubled_by_its_row(lab):
    lab.record("ethanol", 5)
    row = pd.DataFrame({"name": ["ethanol"], "yield": [5], "date": ["2020-01-02"]})
    assert lab.import_results(row) == 0 and lab.import_results(row.assign(sd=0.3)) == 1
    assert lab.measurements()[["value", "error"]].to_numpy().tolist() == [[5, 0.3]]


def test_a_workbook_with_candidates_and_results(ws, tmp_path):
    sheets = {
        "results": {"name": ["IPA"], "y": [3]},
        "candidates": {"No.": [3, 1], "name": ["IPA", "DCM"], "cas": ["67-63-0", "64-17-5"]},
    }
    (path := tmp_path / "lab.xlsx").write_bytes(
        excel_bytes({name: pd.DataFrame(s) for name, s in sheets.items()})
    )
    with pytest.warns(UserWarning, match=r"(?s)sheet 'results' was not read.*name DCM is ClCCl"):
        assert ws.import_library(path).ids == ["3", "1"]
    campaign = ws.create_campaign("c", "lab", "y")
    assert campaign.import_results(path) == 1 and campaign.measurements().molecule[0] == "3"
    path.write_bytes(excel_bytes(dict.fromkeys("ab", pd.DataFrame(sheets["results"]))))
    with pytest.raises(MolspaceError, match="both hold results"):
        campaign.import_results(path)
