"""Small SVG charts, for pages that must print, work without scripts, or appear at once."""

from base64 import b64encode
from html import escape

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.palette import BLUE, ORANGE, RED, SKY
from molspace.representations.sigma.grid import HYDROGEN_BOND_SIGMA, SIGMA
from molspace.tables.numbers import format_number


class _Sketch:
    def __init__(
        self, x: Array, y: Array, x_title: str, y_title: str, width: int, height: int
    ) -> None:
        self._size, self._box = (width, height), (62, width - 22, height - 42, 14)
        self._x, self._y = ((v.min(), v.max() if np.ptp(v) else v.min() + 1) for v in (x, y))
        left, right, bottom, top = self._box
        self.parts = [
            f'<path d="M{left} {top}V{bottom}H{right}" fill="none" stroke="#888"/>',
            f'<text x="{(left + right) / 2}" y="{height - 7}">{escape(x_title)}</text>',
            f'<text transform="translate(15 {(top + bottom) / 2}) '
            f'rotate(-90)">{escape(y_title)}</text>',
        ]

    def x(self, values: Array | float) -> Array:
        return np.interp(values, self._x, self._box[:2]).round(1)

    def y(self, values: Array | float) -> Array:
        return np.interp(values, self._y, self._box[2:]).round(1)

    def ticks(self, xs: list[float], ys: dict[float, float]) -> None:
        left, _, bottom, _ = self._box
        self.parts += [f'<text x="{self.x(v)}" y="{bottom + 16}">{v:g}</text>' for v in xs]
        self.parts += [
            f'<text x="{left - 5}" y="{self.y(at) + 4}" '
            f'text-anchor="end">{format_number(v, 3)}</text>'
            for at, v in ys.items()
        ]

    def line(self, x: Array, y: Array, colour: str) -> None:
        points = " ".join(f"{a},{b}" for a, b in zip(self.x(x), self.y(y), strict=True))
        self.parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>'
        )

    def uri(self) -> str:
        width, height = self._size
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" '
            f'height="{height}" font-family="sans-serif" font-size="13" text-anchor="middle" '
            'fill="#333">'
            f'<rect width="100%" height="100%" fill="#fff"/>{"".join(self.parts)}</svg>'
        )
        return "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()


def profile_sketch(profile: Array) -> str:
    known = ~np.isnan(profile)
    top = float(profile[known].max())
    sketch = _Sketch(SIGMA, np.array([0, 1.15 * top]), "σ (e/Å²)", "area (Å²)", 340, 220)
    edge = HYDROGEN_BOND_SIGMA
    for name, low, high, colour in (
        ("donor", -1, -edge, SKY),
        ("apolar", -edge, edge, "#fff"),
        ("acceptor", edge, 1, RED),
    ):
        left, right = sketch.x(low), sketch.x(high)
        sketch.parts.append(
            f'<rect x="{left}" y="14" width="{right - left}" height="164" fill="{colour}" '
            'opacity=".12"/>'
            f'<text x="{(left + right) / 2}" y="27">{name}</text>'
        )
    sketch.ticks([-0.02, -0.01, 0, 0.01, 0.02], {0: 0, top: top})
    sketch.line(SIGMA[known], profile[known], BLUE)
    return sketch.uri()


def progress_sketch(table: pd.DataFrame, y_title: str, log: bool) -> str:
    """Measured values as dots, and the best so far as a line, from a `progress_table`."""
    values, best = table.value.to_numpy(), table.best.to_numpy()
    steps, shown = np.arange(1, len(values) + 1), np.log if log else np.asarray
    sketch = _Sketch(
        steps, shown(values), "measurements (count)", y_title + " on a log scale" * log, 640, 300
    )
    sketch.ticks([1, len(values)], {float(shown(v)): v for v in (values.min(), values.max())})
    known = ~np.isnan(best)
    sketch.line(np.repeat(steps[known], 2)[1:], np.repeat(shown(best[known]), 2)[:-1], ORANGE)
    dots = zip(sketch.x(steps), sketch.y(shown(values)), table.bound, strict=True)
    sketch.parts += [
        f'<circle cx="{x}" cy="{y}" r="3" stroke="{BLUE}" fill="{"#fff" if bound else BLUE}"/>'
        for x, y, bound in dots
    ]
    return sketch.uri()
