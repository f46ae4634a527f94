"""Measured properties of the starter compounds, from the tables in the `chemicals` package."""

import numpy as np
import pandas as pd

_ROOM = 298.15
# In kg/m³. The handbook's densities of gases are calculated from the ideal gas law.
_GAS = 100


def measured_properties(cas: pd.Index) -> pd.DataFrame:
    """Only handbook measurements: the package's estimating methods are never called."""
    from chemicals import miscdata, refractivity

    handbook = pd.concat([miscdata.CRC_organic_data, miscdata.CRC_inorganic_data])
    handbook = handbook[~handbook.index.duplicated()].reindex(cas)
    index = refractivity.RI_data_CRC_organic.reindex(cas)
    return pd.DataFrame(
        {
            "boiling point (°C)": (_confirmed(handbook.Tb) - 273.15).round(2),
            "melting point (°C)": (handbook.Tm - 273.15).round(2),
            "density (g/mL)": (handbook.rho.where(handbook.rho > _GAS) / 1000).round(4),
            "refractive index": index.RI.where(index.RIT.between(288, 304)).round(4),
            "vapour pressure at 25 °C (kPa)": _vapour_pressure(cas),
        }
    )


def _confirmed(boiling_points: pd.Series) -> pd.Series:
    """Those that a second compilation gives within 10 K. Some entries are at reduced pressure."""
    from chemicals.phase_change import Tb, Tb_methods

    def agrees(cas: str, kelvin: float) -> bool:
        others = set(Tb_methods(cas)) & {"COMMON_CHEMISTRY", "WEBBOOK", "YAWS", "WIKIDATA", "HEOS"}
        return any(abs(Tb(cas, source) - kelvin) <= 10 for source in others)

    return boiling_points.where([agrees(cas, kelvin) for cas, kelvin in boiling_points.items()])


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
