import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CAMPAIGN = """
import sys
from molspace import Workspace, paths
campaign = Workspace().create_campaign("c", "starter", "y")
campaign.record(campaign.suggest()[0].molecule, 1)
heavy = {"tensorflow", "gpflow", "pyscf", "tblite", "streamlit", "sklearn", "plotly"}
print(paths.APP_FOLDER, heavy & set(sys.modules) or "")
"""


@pytest.mark.needs("hatchling")
def test_a_wheel_runs_a_campaign_elsewhere_and_loads_nothing_heavy(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", CAMPAIGN], cwd=tmp_path, env=environment, text=True
    )
    app = tmp_path / "site" / "molspace" / "_app"
    assert printed.strip() == str(app.resolve())
    assert all(
        (app / name).exists()
        for name in ("app.py", "pages/campaign.py", "pages/style.css", ".streamlit/config.toml")
    )
