"""A diagram's features as a chemist reads them, and distances between diagrams."""

import numpy as np
import pandas as pd

from molspace.chem.geometry import Geometry
from molspace.representations.topology.diagrams import Diagram, ring_of

# persim's matching takes minutes on thousands of points, so only the most persistent are matched.
MOST_MATCHED = 120


def feature_table(geometry: Geometry, diagram: Diagram) -> pd.DataFrame:
    """Atom pairs first, then holes."""
    births, deaths = np.concatenate([diagram.points(0), diagram.points(1)]).T
    pairs = ["–".join(sorted(geometry.symbols[atom] for atom in pair)) for pair in diagram.pairs]
    return pd.DataFrame(
        {
            "dimension": [0] * len(pairs) + [1] * len(diagram.holes),
            "feature": pairs + ["hole"] * len(diagram.holes),
            "birth (Å)": births,
            "death (Å)": deaths,
            "persistence (Å)": deaths - births,
        }
    )


def atoms_of(geometry: Geometry, diagram: Diagram, feature: int) -> list[int]:
    if feature < len(diagram.pairs):
        return list(diagram.pairs[feature].tolist())
    return ring_of(geometry, diagram, feature - len(diagram.pairs))


def diagram_distances(first: Diagram, second: Diagram) -> pd.DataFrame:
    from persim import bottleneck, wasserstein

    rows = {}
    for dimension, name in enumerate(("atom pairs (H0)", "holes (H1)")):
        both = (diagram.points(dimension) for diagram in (first, second))
        a, b = (p[np.argsort(p[:, 0] - p[:, 1])[:MOST_MATCHED]] for p in both)
        rows[name] = (bottleneck(a, b), wasserstein(a, b))
    return pd.DataFrame.from_dict(rows, "index", columns=["bottleneck (Å)", "Wasserstein (Å)"])
