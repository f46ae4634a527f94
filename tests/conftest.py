import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from molspace import Workspace
from molspace.libraries.starter.bundled import starter_library

SHARED = Path(os.environ.get("MOLSPACE_SHARED", Path(__file__).resolve().parents[2] / "shared"))

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "needs(module): skip unless this optional module is installed"
    )


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        if not find_spec(marker.args[0]):
            pytest.skip(f"{marker.args[0]} is not installed")


@pytest.fixture(scope="session")
def session_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, session_cache):
    """No test sees the user's files, or the network."""
    monkeypatch.setenv("MOLSPACE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MOLSPACE_CACHE", str(session_cache))
    monkeypatch.setenv("MOLSPACE_MIRROR", str(tmp_path / "no mirror"))
    for name in ("MOLSPACE_PASSWORD", "MOLSPACE_USERS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def offline(isolated, monkeypatch, tmp_path):
    monkeypatch.setenv("MOLSPACE_CACHE", str(tmp_path / "empty cache"))


@pytest.fixture
def shared(isolated, monkeypatch):
    if not (SHARED / "published").is_dir():
        pytest.skip(f"the published data are not in {SHARED}; set MOLSPACE_SHARED")
    monkeypatch.setenv("MOLSPACE_MIRROR", str(SHARED / "published"))
    return SHARED


@pytest.fixture
def ws(isolated):
    return Workspace()


@pytest.fixture
def vt2005(shared, ws):
    return ws.library("vt2005")


@pytest.fixture(scope="session")
def pool():
    """About 200 starter compounds with a boiling point and a density."""
    starter = starter_library()
    known = starter.molecules[["boiling point (°C)", "density (g/mL)"]].notna().all(axis=1)
    return starter.subset(known.to_numpy().nonzero()[0][::7])


@pytest.fixture(scope="session")
def boiling(pool):
    return pool.table()["boiling point (°C)"]


@pytest.fixture
def campaign(ws, pool):
    return ws.create_campaign("run", pool, "bp", unit="°C")


@pytest.fixture
def running(campaign, boiling):
    for molecule, value in boiling.iloc[5::16].items():
        campaign.record(molecule, value)
    return campaign


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return path

    return write
