"""A lesson on Gaussian processes."""

import numpy as np
import pandas as pd
import streamlit as st

from molspace.arrays import Array
from molspace.figures import diagnostics
from molspace.libraries.lookup import rows_by
from molspace.libraries.starter.bundled import starter_library
from molspace.models.exact_gp import ExactGP, Hyperparameters
from molspace.models.prediction import Scale
from molspace.search.acquisition import log_expected_improvement
from molspace.ui import widgets

_SERIES = {"n-alkanes": "", "1-alcohols": "O", "1-chloroalkanes": "Cl"}
_X = "carbons in the chain (count)"


def _series(head: str, column: str) -> pd.DataFrame:
    library = starter_library()
    found = {
        n: rows[0] for n in range(1, 17) if (rows := rows_by(library, "smiles").get("C" * n + head))
    }
    points = {
        "x": list(found),
        "y": library.values(column)[list(found.values())],
        "name": [library.labels[r] for r in found.values()],
    }
    return pd.DataFrame(points).dropna()


def one_dimension() -> None:
    st.markdown(
        "A **Gaussian process** assumes only that similar molecules have similar values. Its "
        "prediction, the "
        "*posterior*, passes near what was measured and grows unsure away from it. "
        "**Expected improvement** weighs "
        "the two: it is large where a value is predicted high, or could well be."
    )
    columns = st.columns(4)
    series = columns[0].selectbox("Series", list(_SERIES))
    column = columns[1].selectbox("Property", ("melting point (°C)", "boiling point (°C)"))
    length = columns[2].slider(
        "Length (carbons)",
        0.5,
        12.0,
        3.0,
        0.5,
        help="How far along the chain one measurement still tells you something.",
    )
    noise = columns[3].slider(
        "Noise (%)", 0, 100, 5, help="The error of a measurement, as a share of the values' spread."
    )
    points, key = _series(_SERIES[series], column), f"measured {series} {column}"
    st.session_state.setdefault(key, points.x.iloc[[1, 4]].tolist())
    measured = st.pills(
        "Measured: click to add or remove a chain length",
        points.x.tolist(),
        selection_mode="multi",
        key=key,
    )
    points["measured"] = points.x.isin(measured)
    seen, scale = points[points.measured], Scale.standardising(points.y.to_numpy())
    if seen.empty:
        st.info("Measure at least one molecule.")
        return
    targets = scale.forward(seen.y.to_numpy())
    gp = ExactGP(
        seen[["x"]].to_numpy(float),
        targets,
        Hyperparameters(1.0, length, (noise / 100) ** 2 + 1e-8),
    )

    def belief(at: Array) -> tuple[Array, ...]:
        mean, variance = gp.latent(at[:, None].astype(float))
        sd = np.sqrt(variance) + 1e-9
        return (
            scale.inverse(mean),
            sd * scale.spread,
            scale.spread * np.exp(log_expected_improvement(mean - targets.max(), sd)),
        )

    grid = np.linspace(1, points.x.max(), 200)
    mean, sd, gain = belief(grid)
    left, right = st.columns([3, 2])
    with left:
        widgets.chart(
            diagnostics.one_dimension(grid, mean, sd, points, _X, column),
            "posterior",
            "The posterior",
        )
    with right:
        widgets.chart(
            diagnostics.simple_line(grid, gain, _X, "expected improvement (°C)"),
            "improvement",
            "Expected improvement",
        )
    if len(rest := points[~points.measured]):
        best = rest.iloc[belief(rest.x.to_numpy())[2].argmax()]
        st.button(
            f"Measure the untried one with the largest expected improvement: {best.x} carbons",
            on_click=st.session_state.update,
            args=({key: [*measured, int(best.x)]},),
        )
    st.info(
        "Try a short length: the model forgets between points. Try a long one: it becomes "
        "sure, and can be wrong."
    )
