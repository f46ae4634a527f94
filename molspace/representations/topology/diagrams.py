"""Vietoris-Rips persistence diagrams of atom positions, in dimensions 0 and 1."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from molspace.arrays import Array
from molspace.chem.geometry import Geometry
from molspace.errors import MolspaceError

MAX_ATOMS = 10_000
# Larger structures are followed only as far as their holes close, starting from this distance.
_WHOLE_UP_TO, _FIRST_REACH, _LAST_REACH = 400, 8.0, 14.0


@dataclass(frozen=True, eq=False)
class Diagram:
    """`pairs` are the atoms that join two components at `lengths`; `holes` are (birth, death).

    `contrasts` are the pairs' differences in electronegativity, NaN where one has none. Beyond
    `reach` nothing was looked for, and `open_holes` were still open there.
    """

    pairs: Array
    lengths: Array
    contrasts: Array
    holes: Array
    reach: float = np.inf
    open_holes: int = 0

    def points(self, dimension: int) -> Array:
        """Rows of (birth, death)."""
        components = np.column_stack([np.zeros_like(self.lengths), self.lengths])
        return self.holes if dimension else components


@cache
def electronegativity(symbol: str) -> float:
    """On Pauling's scale; NaN for the few elements that have none."""
    from chemicals.elements import periodic_table

    return float(periodic_table[symbol].elneg or np.nan)


def diagrams_of(geometries: Sequence[Geometry]) -> list[Diagram]:
    """Molecules of one size are worked on together, so that NumPy's overhead is shared."""
    by_size = defaultdict(list)
    for position, geometry in enumerate(geometries):
        by_size[len(geometry.symbols)].append(position)
    if max(by_size, default=0) > MAX_ATOMS:
        raise MolspaceError(f"A diagram is made for at most {MAX_ATOMS:,} atoms.")
    diagrams = {}
    for size, members in by_size.items():
        points = np.array([geometries[m].positions for m in members])
        pulls = np.array([list(map(electronegativity, geometries[m].symbols)) for m in members])
        trees = zip(*_spanning_trees(points, pulls), strict=True)
        holes = (
            map(_holes, _condensed(points)) if size <= _WHOLE_UP_TO else map(_near_holes, points)
        )
        for member, tree, found in zip(members, trees, holes, strict=True):
            diagrams[member] = Diagram(tree[0], tree[1], tree[2], *found)
    return [diagrams[position] for position in range(len(geometries))]


def _rounded_lengths(offsets: Array) -> Array:
    """In single precision, as ripser has them. Distances equal by symmetry then tie exactly."""
    return np.asarray(np.sqrt(np.einsum("...i,...i", offsets, offsets)), np.float32)


def _spanning_trees(points: Array, pulls: Array) -> tuple[Array, Array, Array]:
    """Prim's algorithm on a stack of molecules. Of tied pairs the less polar wins, in any order."""
    count, size = pulls.shape
    each, known_pulls = np.arange(count), np.nan_to_num(pulls)
    cheapest, parents = np.full((count, size), np.inf), np.zeros((count, size), int)
    outside, newest = np.ones((count, size), bool), np.zeros(count, int)
    for _ in range(size - 1):
        outside[each, newest] = False
        costs = 1e-9 * np.abs(known_pulls - known_pulls[each, newest, None])
        costs += _rounded_lengths(points - points[each, newest, None])
        closer = outside & (costs < cheapest)
        np.copyto(cheapest, costs, where=closer)
        np.copyto(parents, newest[:, None], where=closer)
        newest = np.where(outside, cheapest, np.inf).argmin(1)
    pairs = np.stack(np.broadcast_arrays(parents[:, 1:], np.arange(1, size)), axis=-1)
    ends = (each[:, None], parents[:, 1:])
    lengths = _rounded_lengths(points[ends] - points[:, 1:]).astype(float)
    return pairs, lengths, np.abs(pulls[ends] - pulls[:, 1:])


def _condensed(points: Array) -> Array:
    first, second = np.triu_indices(points.shape[1], 1)
    return np.ascontiguousarray(_rounded_lengths(points[:, first] - points[:, second]))


def _holes(distances: Array) -> tuple[Array, float, int]:
    # ripser's compiled core: for a small molecule, the Python wrapper costs several times more.
    from pyRipser import doRipsFiltrationDM

    if len(distances) < 6:
        return np.empty((0, 2)), np.inf, 0
    found = doRipsFiltrationDM(distances, 1, np.inf, 2, 0)["births_and_deaths_by_dim"][1]
    return np.array(found).reshape(-1, 2), np.inf, 0


def pairs_within(points: Array, reach: float) -> tuple[Array, Array]:
    """Atom pairs no further apart than `reach`, and their distances."""
    pairs = KDTree(points).query_pairs(reach * (1 + 1e-6), output_type="ndarray")
    lengths = _rounded_lengths(points[pairs[:, 0]] - points[pairs[:, 1]])
    return pairs[lengths <= reach], lengths[lengths <= reach]


def _near_holes(points: Array) -> tuple[Array, float, int]:
    from ripser import ripser

    for reach in np.arange(_FIRST_REACH, _LAST_REACH + 1, 2):
        pairs, lengths = pairs_within(points, reach)
        graph = sparse.coo_matrix((lengths, pairs.T), shape=(len(points),) * 2).tocsr()
        holes = ripser(graph, distance_matrix=True)["dgms"][1]
        if (closed := np.isfinite(holes[:, 1])).all():
            break
    return holes[closed], float(reach), int((~closed).sum())


def ring_of(geometry: Geometry, diagram: Diagram, hole: int) -> list[int]:
    """The atoms around a hole: the pair whose meeting made it, and the shortest way back."""
    birth = diagram.holes[hole, 0]
    pairs, lengths = pairs_within(geometry.positions, birth)
    rings: dict[frozenset[int], list[int]] = {}
    for closing in np.flatnonzero(lengths == lengths.max()):
        others = np.arange(len(pairs)) != closing
        graph = sparse.csr_matrix((lengths[others], pairs[others].T), (len(geometry.symbols),) * 2)
        start, end = pairs[closing]
        previous = dijkstra(graph, False, start, return_predecessors=True)[1]
        ring = [int(end)]
        while previous[ring[-1]] >= 0:
            ring.append(int(previous[ring[-1]]))
        if len(ring) > 3:
            rings.setdefault(frozenset(ring), ring)
    # Holes that are born together, as in naphthalene, each get a ring of their own.
    found = list(rings.values()) or [[]]
    return found[int((diagram.holes[:hole, 0] == birth).sum()) % len(found)]
