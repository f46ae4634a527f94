import gc
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from molspace import MolspaceError, Workspace
from molspace.cli.main import main
from molspace.storage import migrations
from molspace.tables.files import File

HERE = Path(__file__).parent
unix_only = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and resource limits")


@pytest.fixture
def folder(pool):
    """A closed workspace with one campaign."""
    workspace = Workspace()
    workspace.create_campaign("run", pool.subset(range(20)), "y")
    path = workspace.folder
    del workspace
    gc.collect()
    return path


def under_duress(kind):
    done = subprocess.run(
        [sys.executable, HERE / "writers.py", kind], capture_output=True, text=True, timeout=600
    )
    campaign = Workspace().campaign("run")
    stored = campaign.measurements().value.tolist()
    assert len(stored) == len(set(stored)) == len(campaign.audit()) - 1
    return done, set(map(float, done.stdout.split())), set(stored)


@unix_only
def test_200_kills_lose_no_acknowledged_value(folder):
    done, acknowledged, stored = under_duress("killed")
    assert done.returncode == 0 and len(acknowledged) > 50
    assert acknowledged <= stored and len(stored - acknowledged) <= 200


@unix_only
def test_eight_processes_write_at_once(folder):
    done, acknowledged, stored = under_duress("together")
    assert done.returncode == 0 and len(stored) == 200 and acknowledged == stored


@unix_only
def test_a_full_disk_loses_nothing_and_says_so(folder):
    done, acknowledged, stored = under_duress("full")
    assert "Nothing was saved" in done.stderr and acknowledged == stored != set()


def overwrite(start, stop):
    def damage(file):
        data = bytearray(file.read_bytes())
        data[start:stop] = b"\x55" * (stop - start)
        file.write_bytes(data)

    return damage


def from_the_future(file):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (overwrite(0, 100), "damaged"),
        (overwrite(12288, 20480), "damaged"),
        (lambda f: os.truncate(f, 6000), "damaged"),
        (lambda f: os.truncate(f, 0), "empty"),
        (from_the_future, "newer"),
    ],
)
def test_a_bad_database_is_refused_untouched_with_a_way_back(folder, harm, said):
    campaign = Workspace().campaign("run")
    campaign.record(campaign.next().molecule, 7)
    del campaign
    Workspace()
    gc.collect()
    harm(folder / "molspace.sqlite")
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    with pytest.raises(MolspaceError, match=f"{said}.*restore"):
        Workspace()
    assert {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()} == before
    assert CliRunner().invoke(main, ["restore"]).exit_code == 0
    assert Workspace().campaign("run").measurements().value.tolist() == [7]
    assert next(folder.glob("set-aside*.sqlite")).read_bytes() == before[folder / "molspace.sqlite"]


def test_a_damaged_pool_is_named(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    overwrite(200, 300)(next((copy / "pools").iterdir()))
    with pytest.raises(MolspaceError, match="damaged"):
        Workspace(copy).campaign("run").next()


@pytest.mark.parametrize("later_step", [None, ("ALTER TABLE libraries ADD COLUMN added TEXT",)])
def test_the_first_format_opens_whole(tmp_path, monkeypatch, later_step):
    fixture = HERE / "fixtures" / "format-1"
    if later_step:
        monkeypatch.setattr(migrations, "STEPS", (*migrations.STEPS, later_step))
    workspace = Workspace(shutil.copytree(fixture / "workspace", tmp_path / "old"))
    expected = json.loads((fixture / "expected.json").read_text("utf-8"))
    assert workspace.library("shelf").ids == expected["library"]
    for campaign in (
        workspace.campaign("solvents"),
        workspace.restore_campaign(fixture / "solvents.zip", "copy"),
    ):
        assert (
            json.loads(campaign.measurements().to_json(orient="values")) == expected["measurements"]
        )
        assert [e.molecule for e in campaign.pending()] == expected["pending"]
        assert campaign.audit().summary.tolist()[: len(expected["audit"])] == expected["audit"]
        assert campaign.settings.describe() == expected["goal"]
        assert len(campaign.suggest()) == 1
    assert workspace.campaign("solvents").undo() == "Renamed to solvents"


def test_a_failed_migration_leaves_the_old_version(folder, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(MolspaceError):
        patched.setattr(migrations, "STEPS", (*migrations.STEPS, ("DROP TABLE audit", "NOT SQL")))
        Workspace()
    assert len(Workspace().campaign("run").audit()) == 1


def test_any_mix_of_changes_matches_a_list(pool, tmp_path):
    few = pool.subset(range(30))
    entries = st.tuples(st.sampled_from(few.ids[:5]), st.integers(0, 9).map(float))

    class Bench(RuleBasedStateMachine):
        """Its model is a stack of lists of (molecule, value, value as imported)."""

        def __init__(self):
            super().__init__()
            self.folder = tempfile.mkdtemp(dir=tmp_path)
            self.campaign, self.past = Workspace(self.folder).create_campaign("c", few, "y"), [[]]

        def become(self, rows):
            if rows != self.past[-1]:
                self.past.append(rows)

        @rule(entry=entries)
        def record(self, entry):
            self.campaign.record(*entry)
            self.become([*self.past[-1], (*entry, None)])

        @rule(value=st.integers(0, 9))
        def answer(self, value):
            self.record((self.campaign.next().molecule, float(value)))

        @precondition(lambda self: self.past[-1])
        @rule(place=st.integers(0, 99), value=st.none() | st.integers(10, 19))
        def correct_or_remove(self, place, value):
            rows, numbers = list(self.past[-1]), self.campaign.measurements().experiment
            place %= len(rows)
            if value is None:
                self.campaign.remove(numbers[place])
                del rows[place]
            else:
                self.campaign.correct(numbers[place], value)
                rows[place] = (rows[place][0], value, rows[place][2])
            self.become(rows)

        @rule(lines=st.lists(entries, min_size=1, max_size=3))
        def import_file(self, lines):
            text = "molecule,y\n" + "".join(f"{m},{v}\n" for m, v in lines)
            self.campaign.import_results(File("r.csv", text.encode()))
            known, new = [(m, v if i is None else i) for m, v, i in self.past[-1]], []
            for line in lines:
                known.remove(line) if line in known else new.append((*line, line[1]))
            self.become(self.past[-1] + new)

        @precondition(lambda self: len(self.past) > 1)
        @rule()
        def undo(self):
            self.campaign.undo()
            self.past.pop()

        @rule()
        def reopen(self):
            pending = self.campaign.pending()
            self.campaign = Workspace(self.folder).campaign("c")
            assert self.campaign.pending() == pending

        @invariant()
        def agrees(self):
            table = self.campaign.measurements()
            assert list(zip(table.molecule, table.value, strict=True)) == [
                row[:2] for row in self.past[-1]
            ]
            pending = [experiment.molecule for experiment in self.campaign.pending()]
            assert len(pending) == len(set(pending))

    run_state_machine_as_test(Bench, settings=settings(max_examples=25, stateful_step_count=25))


def test_a_record_that_could_not_be_read_back_is_not_written(campaign):
    with pytest.raises(MolspaceError, match="cannot be saved"):
        campaign.archive("yes")
    assert not campaign.state().header.archived
