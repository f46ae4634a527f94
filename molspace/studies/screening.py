"""Apply a trained model to many molecules."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from molspace.campaigns.beliefs import Beliefs, aim_of, to_model
from molspace.campaigns.settings import Objective
from molspace.chem.geometry import Geometry
from molspace.errors import MolspaceError
from molspace.libraries.importing.records import read_records
from molspace.libraries.library import Library
from molspace.libraries.published import GAS_PROPERTIES, published_library
from molspace.libraries.shapes import geometry_chunks, library_images, shape_sources
from molspace.models.image_ridge import ImageRidge
from molspace.representations.topology.diagrams import diagrams_of
from molspace.representations.topology.images import images_of
from molspace.search.pareto import on_front
from molspace.studies.recipes import Recipe
from molspace.studies.study import Study
from molspace.tables.files import Source

BEST_GAS_RECIPE = Recipe(representations=("profile", "structure", "topology"))
# The paper's screen found this many molecules of GDB-9 below this CO2 energy, in kcal/mol.
PAPER_HITS, PAPER_THRESHOLD = 44, -6.5
_BLOCK = 2_000


@lru_cache(maxsize=1)
def gas_model() -> ImageRidge:
    """The paper's model for CO2 and N2, trained on its whole published set."""
    library = published_library("co2")
    energies = np.column_stack([library.values(column) for column in GAS_PROPERTIES.values()])
    return ImageRidge(library_images(library)[0], energies)


def predict_gases(geometries: Sequence[Geometry]) -> pd.DataFrame:
    """co2 and n2 in kcal/mol, each with the ends of its 95% interval."""
    columns = {}
    beliefs = gas_model().predict(images_of(diagrams_of(geometries)))
    for gas, belief in zip(GAS_PROPERTIES, beliefs, strict=True):
        columns[gas] = belief.values
        columns[f"{gas}_low"], columns[f"{gas}_high"] = belief.interval()
    return pd.DataFrame(columns)


def _screen_shapes(sources: Sequence[str], scheduler: str | None) -> pd.DataFrame:
    gas_model()
    parts, faults = [], []
    block: list[Geometry] = []
    for geometries, chunk_faults in geometry_chunks(sources, scheduler):
        block += geometries
        faults += chunk_faults
        if len(block) >= _BLOCK or len(faults) == len(sources):
            parts.append(predict_gases(block))
            block = []
    table = pd.concat(parts, ignore_index=True)
    return table.where(pd.Series(faults) == "", axis=0).assign(problem=faults)


def screen_library(library: Library, scheduler: str | None = None) -> pd.DataFrame:
    """The paper's model on a library, by id. `problem` says why a molecule has no prediction."""
    table = _screen_shapes(shape_sources(library), scheduler).set_axis(library.molecules.index)
    return library.molecules[["name", "smiles"]].join(table)


def screen_file(source: Source, scheduler: str | None = None) -> pd.DataFrame:
    """The paper's model on a file: a row for each record, the unreadable and the repeated too."""
    records = read_records(source)
    if not records:
        raise MolspaceError("There are no molecules in that file.")
    table = _screen_shapes(["" if r.fault else r.geometry or r.smiles for r in records], scheduler)
    table["problem"] = [r.fault or problem for r, problem in zip(records, table.problem, strict=True)]
    given = [(r.id or str(number), r.name, r.structure or r.smiles) for number, r in enumerate(records, 1)]
    return pd.DataFrame(given, columns=["id", "name", "smiles"]).join(table).set_index("id")


def best_gas_studies() -> dict[str, Study]:
    library = published_library("co2")
    return {gas: Study(library, column, BEST_GAS_RECIPE) for gas, column in GAS_PROPERTIES.items()}


def screen_with(studies: dict[str, Study], library: Library) -> pd.DataFrame:
    """Any models on a library, in the layout of `screen_library`, with columns named by the keys."""
    table = library.molecules[["name", "smiles"]]
    for name, study in studies.items():
        predicted = study.predict(library)
        table = table.assign(**{name: predicted["mean"], f"{name}_low": predicted.low, f"{name}_high": predicted.high})
    lost = table[list(studies)].isna().any(axis=1)
    return table.assign(problem=np.where(lost, "The model cannot describe it.", ""))


def campaign_studies(beliefs: Beliefs) -> dict[str, Study]:
    settings = beliefs.settings
    model = "default" if settings.strategy == "random" else settings.strategy
    return {
        o.name: Study.of_campaign(beliefs, o.name, Recipe(model, o.scale, settings.representations))
        for o in settings.objectives
    }


def ranked(table: pd.DataFrame, goals: dict[str, Objective]) -> pd.DataFrame:
    """Best first by the first goal, with `front` true where no other molecule is better in all."""
    merits = np.column_stack([aim_of(o).merit(to_model(table[name].to_numpy(), o.scale)) for name, o in goals.items()])
    known, front = np.isfinite(merits).all(1), np.zeros(len(table), bool)
    front[known] = on_front(merits[known])
    return table.assign(front=front).iloc[np.argsort(-merits[:, 0], kind="stable")]


def hits_sentence(table: pd.DataFrame) -> str:
    return (
        f"{(table.co2 < PAPER_THRESHOLD).sum():,} are predicted to bind CO2 below {PAPER_THRESHOLD} kcal/mol; "
        f"the paper found {PAPER_HITS} in GDB-9."
    )
