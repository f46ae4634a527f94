"""Apply a trained model to many molecules."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from molspace.campaigns.beliefs import Beliefs, aim_of, to_model
from molspace.campaigns.settings import Objective
from molspace.errors import MolspaceError
from molspace.libraries.importing.assembly import library_of
from molspace.libraries.importing.records import read_records
from molspace.libraries.library import Library
from molspace.libraries.published import GAS_PROPERTIES, published_library
from molspace.libraries.shapes import images_and_faults, library_images
from molspace.models.image_ridge import ImageRidge
from molspace.search.pareto import on_front
from molspace.studies.recipes import Recipe
from molspace.studies.study import Study
from molspace.tables.files import Source

BEST_GAS_RECIPE = Recipe(representations=("profile", "structure", "topology"))
# The paper's screen found this many molecules of GDB-9 below this CO2 energy, in kcal/mol.
PAPER_HITS, PAPER_THRESHOLD = 44, -6.5


@lru_cache(maxsize=1)
def gas_model() -> ImageRidge:
    """The paper's model for CO2 and N2, trained on its whole published set."""
    library = published_library("co2")
    energies = np.column_stack([library.values(column) for column in GAS_PROPERTIES.values()])
    return ImageRidge(library_images(library)[0], energies)


def predict_gases(images: sparse.csr_array) -> pd.DataFrame:
    """co2 and n2 in kcal/mol, each with the ends of its 95% interval."""
    columns = {}
    for gas, belief in zip(GAS_PROPERTIES, gas_model().predict(images), strict=True):
        columns[gas] = belief.values
        columns[f"{gas}_low"], columns[f"{gas}_high"] = belief.interval()
    return pd.DataFrame(columns)


def _screen_shapes(library: Library) -> pd.DataFrame:
    # If the model cannot be downloaded, say so before the long wait.
    gas_model()
    images, faults = images_and_faults(library)
    return predict_gases(images).where(pd.Series(faults) == "", axis=0).assign(problem=faults)


def screen_library(library: Library, studies: dict[str, Study] | None = None) -> pd.DataFrame:
    """By id, a prediction and interval from each study, or from the paper's model for both gases.

    The column `problem` says why a molecule has none.
    """
    table = library.molecules[["name", "smiles"]]
    if studies is None:
        return table.join(_screen_shapes(library).set_axis(table.index))
    for name, study in studies.items():
        predicted = study.predict(library)
        table = table.assign(
            **{
                name: predicted["mean"],
                f"{name}_low": predicted.low,
                f"{name}_high": predicted.high,
            }
        )
    lost = table[list(studies)].isna().any(axis=1)
    return table.assign(problem=np.where(lost, "The model cannot describe it.", ""))


def screen_file(source: Source, studies: dict[str, Study] | None = None) -> pd.DataFrame:
    """As `screen_library`, with a row for each record: the unreadable and the repeated too."""
    records = read_records(source)
    readable = [
        replace(record, id=str(row)) for row, record in enumerate(records) if not record.fault
    ]
    if not readable:
        raise MolspaceError(
            " ".join(["No molecule could be read.", *(record.fault for record in records[:1])])
        )
    table = (
        screen_library(library_of(readable, {}), studies)
        .rename(index=int)
        .reindex(range(len(records)))
    )
    return table.assign(
        id=[record.id or str(number) for number, record in enumerate(records, 1)],
        name=[record.name for record in records],
        smiles=[record.structure or record.smiles for record in records],
        problem=[
            record.fault or problem for record, problem in zip(records, table.problem, strict=True)
        ],
    ).set_index("id")


def best_gas_studies() -> dict[str, Study]:
    library = published_library("co2")
    return {gas: Study(library, column, BEST_GAS_RECIPE) for gas, column in GAS_PROPERTIES.items()}


def campaign_studies(beliefs: Beliefs) -> dict[str, Study]:
    settings = beliefs.settings
    model = "default" if settings.strategy == "random" else settings.strategy
    return {
        o.name: Study.of_campaign(beliefs, o.name, Recipe(model, o.scale, settings.representations))
        for o in settings.objectives
    }


def ranked(table: pd.DataFrame, goals: dict[str, Objective]) -> pd.DataFrame:
    """Best first by the first goal, with `front` true where no other molecule is better in all."""
    merits = np.column_stack(
        [aim_of(o).merit(to_model(table[name].to_numpy(), o.scale)) for name, o in goals.items()]
    )
    known, front = np.isfinite(merits).all(1), np.zeros(len(table), bool)
    front[known] = on_front(merits[known])
    return table.assign(front=front).iloc[np.argsort(-merits[:, 0], kind="stable")]


def hits_sentence(table: pd.DataFrame) -> str:
    return (
        f"{(table.co2 < PAPER_THRESHOLD).sum():,} are predicted to bind CO2 below "
        f"{PAPER_THRESHOLD} kcal/mol; "
        f"the paper found {PAPER_HITS} in GDB-9."
    )
