"""Times through the browser, the command line and the Python API, on three sizes of library."""

import subprocess
import time
import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.driving import Server, Visitor, chromium
from benchmarks.speed import measured_campaign
from benchmarks.timing import megabytes, seconds, watched
from molspace import Study, Workspace, backtest
from molspace.workspace.workspace import ImportProblems

SIZES = (1_500, 10_000, 133_885)


def sized_libraries() -> list[str]:
    """Samples of GDB-9 in which 500 molecules have a made-up property, each with a campaign."""
    space, random = Workspace(), np.random.default_rng(0)
    whole = space.library("gdb9")
    for size in SIZES:
        part = whole.subset(np.sort(random.choice(len(whole), size, replace=False)))
        known = np.where(random.permutation(size) < 500, part.sigma[:, 30:].sum(1), np.nan)
        space.save_library(replace(part, molecules=part.molecules.assign(y=known)), str(size))
        measured_campaign(str(size), str(size), 12).next()
    return list(map(str, SIZES))


def _timed(visitor: Visitor, action) -> float:
    """Less the pause by which a visitor makes sure that the app is idle."""
    return seconds(action) - 0.35


def browser() -> None:
    names, rows = sized_libraries(), {}
    actions = {
        "home": lambda v: v.click("Start the demo"),
        "new_campaign": lambda v: (
            v.type("Property", f"z{time.time()}"),
            v.click("Create the campaign"),
        ),
        "campaign": lambda v: v.type("Measured", "31"),
        "libraries": lambda v: v.type("Substructure", "C#N"),
        "space": lambda v: v.choose("Colour by", "prediction"),
        "topology": lambda v: v.click("Nearest neighbours", "tab"),
        "model": lambda v: v.click("Inside the model", "tab"),
        "gradient_search": lambda v: v.click("Next"),
        "backtest": lambda v: v.click("Run the backtest"),
        "screening": lambda v: v.click("Screen "),
        "learn": lambda v: v.click("Next lesson"),
    }
    with chromium() as chrome:
        for name in names:
            with Server() as server:
                visitor = Visitor(chrome, server)
                visitor.go(f"campaign?campaign={name}")
                for page, act in actions.items():
                    address = (
                        ""
                        if page == "home"
                        else f"{page}?library={name}&among={name}&campaign={name}"
                    )
                    load, action = (
                        _timed(visitor, partial(visitor.go, address)),
                        _timed(visitor, partial(act, visitor)),
                    )
                    rows.setdefault(page, {})[name] = f"{load:.1f} / {action:.1f}"
                print(
                    f"Server memory {megabytes(server.process.pid):.0f} MB; faults: "
                    f"{visitor.faults}",
                    flush=True,
                )
                visitor.page.close()
    print(
        "Seconds for the first load / the main action", pd.DataFrame(rows).T.to_markdown(), sep="\n"
    )


def commands() -> None:
    space, rows = Workspace(), {}
    # GDB-9 repeats a few structures.
    warnings.simplefilter("ignore", ImportProblems)
    for name in sized_libraries():
        file, campaign = space.folder / f"{name}.csv", space.campaign(name)
        space.library(name).table()[["smiles", "y"]].to_csv(file, index=False)
        molecule = campaign.next().molecule
        pairs = {
            "import": (
                f"library import {file} --name cli{name}",
                partial(space.import_library, file, f"api{name}"),
            ),
            "record": (
                f"campaign record {name} {molecule} 30",
                partial(campaign.record, molecule, 31),
            ),
            "suggest": (f"campaign suggest {name}", campaign.suggest),
            "suggest five": (f"campaign suggest {name} -n 5", partial(campaign.suggest, 5)),
            "report": (
                f"campaign export {name} {file}.html",
                partial(campaign.export, f"{file}.html"),
            ),
            "test a model": (
                f"model {name} --property y",
                lambda name=name: Study(space.library(name), "y").scores,
            ),
            "backtest": (
                f"backtest {name} --property y",
                partial(backtest, space.library(name), "y"),
            ),
        }
        for action, (line, call) in pairs.items():
            took = watched(
                "-m",
                "molspace",
                *line.split(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )[0]
            rows.setdefault(action, {})[name] = f"{took:.1f} / {seconds(call):.3f}"
    print("Seconds on the command line / in Python", pd.DataFrame(rows).T.to_markdown(), sep="\n")


def classroom() -> None:
    """Twenty students go through the six lessons at once, twice."""
    with Server() as server, chromium() as chrome:
        students = [Visitor(chrome, server) for _ in range(20)]
        for lap in (1, 2):
            for student in students:
                student.page.goto(f"{server.url}/learn", wait_until="commit")
            for lesson in range(6):
                for student in students:
                    student.settle(0)
                for student in students if lesson < 5 else ():
                    student.page.get_by_role("button", name="Next lesson").dispatch_event("click")
            faults = [fault for student in students for fault in student.faults]
            finished = sum("Why shape alone" in student.text() for student in students)
            print(
                f"Lap {lap}: {finished} finished, faults {faults}, server "
                f"{megabytes(server.process.pid):.0f} MB",
                flush=True,
            )
        print("Tracebacks in the server's log:", server.output().count("Traceback"))
