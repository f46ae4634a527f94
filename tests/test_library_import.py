import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from rdkit import Chem

from molspace import Columns, Filters, MolspaceError
from molspace.chem.geometry import embed
from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.importing.records import pasted
from molspace.libraries.lookup import find, search
from molspace.libraries.profiling import profile_summary
from molspace.representations.sigma.grid import BIN_LABELS
from molspace.tables import files, reading
from molspace.tables.writing import csv_bytes

CLEAN = "id,name,smiles,price\na,Äther,CCOCC,1.5\nb,ethanol,OCC,20\nc,toluene,Cc1ccccc1,3.25\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
pytestmark = pytest.mark.filterwarnings("ignore::molspace.workspace.workspace.ImportProblems")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (GERMAN.replace("\n", "\r\n"), "cp1252"),
        ("sep=;\n" + GERMAN, "utf-8"),
        ("Name,Solvent screen\n\n" + CLEAN, "utf-8"),
        ("# Exported: today\n" + CLEAN.replace("\nb", "\n\n,,,\nb"), "utf-8"),
        (CLEAN.replace("id,name,smiles", "ID , Name, SMILES"), "utf-8"),
        (CLEAN.replace("\n", ",\n"), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, text, encoding):
    draft = draft_library(write("pool.csv", text, encoding))
    table = draft.library.table()[["name", "smiles", "price"]]
    assert table.to_records().tolist() == [
        ("a", "Äther", "CCOCC", 1.5),
        ("b", "ethanol", "CCO", 20),
        ("c", "toluene", "Cc1ccccc1", 3.25),
    ]
    assert draft.problems.empty


