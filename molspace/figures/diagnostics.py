"""Figures that test a model."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.figures.style import (
    Figure,
    axis,
    band,
    bars,
    colour_scale,
    dots,
    figure,
    guide,
    line,
    text,
    whiskers,
)
from molspace.models.exact_gp import Hyperparameters
from molspace.palette import BLUE, GREEN, ORANGE, RED


def _labels(tested: pd.DataFrame) -> list[str]:
    return [
        name or smiles or i
        for i, name, smiles in zip(tested.index, tested.name, tested.smiles, strict=True)
    ]


def parity(tested: pd.DataFrame, title: str, scale: str) -> Figure:
    """Selecting a point gives its position in `tested`."""
    inside = tested["quantile"].between(0.025, 0.975).to_numpy()
    ends = [tested.measured.min(), tested.measured.max()]
    traces = [guide(ends, ends)]
    for mask, name, look in (
        (inside, "inside its interval", {"color": BLUE, "size": 6}),
        (~inside, "outside", {"color": RED, "symbol": "diamond"}),
    ):
        part = tested[mask]
        trace = dots(
            part.measured,
            part["mean"],
            name=name,
            labels=_labels(part),
            keys=np.flatnonzero(mask),
            **look,
        )
        if len(part) <= 600:
            trace["error_y"] = whiskers(part["mean"], part.low, part.high)
        traces.append(trace)
    x, y = (
        axis(f"{kind} {title}", type=scale, exponentformat="e")
        for kind in ("measured", "predicted")
    )
    return figure(traces, x, y, height=440)


def residuals(tested: pd.DataFrame, title: str, scale: str) -> Figure:
    points = dots(tested["mean"], tested.residual, labels=_labels(tested), size=6)
    zero = guide([tested["mean"].min(), tested["mean"].max()], [0, 0])
    y = "ln(measured / predicted)" if scale == "log" else f"residual of {title}"
    return figure([zero, points], axis(f"predicted {title}", type=scale, exponentformat="e"), y)


def calibration(tested: pd.DataFrame) -> Figure:
    levels = np.linspace(0, 1, 41)
    held = (np.abs(2 * tested["quantile"].to_numpy() - 1) <= levels[:, None]).mean(1)
    traces = [
        guide([0, 100], [0, 100], "honest"),
        line(100 * levels, 100 * held, name="this model"),
    ]
    return figure(traces, "interval (%)", "values inside it (%)")


def optimiser_trace(trace: Sequence[float]) -> Figure:
    steps = line(np.arange(1, len(trace) + 1), np.maximum.accumulate(trace)) | {
        "mode": "lines+markers"
    }
    return figure([steps], "evaluations (count)", "best log likelihood (nats)")


def likelihood_contours(
    lengths: Array, noises: Array, surface: Array, found: Hyperparameters
) -> Figure:
    fall = np.log10(1 + np.maximum(surface.max() - surface, 0))
    contours = {"type": "contour", "x": lengths, "y": noises, "z": fall.T, "reversescale": True}
    traces = [
        contours | colour_scale("log₁₀ of the fall in log likelihood"),
        dots([found.length], [found.noise], color=RED, symbol="x", size=13),
    ]
    y = axis("noise variance (scaled label²)", type="log", exponentformat="e")
    return figure(traces, axis("length (feature units)", type="log"), y)


def learning_curve(curve: pd.DataFrame, title: str) -> Figure:
    points = line(curve["training values"], curve.RMSE) | {"mode": "lines+markers"}
    return figure([points], axis("training values (count)", type="log"), f"RMSE of {title}")


def contributions(shares: Mapping[str, float]) -> Figure:
    top = list(shares.items())[11::-1]
    trace = bars(
        [100 * share for _, share in top], [text(name) for name, _ in top], orientation="h"
    )
    return figure(
        [trace], "share of the predictions' variation (%)", axis("descriptor"), height=380
    )


def one_dimension(
    grid: Array, mean: Array, sd: Array, points: pd.DataFrame, x_title: str, y_title: str
) -> Figure:
    """`points` has x, y, name and whether each is measured."""
    seen, hidden = points[points.measured], points[~points.measured]
    traces = [
        band(grid, mean - 1.96 * sd, mean + 1.96 * sd, name="95% interval"),
        line(grid, mean, name="prediction"),
        dots(
            hidden.x,
            hidden.y,
            name="true, not yet measured",
            labels=hidden.name,
            color=GREEN,
            symbol="circle-open",
        ),
        dots(seen.x, seen.y, name="measured", labels=seen.name, color=ORANGE, size=12),
    ]
    return figure(traces, x_title, y_title)


def simple_line(x: Array, y: Array, x_title: str, y_title: str) -> Figure:
    return figure([line(x, y, color=ORANGE) | {"fill": "tozeroy"}], x_title, y_title)
