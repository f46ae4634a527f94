"""The library that ships with molspace."""

from functools import cache

import pandas as pd

from molspace.libraries.library import Library, molecule_table
from molspace.paths import DATA_FOLDER
from molspace.representations.sigma.surface import Surface

COMPUTED = "DFT (BP86/def2-SVP)"
_CREDIT = (
    "Profiles computed by molspace with PySCF. Measured values from the CRC Handbook of Chemistry "
    "and Physics; vapour pressures from Antoine fits to measurements in Poling et al. (2001) and "
    "Landolt-Börnstein IV/20; all as compiled in the chemicals package (Bell et al., MIT licence)."
)


@cache
def starter_library() -> Library:
    """Ids are CAS numbers."""
    folder = DATA_FOLDER / "starter"
    table = pd.read_csv(folder / "molecules.csv")
    sigma = pd.read_csv(folder / "profiles.csv", index_col="smiles").loc[table.smiles]
    columns = {column: values.to_numpy() for column, values in table.items()}
    molecules = molecule_table(table.cas, {**columns, "profile_source": COMPUTED})
    return Library("starter", molecules, sigma.to_numpy(float), _CREDIT)


@cache
def teaching_surfaces() -> dict[str, Surface]:
    segments = pd.read_csv(DATA_FOLDER / "starter" / "surfaces.csv").groupby("name", sort=False)
    return {
        name: Surface(
            rows[["x", "y", "z"]].to_numpy(), rows.area.to_numpy(), rows.charge.to_numpy()
        )
        for name, rows in segments
    }
