"""What a map is made of: its axes, its profiles, and the molecules that fit it least."""

import numpy as np
import streamlit as st

from molspace.figures import maps, profiles
from molspace.studies.maps import Map
from molspace.ui import molecule_cards, widgets


def axes(layout: Map) -> None:
    ppca = layout.ppca
    numbers = st.columns(3)
    numbers[0].metric("Variance explained", f"{ppca.explained.sum():.1%}")
    numbers[1].metric(
        "Noise variance",
        f"{ppca.noise_variance:.4g}",
        help="The variance left in each direction that the map does not show.",
    )
    numbers[2].metric(
        "Mean log likelihood",
        f"{layout.log_likelihoods.mean():.2f}",
        help="How probable a molecule is under the map's model. Higher is a better fit.",
    )
    left, right = st.columns(2)
    with left:
        widgets.chart(
            maps.variance_bars(ppca.spectrum[:10] / ppca.spectrum.sum()),
            "variance",
            "Variance explained",
            "How much of the differences between molecules each axis holds.",
        )
    if layout.representation == "profile":
        loadings = {f"axis {number}": loading for number, loading in enumerate(ppca.loadings.T, 1)}
        with right:
            about = "What is added to a profile by one standard deviation along each axis."
            widgets.chart(
                profiles.curves(loadings, "change in area (Å²)"), "loadings", "Loadings", about
            )


def unusual(layout: Map) -> None:
    st.caption(
        "The molecules that are least probable under the map's model: rare chemistry, or a "
        "wrong structure."
    )
    lowest = np.argsort(layout.log_likelihoods)[:8]
    notes = [f"log likelihood {value:.0f}" for value in layout.log_likelihoods[lowest]]
    molecule_cards.cards(
        layout.library,
        [layout.library.ids[row] for row in layout.placed[lowest]],
        notes,
        profiles=True,
    )


def all_profiles(layout: Map) -> None:
    about = (
        "Hydrogen-bond donors lie to the left and acceptors to the right, since σ is the charge "
        "that screens the surface."
    )
    widgets.chart(profiles.overlay(layout.features[layout.placed]), "overlay", about=about)


def decode(layout: Map) -> None:
    st.caption(
        "Every point of the plane stands for a profile, whether or not a molecule lies there."
    )
    ends = zip(
        np.nanmin(layout.scores, 0)[:2].tolist(),
        np.nanmax(layout.scores, 0)[:2].tolist(),
        strict=True,
    )
    point = np.array(
        [
            column.slider(layout.axis(i), low - 1, high + 1, 0.0)
            for i, ((low, high), column) in enumerate(zip(ends, st.columns(2), strict=True))
        ]
    )
    profile = layout.ppca.decode(point)
    nearest = layout.nearest(profile, 1)[0][0]
    left, right = st.columns(2)
    with left:
        spot = maps.marks(np.pad(point, (0, layout.scores.shape[1] - 2))[None], "this point")
        widgets.chart(maps.by_group(layout, {}, [spot]), "decoded point")
    with right:
        named = {
            "decoded": profile,
            f"nearest: {layout.library.labels[nearest]}": layout.features[nearest],
        }
        widgets.chart(
            profiles.curves(named),
            "decoded",
            about="Negative areas mean that no molecule could lie here.",
        )