def test_excel_gzip_zip_and_folder(write, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (
        ["My solvents"],
        [],
        [None, "id", "SMILES", "price"],
        [None, 7, "CCO", 1.234],
        [None, 8, "CCN", "2,5"],
    ):
        sheet.append(row)
    book.save(tmp_path / "pool.xlsx")
    assert draft_library(tmp_path / "pool.xlsx").library.table().price.to_dict() == {
        "7": 1.234,
        "8": 2.5,
    }
    assert len(draft_library(write("pool.csv.gz", gzip.compress(CLEAN.encode()))).library) == 3
    with zipfile.ZipFile(tmp_path / "pool.zip", "w") as archive:
        for name, smiles in (("water", "O"), ("nitro", "O=[N+]([O-])c1ccccc1")):
            archive.write(write(f"set/{name}.xyz", embed(smiles).xyz()), f"{name}.xyz")
    for source in ("set", "pool.zip"):
        assert draft_library(tmp_path / source).library.table().smiles.to_dict() == {
            "nitro": "O=[N+]([O-])c1ccccc1",
            "water": "O",
        }


def test_a_pasted_list_of_smiles_names_and_cas_numbers():
    draft = draft_library(
        pasted("CCO ethanol\nacetic acid\n71-43-2\n2,2-dimethylbutane\nunobtainium")
    )
    assert draft.library.smiles == ["CCO", "CC(=O)O", "c1ccccc1", "CCC(C)(C)C"]
    assert draft.problems.line.tolist() == [5]


def test_every_bad_row_and_duplicate_is_reported_by_line(ws, write):
    text = (
        "name,smiles,price\na,CCO,1\nb,C1CC,2\nc,OCC,3\nd,C(C)(C)(C)(C)C,4\ne,CCN,ask\n"
        "f,CCC,1,5\ng,O,6\n"
    )
    with pytest.warns(UserWarning, match="line 3"):
        library = ws.import_library(write("pool.csv", text))
    assert library.smiles == ["CCO", "CCN", "O"]
    outcomes = dict(zip(library.problems.line, library.problems.outcome, strict=True))
    assert outcomes == {
        3: "left out",
        4: "duplicate",
        5: "left out",
        6: "value left empty",
        7: "left out",
    }
    assert "valence" in library.problems.cause[2]


def test_units_in_cells_or_under_the_header_and_placeholders(write):
    text = "smiles,price,purity\n,per g,\nCCO,€1.5,99%\nCCN,€20,\nNA,,\n"
    draft = draft_library(write("pool.csv", text))
    assert draft.library.table()["price (€)"].to_dict() == {"1": 1.5, "2": 20}
    assert draft.library.values("purity")[0] == 99 and draft.problems.line.tolist() == [2, 5]


def test_an_open_quote_loses_no_row(write):
    draft = draft_library(write("pool.csv", 'smiles,name\nCCO,"ethanol\nCCN,amine\nCCC,propane\n'))
    assert len(draft.library) == 3


def test_columns_are_found_by_content_and_can_be_corrected(write):
    path = write("pool.csv", "reactant,product,label\nCCO,CC=O,one\nCCCO,CCC=O,two\n")
    assert draft_library(path).library.smiles == ["CCO", "CCCO"]
    corrected = draft_library(path, Columns(structure="product", name="label")).library
    assert (corrected.smiles, corrected.labels) == (["CC=O", "CCC=O"], ["one", "two"])


def test_molecules_beyond_the_predictor_are_marked_and_stay_candidates(ws):
    smiles = ["CCCCOCCN", "[Na+].[Cl-]", "CC(=O)[O-]", "C[Si](C)(C)C", "CCO"]
    library = ws.import_library(pasted("\n".join(smiles)), "odd")
    assert library.table().profile_source.tolist() == [
        "predicted from starter",
        "none: a salt or mixture",
        "none: an ion",
        "none: no training data for Si",
        "DFT (BP86/def2-SVP)",
    ]
    assert len(ws.create_campaign("c", "odd", "y").suggest(9)) == 5


def test_profiles_in_a_table_and_mixed_methods_are_announced(ws, write, pool):
    table = pool.profiles().head(5).reset_index().assign(smiles=pool.smiles[:5])
    table.loc[4, list(BIN_LABELS)] = np.nan
    library = ws.import_library(write("pool.csv", csv_bytes(table)))
    np.testing.assert_allclose(library.sigma, pool.sigma[:5])
    assert "different methods" in profile_summary(library)


def test_an_exported_library_imports_as_it_was(ws, write, pool):
    again = ws.import_library(write("again.csv", csv_bytes(pool.flat_table())))
    pd.testing.assert_frame_equal(again.flat_table(), pool.flat_table())


def test_sdf_records_keep_their_fields_and_a_bad_one_is_named(write):
    good = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO")) + "> <price>\n2.5\n\n$$$$\n"
    draft = draft_library(write("pool.sdf", good + "broken\n\n\n  9  9\n$$$$\n"))
    assert draft.library.table().price.tolist() == [2.5]
    assert draft.problems.line.tolist() == [good.count("\n") + 1]


def test_limits_refuse_and_nothing_is_saved(ws, write, monkeypatch):
    with pytest.raises(MolspaceError, match="1,000,000 rows"):
        ws.import_library(write("huge.csv", "smiles\n" + "C\n" * (reading.MAX_ROWS + 100)))
    monkeypatch.setattr(files, "MAX_BYTES", 10_000)
    with pytest.raises(MolspaceError, match="limit"):
        ws.import_library(write("bomb.csv.gz", gzip.compress(b"C\n" * 100_000)))
    for name, content in (
        ("empty.csv", b""),
        ("head.csv", b"smiles\n"),
        ("bad.xlsx", b"no"),
        ("noise.csv", bytes(range(256))),
    ):
        with pytest.raises(MolspaceError):
            ws.import_library(write(name, content))
    assert ws.libraries() == ["starter", "vt2005", "co2", "gdb9"]


def test_search_and_sub_libraries(ws):
    starter = ws.library("starter")
    assert {find(starter, text) for text in ("ETHANOL", "64-17-5", "OCC", "ethyl alcohol")} == {
        "64-17-5"
    }
    assert starter.labels[search(starter, "toluene")[0]] == "Toluene"
    rules = Filters(
        only_elements=("c", "O"), with_substructures="C1=CC=CC=C1", conditions="boiling point < 160"
    )
    green = ws.sub_library("starter", "green", rules).table()
    assert {"Toluene", "Anisole"} <= set(green.name) and "Chlorobenzene" not in set(green.name)
    assert green["boiling point (°C)"].max() < 160
    assert ws.sub_library("starter", "shelf", molecules=["water", "67-64-1"]).smiles == [
        "O",
        "CC(C)=O",
    ]
    with pytest.raises(MolspaceError, match=r"(?s)foo.*bar"):
        ws.sub_library("starter", "other", molecules=["foo1", "water", "bar1"])


@pytest.mark.parametrize(
    ("name", "rows", "column"),
    [
        ("ESOL.csv", 1128, "measured log solubility in mols per litre"),
        ("FreeSolv.csv", 642, "expt"),
        ("FreeSolv_database.txt", 642, "experimental value"),
        ("photoswitches.csv", 405, "E isomer pi-pi* wavelength in nm"),
        ("bergstrom.csv", 277, "melting_point"),
        ("AqSolDB_data_curated.csv", 9982, "Solubility"),
        ("Enamine10k_scores.csv.gz", 10449, "score"),
    ],
)
def test_public_tables_import_with_every_row_accounted_for(shared, name, rows, column):
    draft = draft_library(shared / "tables" / name)
    gone = (draft.problems.outcome == "left out") | draft.problems.cause.str.contains("merged")
    assert len(draft.library) + gone.sum() == rows
    assert np.isfinite(draft.library.values(column)).mean() > 0.95
    assert draft.library.descriptor_columns == ()


def test_public_structure_files(shared):
    formats = shared / "formats"
    assert len(draft_library(formats / "sdf" / "cdk2.sdf").library) == 47
    assert draft_library(formats / "xyz_qm9").library.smiles == ["C#N", "Cn1cccc1"]
    assert draft_library(formats / "smi" / "test.smi").problems.query(
        "outcome == 'left out'"
    ).line.tolist() == [7, 8]
    with pytest.raises(MolspaceError, match=r"aspirin\.sdf, line 1"):
        draft_library(formats / "sdf" / "aspirin.sdf")


def test_a_supplier_s_sheet_with_catalogue_numbers_and_some_currency_signs(ws, write):
    text = "Cat. No.;smiles;Price (€)\nA-1;CCO;12,50 €\nA-2;CCN;€ 45,00\nA-3;CCC;7\n"
    library = ws.import_library(write("shelf.csv", text))
    assert library.table()["Price (€)"].to_dict() == {"A-1": 12.5, "A-2": 45, "A-3": 7}
    assert ws.sub_library("shelf", "some", Filters(conditions="7 < price ≤ 12,5")).ids == ["A-1"]
    assert ws.sub_library("shelf", "more", Filters(conditions="7<=price<45")).ids == ["A-1", "A-3"]
