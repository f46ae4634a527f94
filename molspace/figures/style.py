"""What all figures share. Text from users passes through `text`, since plotly renders HTML."""

from collections.abc import Sequence
from html import escape
from typing import Any, TypeAlias

import numpy as np
import plotly.graph_objects as go

from molspace.arrays import Array
from molspace.palette import BLUE, GREY, ORANGE, faded

Trace = dict[str, Any]
Figure: TypeAlias = go.Figure
SEQUENTIAL = [
    [i / 4, c] for i, c in enumerate(("#440154", "#3B528B", "#21918C", "#5EC962", "#FDE725"))
]
DIVERGING = [[0, BLUE], [0.5, "#F2F2F2"], [1, ORANGE]]


def text(value: object) -> str:
    return escape(str(value), quote=False)


def axis(title: str, **options: Any) -> dict[str, Any]:
    font = {"size": 14}
    return {
        "title": {"text": text(title), "font": font},
        "tickfont": font,
        "automargin": True,
        **options,
    }


def figure(
    traces: Sequence[Trace],
    x: str | dict[str, Any],
    y: str | dict[str, Any],
    z: str = "",
    **layout: Any,
) -> Figure:
    """With a `z` title it is 3D. Plain dictionaries skip plotly's validation, most of its time."""
    axes = {
        f"{n}axis": axis(a) if isinstance(a, str) else a
        for n, a in zip("xyz", (x, y, z), strict=True)
        if a
    }
    layout = {
        "template": {"layout": {}},
        "height": 520 if z else 340,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 13}},
        "showlegend": sum("name" in trace for trace in traces) > 1,
        "hovermode": "closest",
        "uirevision": "kept",
        **layout,
        **({"scene": axes | layout.get("scene", {})} if z else axes),
    }
    return go.Figure(
        [{"showlegend": "name" in trace, **trace} for trace in traces], layout, _validate=False
    )


def _scatter(x: Any, y: Any, z: Any, name: str | None, labels: Sequence[object] | None) -> Trace:
    trace: Trace = {
        "type": "scattergl" if len(x) > 1_500 else "scatter",
        "x": np.asarray(x),
        "y": np.asarray(y),
    }
    if z is not None:
        trace |= {"type": "scatter3d", "z": np.asarray(z)}
    if name:
        trace["name"] = text(name)
    if labels is not None:
        trace |= {
            "hovertext": list(map(text, labels)),
            "hovertemplate": "%{hovertext}<br>%{x:.4g}, %{y:.4g}<extra></extra>",
        }
    return trace


def dots(
    x: Any,
    y: Any,
    z: Any = None,
    *,
    name: str | None = None,
    labels: Any = None,
    keys: Any = None,
    **marker: Any,
) -> Trace:
    """`keys` come back when a point is selected."""
    trace = _scatter(x, y, z, name, labels) | {
        "mode": "markers",
        "marker": {"color": BLUE, "size": 8, **marker},
    }
    return trace if keys is None else trace | {"customdata": np.asarray(keys).tolist()}


def line(x: Any, y: Any, z: Any = None, *, name: str | None = None, **style: Any) -> Trace:
    return _scatter(x, y, z, name, None) | {
        "mode": "lines",
        "line": {"color": BLUE, "width": 2.5, **style},
    }


def guide(x: Any, y: Any, name: str | None = None) -> Trace:
    return line(x, y, name=name, color=GREY, dash="dash", width=1.5) | {"hoverinfo": "skip"}


def band(x: Any, low: Any, high: Any, colour: str = BLUE, name: str | None = None) -> Trace:
    outline = line(
        np.r_[x, np.asarray(x)[::-1]], np.r_[low, np.asarray(high)[::-1]], name=name, width=0
    )
    return outline | {
        "type": "scatter",
        "fill": "toself",
        "fillcolor": faded(colour, 0.2),
        "hoverinfo": "skip",
    }


def bars(x: Any, y: Any, name: str | None = None, colour: str = BLUE, **options: Any) -> Trace:
    named = {"name": text(name)} if name else {}
    return {
        "type": "bar",
        "x": list(x),
        "y": list(y),
        "marker": {"color": colour},
        **named,
        **options,
    }


def colour_scale(title: str, scale: list[Any] = SEQUENTIAL) -> dict[str, Any]:
    bar = {"title": {"text": text(title), "side": "right"}, "thickness": 14}
    return {"colorscale": scale, "showscale": True, "colorbar": bar}


def whiskers(values: Any, low: Any, high: Any) -> dict[str, Any]:
    up, down = np.asarray(high - values), np.asarray(values - low)
    return {"array": up, "arrayminus": down, "color": faded(GREY, 0.5), "thickness": 1, "width": 0}


def broken(rows: Array) -> Array:
    """Many lines as one trace: each row, then a gap."""
    return np.column_stack([rows, np.full(len(rows), np.nan)]).ravel()


def thinned(count: int, limit: int, keep: Array | None = None) -> Array:
    """Positions of a fixed sample that a browser can draw quickly, and all of `keep`."""
    if count <= limit:
        return np.arange(count)
    sample = np.random.default_rng(0).choice(count, limit, replace=False)
    return np.union1d(sample, [] if keep is None else keep).astype(int)
