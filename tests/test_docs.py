"""The Python examples of the docs, and the molspace commands in their `sh` blocks, are run."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from molspace.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|csv (\S+))\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, file, code in BLOCK.findall(page.read_text("utf-8")):
        if file:
            Path(file).write_text(code, "utf-8")
        elif kind == "python":
            exec(code, names)
        for line in code.splitlines() if kind == "sh" else ():
            program, *arguments = shlex.split(line, comments=True)
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert (program, result.exit_code) == ("molspace", 0), result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
