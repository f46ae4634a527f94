"""Measured properties of the starter compounds, from the tables in the `chemicals` package."""

import numpy as np
import pandas as pd

_ROOM = 298.15


def measured_properties(cas: pd.Index) -> pd.DataFrame:
    """Only handbook measurements: the package's estimating methods are never called."""
    from chemicals import miscdata, refractivity

    handbook = pd.concat([miscdata.CRC_organic_data, miscdata.CRC_inorganic_data])
    handbook = handbook[~handbook.index.duplicated()].reindex(cas)
    index = refractivity.RI_data_CRC_organic.reindex(cas)
    return pd.DataFrame(
        {
            "boiling point (°C)": (handbook.Tb - 273.15).round(2),
            "melting point (°C)": (handbook.Tm - 273.15).round(2),
            "density (g/mL)": (handbook.rho / 1000).round(4),
            "refractive index": index.RI.where(index.RIT.between(288, 304)).round(4),
            "vapour pressure at 25 °C (kPa)": _vapour_pressure(cas),
        }
    )


def _vapour_pressure(cas: pd.Index) -> pd.Series:
    """From Antoine fits to measurements, and only where 25 °C is inside the measured range."""
    from chemicals import vapor_pressure

    pascal = pd.Series(np.nan, cas)
    sources = (
        (vapor_pressure.Psat_data_AntoinePoling, 10.0),
        (vapor_pressure.Psat_data_Landolt_Antoine, np.e),
    )
    for table, base in sources:
        fits = table[(table.Tmin <= _ROOM) & (table.Tmax >= _ROOM)]
        fits = fits[~fits.index.duplicated()].reindex(cas)
        pascal = pascal.fillna(base ** (fits.A - fits.B / (_ROOM + fits.C)))
    return (pascal / 1000).map(lambda value: float(f"{value:.4g}"))
