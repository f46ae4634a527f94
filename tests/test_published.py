import hashlib
import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest

from benchmarks.driving import free_port, serving
from molspace import MolspaceError
from molspace.libraries import downloads
from molspace.paths import cache_folder


@contextmanager
def mirror(folder, monkeypatch):
    with serving(partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        monkeypatch.setenv("MOLSPACE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def one_file(offline, write, monkeypatch):
    monkeypatch.setattr(
        downloads, "checksums", lambda: {"owner/set.csv": hashlib.sha256(b"right").hexdigest()}
    )
    return write("mirror/owner/set.csv", "right")


def test_a_file_is_downloaded_once(one_file, monkeypatch):
    with mirror(one_file.parents[1], monkeypatch):
        downloads.fetch("set.csv")
    assert downloads.fetch("set.csv").read_text() == "right"


def test_a_bad_checksum_keeps_nothing(one_file, monkeypatch):
    one_file.write_text("wrong")
    with mirror(one_file.parents[1], monkeypatch), pytest.raises(MolspaceError, match="checksum"):
        downloads.fetch("set.csv")
    assert not list(cache_folder("downloads").iterdir())


def test_offline_says_what_to_do(one_file, monkeypatch):
    monkeypatch.setenv("MOLSPACE_MIRROR", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(MolspaceError, match="MOLSPACE_MIRROR"):
        downloads.fetch("set.csv")
    assert not list(cache_folder("downloads").iterdir())


def test_vt2005_over_http_and_its_campaign_without_the_cache(
    shared, offline, ws, monkeypatch, tmp_path
):
    with mirror(shared / "published", monkeypatch):
        library = ws.library("vt2005")
    table = library.table()
    assert table.loc["1", ["name", "cas", "family", "boiling point (°C)"]].tolist() == [
        "METHANE",
        "74-82-8",
        "n-Alkanes",
        -161.5,
    ]
    assert table[library.properties].count().tolist() == [1432, 1208, 594, 711, 834, 327]
    assert table.smiles["527"] == table.smiles["528"]
    assert table.family.str.lower().nunique() == table.family.nunique()
    ws.create_campaign("run", "vt2005", "y")
    shutil.rmtree(tmp_path / "empty cache")
    assert len(ws.campaign("run").suggest(2)) == 2


def test_the_co2_set_has_every_structure(shared, ws):
    table = ws.library("co2").table()
    assert (table.smiles != "").sum() == 218
    assert table["CO2 energy (kcal/mol)"].idxmin() == "212"
