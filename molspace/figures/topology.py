"""Figures of a molecule's persistent homology. `reach` is the distance at which spheres touch."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from molspace.arrays import Array
from molspace.chem.geometry import Geometry
from molspace.figures.style import (
    DIVERGING,
    SEQUENTIAL,
    Figure,
    Trace,
    axis,
    broken,
    colour_scale,
    dots,
    figure,
    guide,
    line,
)
from molspace.palette import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, YELLOW
from molspace.representations.topology.diagrams import Diagram, pairs_within
from molspace.representations.topology.images import ImageSettings

_ELEMENT_COLOURS = {
    "C": "#5A5F66",
    "H": "#C3C8CF",
    "N": BLUE,
    "O": RED,
    "S": YELLOW,
    "F": GREEN,
    "Cl": GREEN,
}
_KINDS = (("atom pairs (H0)", BLUE, "circle"), ("holes (H1)", ORANGE, "triangle-up"))
MOST_SPHERES, MOST_BARS, _MOST_LINKS = 150, 60, 20_000


@cache
def _unit_sphere() -> tuple[Array, Array]:
    heights, turns = np.linspace(-1, 1, 122)[1:-1], np.arange(120) * np.pi * (3 - np.sqrt(5))
    rings = np.sqrt(1 - heights**2)
    points = np.column_stack([rings * np.cos(turns), rings * np.sin(turns), heights])
    return points, ConvexHull(points).simplices


def _links(points: Array, pairs: Array, **style: Any) -> Trace:
    return line(*(broken(points[pairs, d]).astype("f4") for d in range(3)), **style) | {
        "hoverinfo": "skip"
    }


def spheres(geometry: Geometry, reach: float, chosen: Sequence[int] = ()) -> Figure:
    """`chosen` is a pair or a ring of atoms to highlight."""
    pairs, lengths = pairs_within(geometry.positions, reach)
    centred, few = (
        geometry.positions - geometry.positions.mean(0),
        len(geometry.symbols) <= MOST_SPHERES,
    )
    # Turned, and never mirrored, so that it is thinnest along z, from where it is seen.
    turn = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    points = centred @ (turn * np.linalg.det(turn))
    labels = [f"{symbol}{number}" for number, symbol in enumerate(geometry.symbols, 1)]
    colours = [_ELEMENT_COLOURS.get(symbol, PINK) for symbol in geometry.symbols]
    atoms = dots(*points.T, labels=labels, color=colours, size=7 if few else 2) | {
        "hovertemplate": "%{hovertext}<extra></extra>"
    }
    traces = [
        _links(points, pairs[np.argsort(lengths)[:_MOST_LINKS]], color=GREY, width=3 if few else 1),
        atoms,
    ]
    if few and reach:
        corners, faces = _unit_sphere()
        x, y, z = (points[:, None] + reach / 2 * corners).reshape(-1, 3).astype("f4").T
        i, j, k = (faces + len(corners) * np.arange(len(points))[:, None, None]).reshape(-1, 3).T
        mesh = {"type": "mesh3d", "x": x, "y": y, "z": z, "i": i, "j": j, "k": k}
        traces.append(
            mesh
            | {
                "color": SKY,
                "opacity": 0.16,
                "hoverinfo": "skip",
                "lighting": {"ambient": 1, "diffuse": 0},
            }
        )
    if len(chosen):
        traces.append(
            _links(points, np.column_stack([chosen, np.roll(chosen, 1)]), color=ORANGE, width=12)
        )
    # The frame is fixed, so that the spheres grow and the molecule does not shrink.
    centre, half = (points.max(0) + points.min(0)) / 2, np.ptp(points, axis=0).max() / 2 + 1.6
    x_axis, y_axis, z_axis = (
        axis(f"{n} (Å)", range=[c - half, c + half]) for n, c in zip("xyz", centre, strict=True)
    )
    camera = {"eye": {"x": 0, "y": -0.35, "z": 1.9}, "up": {"x": 0, "y": 1, "z": 0}}
    scene = {"zaxis": z_axis, "aspectmode": "cube", "camera": camera}
    return figure(traces, x_axis, y_axis, "z", scene=scene, height=440)


def barcode(diagram: Diagram, reach: float) -> Figure:
    """The longest bars of each kind, solid as far as the spheres have grown."""
    traces, offset = [], 0
    for dimension, (name, colour, _) in enumerate(_KINDS):
        spans = diagram.points(dimension)
        spans = spans[np.argsort(spans[:, 1] - spans[:, 0])[-MOST_BARS:]]
        heights = broken(np.repeat(offset + np.arange(1, len(spans) + 1)[:, None], 2, axis=1))
        grown = np.where(spans[:, :1] <= reach, np.minimum(spans, reach), np.nan)
        traces.append(line(broken(spans), heights, color=colour, width=1, dash="dot"))
        traces.append(line(broken(grown), heights, name=name, color=colour, width=5))
        offset += len(spans)
    return figure(
        [*traces, guide([reach, reach], [0, offset + 1])],
        "distance (Å)",
        "feature (number)",
        height=440,
    )


def persistence_diagram(diagram: Diagram, reach: float = np.inf) -> Figure:
    """Open symbols are features still to close. A selected point's key counts H0 first, then H1."""
    traces, first = [], 0
    for dimension, (name, colour, symbol) in enumerate(_KINDS):
        births, deaths = diagram.points(dimension).T
        symbols = np.where(deaths <= reach, symbol, f"{symbol}-open").tolist()
        keys = first + np.arange(len(births))
        traces.append(
            dots(
                births, deaths - births, name=name, keys=keys, color=colour, symbol=symbols, size=12
            )
        )
        first += len(births)
    return figure(traces, "birth (Å)", axis("persistence (Å)", rangemode="tozero"), height=440)


def image(pixels: Array, settings: ImageSettings, signed: bool = False) -> Figure:
    """Colour follows the cube root, so that a single hole shows beside a dozen bonds."""
    x, y = (edges + width / 2 for edges, width in map(settings.pixels, ("birth", "persistence")))
    shades = np.cbrt(pixels)[::-1].astype("f4")
    trace = {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": shades,
        **colour_scale("∛ weight", DIVERGING if signed else SEQUENTIAL),
    }
    return figure(
        [trace | ({"zmid": 0} if signed else {})], "birth (Å)", "persistence (Å)", height=360
    )
