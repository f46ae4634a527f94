"""Campaigns that come ready-made."""

from dataclasses import replace
from itertools import count

from molspace.campaigns.backtest import with_answers
from molspace.campaigns.binding import UNIT, XTB_OBJECTIVES
from molspace.campaigns.transfer import merged
from molspace.libraries.published import GAS_PROPERTIES
from molspace.tables.reading import split_unit
from molspace.workspace.campaign import Campaign
from molspace.workspace.workspace import Workspace

DEMO_LIBRARY, DEMO_COLUMN = "starter, with handbook answers", "boiling point (°C)"
PAPER_BATCH = 40


def demo_campaign(workspace: Workspace) -> Campaign:
    """A search whose answers are in its library, so that it needs no lab."""
    taken = workspace.campaigns(archived=True).index
    name = next(name for number in count(1) if (name := f"Demo {number}") not in taken)
    library = replace(with_answers(workspace.library("starter"), DEMO_COLUMN), name=DEMO_LIBRARY)
    objective, unit = split_unit(DEMO_COLUMN)
    return workspace.create_campaign(name, library, objective, unit=unit)


def affinity_campaign(
    workspace: Workspace, name: str, library: str, gas: str = "co2", xtb: bool = False
) -> Campaign:
    """The second paper's active learning: the strongest predicted binders, batch after batch.

    It starts from the published DFT energies or, with `xtb`, from nothing.
    """
    pool, objective, known = workspace.library(library), XTB_OBJECTIVES[gas], None
    if not xtb:
        known = GAS_PROPERTIES[gas]
        pool = replace(merged(workspace.library("co2"), pool)[0], name=f"co2 and {library}")
        objective = split_unit(known)[0]
    return workspace.create_campaign(
        name, pool, objective, "min", strategy="paper-images", unit=UNIT, known=known
    )
