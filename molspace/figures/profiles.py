"""Figures along the sigma axis."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

from molspace.arrays import Array
from molspace.figures.style import (
    Figure,
    Trace,
    band,
    bars,
    broken,
    colour_scale,
    dots,
    figure,
    line,
    thinned,
)
from molspace.palette import BLUE, GREY, ORANGE, RED, SERIES, SKY, faded
from molspace.representations.sigma.grid import HYDROGEN_BOND_SIGMA, SIGMA

AREA = "area (Å²)"
_DASHES = ("solid", "dash", "dot", "dashdot")


def along_sigma(traces: Sequence[Trace], y_title: str = AREA, **layout: object) -> Figure:
    edge = HYDROGEN_BOND_SIGMA
    regions = (
        ("donor", SIGMA[0], -edge, SKY),
        ("apolar", -edge, edge, GREY),
        ("acceptor", edge, SIGMA[-1], RED),
    )
    shapes = [
        {
            **{
                "type": "rect",
                "x0": low,
                "x1": high,
                "yref": "paper",
                "y0": 0,
                "y1": 1,
                "layer": "below",
            },
            **{"fillcolor": faded(colour, 0.04 if colour == GREY else 0.1), "line": {"width": 0}},
            "label": {"text": name, "textposition": "top left"},
        }
        for name, low, high, colour in regions
    ]
    return figure(traces, "screening charge density σ (e/Å²)", y_title, "", shapes=shapes, **layout)


def curves(named: Mapping[str, Array], y_title: str = AREA) -> Figure:
    styles = zip(named.items(), cycle(SERIES), cycle(_DASHES))
    return along_sigma(
        [line(SIGMA, y, name=name, color=c, dash=d) for (name, y), c, d in styles], y_title
    )


def overlay(profiles: Array, limit: int = 2_500) -> Figure:
    """Every profile up to `limit`, inside the envelope of them all."""
    shown = profiles[thinned(len(profiles), limit)]
    x, y = (broken(rows).astype("f4") for rows in (np.broadcast_to(SIGMA, shown.shape), shown))
    traces = [
        band(SIGMA, np.nanmin(profiles, 0), np.nanmax(profiles, 0), GREY, "range of all"),
        line(x, y, name=f"{len(shown):,} profiles", color=faded(BLUE, 0.3), width=1)
        | {"hoverinfo": "skip"},
        line(SIGMA, np.nanmean(profiles, 0), name="mean", color=ORANGE, width=3)
        | {"type": "scattergl"},
    ]
    return along_sigma(traces, height=400)


def bin_bars(values: Array, y_title: str) -> Figure:
    return along_sigma([bars(SIGMA, values)], y_title)


def charged_surface(positions: Array, sigma: Array) -> Figure:
    scale = colour_scale("σ (e/Å²)", [[0, BLUE], [0.5, "#BFC4CB"], [1, RED]])
    points = dots(*positions.T, color=sigma, cmin=-0.015, cmax=0.015, size=11, **scale)
    return figure(
        [points | {"hoverinfo": "skip"}],
        "x (Å)",
        "y (Å)",
        "z (Å)",
        scene={"aspectmode": "data"},
        height=400,
    )
