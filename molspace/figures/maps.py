"""Figures on the map of a library."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from molspace.arrays import Array
from molspace.figures.style import (
    Figure,
    Trace,
    axis,
    bars,
    colour_scale,
    dots,
    figure,
    line,
    text,
    thinned,
)
from molspace.palette import GREY, ORANGE, RED, SERIES, faded
from molspace.studies.maps import Map

MOST_DRAWN = 15_000
_SYMBOLS = ("circle", "diamond", "square", "cross", "x", "circle-open", "diamond-open")


@lru_cache(maxsize=4)
def _drawn(chart: Map, limit: int) -> Array:
    """A sample of a large library, which keeps the molecules at the rim."""
    scores = chart.scores[chart.placed]
    rim = (
        np.argsort(-((scores / scores.std(0).clip(1e-12)) ** 2).sum(1))[: limit // 10]
        if len(scores) > limit
        else None
    )
    return chart.placed[thinned(len(scores), limit, rim)]


def _points(chart: Map, rows: Array, name: str | None = None, **marker: object) -> Trace:
    marker = {"size": 3 if chart.scores.shape[1] == 3 else 6, **marker}
    labels = [chart.library.labels[row] for row in rows]
    return dots(*chart.scores[rows].astype("f4").T, name=name, labels=labels, keys=rows, **marker)


def _framed(chart: Map, traces: Sequence[Trace], **layout: object) -> Figure:
    x, y, *z = map(chart.axis, range(chart.scores.shape[1]))
    return figure(traces, x, y, "".join(z), **layout)


def marks(points: Array, name: str, colour: str = RED) -> Trace:
    size = 7 if points.shape[1] == 3 else 14
    return dots(
        *points.T,
        name=name,
        color=colour,
        size=size,
        symbol="diamond",
        line={"width": 1.5, "color": "#fff"},
    )


def by_group(chart: Map, groups: Mapping[str, Array], extra: Sequence[Trace] = ()) -> Figure:
    """`groups` are masks over the library; at most seven stay apart by colour."""
    rows = _drawn(chart, MOST_DRAWN)
    grouped = np.any([np.zeros(len(chart.library), bool), *groups.values()], axis=0)
    traces = [_points(chart, rows[~grouped[rows]], "others", color=faded(GREY, 0.4))]
    for (name, mask), colour, symbol in zip(groups.items(), SERIES, _SYMBOLS, strict=False):
        traces.append(_points(chart, rows[mask[rows]], name, color=colour, symbol=symbol))
    return _layered(chart, [*traces, *extra], height=520)


def by_value(
    chart: Map,
    values: Array,
    title: str,
    extra: Sequence[Trace] = (),
    height: int = 520,
    ends: tuple[float, float] | None = None,
) -> Figure:
    rows = _drawn(chart, MOST_DRAWN)
    known = np.isfinite(values[rows])
    traces = [_points(chart, rows[~known], "no value", color=faded(GREY, 0.3))] * bool(
        (~known).any()
    )
    if known.any():
        low, high = ends or np.quantile(values[rows[known]], [0.01, 0.995])
        coloured = rows[known][np.argsort(values[rows[known]])]
        traces.append(
            _points(
                chart, coloured, color=values[coloured], cmin=low, cmax=high, **colour_scale(title)
            )
        )
    return _layered(chart, [*traces, *extra], height=height)


def _layered(chart: Map, traces: list[Trace], **layout: object) -> Figure:
    """WebGL traces cover SVG ones, so all are of one kind."""
    if any(trace["type"] == "scattergl" for trace in traces):
        traces = [trace | {"type": "scattergl"} for trace in traces]
    return _framed(chart, traces, **layout)


def route(chart: Map, rows: Sequence[int], upcoming: Sequence[int] = ()) -> list[Trace]:
    visited = np.array(rows, int)
    return [
        line(*chart.scores[visited].T, color=faded(ORANGE, 0.6), width=1.5) | {"hoverinfo": "skip"},
        _points(chart, visited, "measured", color=ORANGE, size=9),
        marks(chart.scores[list(upcoming)], "next"),
    ]


def path_map(chart: Map, rows: Sequence[int], upcoming: Sequence[int]) -> Figure:
    # Redrawn at every measurement, so the backdrop is one light SVG path of dots.
    x, y = np.repeat(chart.scores[_drawn(chart, 1_200)], 3, axis=0).astype("f4").T
    x[2::3] = np.nan
    x[1::3] += 0.004 * np.ptp(chart.scores[chart.placed, 0])
    backdrop = line(x, y, name="library", color=faded(GREY, 0.6), width=3, simplify=False)
    return _framed(
        chart, [backdrop | {"type": "scatter", "hoverinfo": "skip"}, *route(chart, rows, upcoming)]
    )


def variance_bars(shares: Array) -> Figure:
    axes = np.arange(1, len(shares) + 1)
    traces = [
        bars(axes, 100 * shares, "each"),
        line(axes, 100 * shares.cumsum(), name="together", color=ORANGE),
    ]
    return figure(traces, "axis (number)", "variance explained (%)")


def landscape(
    chart: Map,
    surface: tuple[Array, Array, Array],
    rows: Sequence[int],
    heights: Array,
    title: str,
    scale: str,
) -> Figure:
    """The predicted surface, with a walk over it that ends at the current step."""
    x, y, z = surface
    sheet = {
        "type": "surface",
        "x": x,
        "y": y,
        "z": z,
        "opacity": 0.7,
        **colour_scale(title),
        "showscale": False,
    }
    points = np.column_stack([chart.scores[list(rows)], heights])
    walk = line(*points.T, color=ORANGE, width=6) | {
        "mode": "lines+markers+text",
        "marker": {"size": 5, "color": ORANGE},
        "text": [str(step) for step in range(len(rows))],
        "hovertext": [text(chart.library.labels[row]) for row in rows],
    }
    x_title, y_title = (f"axis {number} ({chart.unit})" for number in (1, 2))
    camera = {
        "camera": {"eye": {"x": -1.3, "y": -1.5, "z": 0.8}},
        "aspectmode": "cube",
        "zaxis": axis(title, type=scale),
    }
    return figure([sheet, walk, marks(points[-1:], "now")], x_title, y_title, title, scene=camera)
