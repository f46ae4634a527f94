"""Figures of campaigns, live and replayed."""

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.campaigns.backtest import Backtest
from molspace.campaigns.settings import Objective
from molspace.figures.style import (
    Figure,
    axis,
    band,
    bars,
    dots,
    figure,
    guide,
    line,
    text,
    thinned,
    whiskers,
)
from molspace.palette import BLUE, GREY, ORANGE, SERIES, faded

MEASUREMENTS = "measurements (count)"


def value_axis(objective: Objective, prefix: str = "") -> dict[str, object]:
    return axis(prefix + objective.heading, type=objective.scale, exponentformat="e")


def _count_axis(count: int) -> dict[str, object]:
    return axis(MEASUREMENTS, **({"dtick": 1} if count < 12 else {}))


def best_so_far(steps: pd.DataFrame, objective: Objective) -> Figure:
    symbols = steps.bound.map({"": "circle", "<": "triangle-down", ">": "triangle-up"}).tolist()
    traces = [
        line(steps.measurement, steps.best, name="best so far", color=ORANGE, shape="hv"),
        dots(steps.measurement, steps.value, name="measured", labels=steps.name, symbol=symbols),
    ]
    traces += [
        guide([1, len(steps)], [end, end])
        for end in (objective.low, objective.high)
        if end is not None
    ]
    return figure(traces, _count_axis(len(steps)), value_axis(objective))


def expected_gains(steps: pd.DataFrame, upcoming: float | None, objective: Objective) -> Figure:
    traces = [bars(steps.measurement, steps.improvement, "when suggested")]
    if upcoming is not None:
        traces.append(bars([len(steps) + 1], [upcoming], "next", ORANGE))
    unit = objective.unit or f"units of {objective.name}"
    return figure(
        traces, _count_axis(len(steps)), f"expected improvement ({unit})", barmode="overlay"
    )


def trade_off(
    means: pd.DataFrame, front: pd.Index, labels: pd.Series, x: Objective, y: Objective
) -> Figure:
    best, rest = means.loc[front].sort_values(x.name), means.drop(front)
    traces = [
        dots(rest[x.name], rest[y.name], name="measured", labels=labels[rest.index]),
        dots(
            best[x.name],
            best[y.name],
            name="Pareto front",
            labels=labels[best.index],
            color=ORANGE,
            symbol="diamond",
            size=12,
        ),
    ]
    return figure(traces, value_axis(x), value_axis(y))


def round_violins(steps: pd.DataFrame, objective: Objective) -> Figure:
    names = steps["round"].map(lambda number: f"round {number}" if number else "known")
    violin = {
        "type": "violin",
        "orientation": "h",
        "x": steps.value.tolist(),
        "y": names.tolist(),
        "spanmode": "hard",
    }
    look = {
        "box": {"visible": True},
        "points": "all",
        "pointpos": 0,
        "line": {"color": BLUE},
        "marker": {"size": 4},
    }
    return figure(
        [violin | look], value_axis(objective), "batch", height=140 + 70 * min(names.nunique(), 10)
    )


def backtest_curves(result: Backtest, column: str) -> Figure:
    """The median of the repeats, in a band from their 10th to their 90th percentile."""
    traces = []
    for (strategy, steps), colour in zip(
        result.steps.groupby("strategy", sort=False), SERIES, strict=False
    ):
        colour, factor = (
            GREY if strategy == "random" else colour,
            100 if column == "top_share" else 1,
        )
        spread = (
            steps.groupby("measurements")[column].quantile(np.array([0.1, 0.5, 0.9])).unstack()
            * factor
        )
        traces.append(band(spread.index, spread[0.1], spread[0.9], colour))
        traces.append(
            line(
                spread.index,
                spread[0.5],
                name=strategy,
                color=colour,
                dash="dash" if colour == GREY else "solid",
            )
        )
    y = (
        value_axis(result.objective, "best ")
        if column == "best"
        else axis(f"share of the top {result.top} found (%)")
    )
    return figure(traces, MEASUREMENTS, y, height=380)


def race(runs: dict[str, Array], y_title: str) -> Figure:
    traces = [
        line(
            np.arange(1, len(values) + 1),
            np.maximum.accumulate(values),
            name=name,
            color=colour,
            shape="hv",
        )
        | {"mode": "lines+markers"}
        for (name, values), colour in zip(runs.items(), SERIES, strict=False)
    ]
    return figure(traces, _count_axis(1), f"best {y_title}")


def screened(table: pd.DataFrame, front: pd.Series, titles: dict[str, str]) -> Figure:
    """Two predicted properties against each other, or the distribution of one."""
    (x, x_title), *others = titles.items()
    known = table.dropna(subset=list(titles))
    if not others:
        counts, edges = np.histogram(known[x], 60)
        return figure(
            [bars((edges[1:] + edges[:-1]) / 2, counts)],
            f"predicted {x_title}",
            "molecules (count)",
        )
    y, y_title = others[0]
    extremes = np.concatenate(
        [np.argsort(sign * known[c].to_numpy())[:400] for c in (x, y) for sign in (1, -1)]
    )
    cloud, best = known.iloc[thinned(len(known), 12_000, extremes)], table[front]
    traces = [
        dots(
            cloud[x],
            cloud[y],
            name="molecules",
            labels=cloud.smiles,
            color=faded(BLUE, 0.7),
            size=5,
        ),
        dots(
            best[x],
            best[y],
            name="selective front",
            labels=best.smiles,
            color=ORANGE,
            symbol="diamond",
            size=10,
        ),
    ]
    traces[1] |= {
        "type": traces[0]["type"],
        "error_x": whiskers(best[x], best[f"{x}_low"], best[f"{x}_high"]),
    }
    return figure(traces, f"predicted {x_title}", f"predicted {y_title}", height=460)


def representation_bars(table: pd.DataFrame) -> Figure:
    traces = [
        bars(
            map(text, rows.representation),
            rows.RMSE,
            learner,
            colour,
            error_y={"array": rows.sd.tolist(), "color": GREY},
        )
        for (learner, rows), colour in zip(
            table.groupby("learner", sort=False), SERIES, strict=False
        )
    ]
    return figure(traces, "representation", "ten-fold RMSE (kcal/mol)", height=400)
