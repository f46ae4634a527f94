"""Chemically driven persistence images (Townsend et al. 2020), as sparse rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from molspace.arrays import Array
from molspace.chem.geometry import Geometry
from molspace.errors import MolspaceError
from molspace.representations.topology.diagrams import Diagram, diagrams_of, electronegativity

_HOLE_WIDTH = 0.05
# Beyond this many standard deviations a Gaussian's mass is lost to double-precision rounding.
_SUPPORT = 8.0


@dataclass(frozen=True)
class ImageSettings:
    """The defaults are the paper's, whose pixels have small gaps between them."""

    resolution: int = 150
    spread: float = 0.06
    extent: float = 2.5
    chemical: bool = True
    gaps: bool = True

    def __post_init__(self) -> None:
        if not (2 <= self.resolution <= 1000 and self.spread > 0 and self.extent > 0):
            raise MolspaceError("An image needs 2 to 1,000 pixels a side, a spread and a range.")

    def pixels(self, axis: str) -> tuple[Array, float]:
        """The lower edges and the width of the pixels along 'birth' or 'persistence'."""
        start = -0.1 if axis == "birth" else 0.0
        edges = np.linspace(start, self.extent, self.resolution, endpoint=self.gaps)
        return edges, (self.extent - (0 if self.gaps else start)) / self.resolution


PAPER = ImageSettings()


def check_elements(geometry: Geometry) -> None:
    paired = set(geometry.symbols) if len(geometry.symbols) > 1 else set()
    if missing := sorted(symbol for symbol in paired if np.isnan(electronegativity(symbol))):
        raise MolspaceError(
            f"{', '.join(missing)} has no Pauling electronegativity, so there is no chemically "
            "driven image. The plain image does not need one."
        )


def image_of(geometry: Geometry, settings: ImageSettings = PAPER) -> Array:
    """A square array; row 0 is the highest persistence."""
    if settings.chemical:
        check_elements(geometry)
    return picture(diagrams_of([geometry])[0], settings)


def picture(diagram: Diagram, settings: ImageSettings) -> Array:
    return np.asarray(images_of([diagram], settings).toarray().reshape(settings.resolution, -1))


def features_outside(diagram: Diagram, settings: ImageSettings) -> int:
    births, deaths = np.concatenate([diagram.points(0), diagram.points(1)]).T
    return int((np.maximum(births, deaths - births) > settings.extent).sum())


def images_of(diagrams: Sequence[Diagram], settings: ImageSettings = PAPER) -> sparse.csr_array:
    """One flattened image on each row. Only the pixels that a Gaussian reaches are computed."""
    each, size = np.arange(len(diagrams)), settings.resolution
    lengths, holes = [d.lengths for d in diagrams], [d.holes for d in diagrams]
    owners = np.concatenate([np.repeat(each, list(map(len, part))) for part in (lengths, holes)])
    born, died = np.concatenate(holes).T
    contrasts = np.concatenate([d.contrasts for d in diagrams])
    births = np.concatenate([np.zeros_like(contrasts), born])
    persistences = np.concatenate([*lengths, died - born])
    widths = np.full(len(owners), settings.spread * _HOLE_WIDTH)
    if settings.chemical:
        widths[: len(contrasts)] = settings.spread * (1.05 * contrasts + 0.01) / 10
    largest = np.full(len(diagrams), 1e-12)
    np.maximum.at(largest, owners, persistences)
    weights = persistences / largest[owners]

    # A Gaussian's integral over a pixel is a product of two, so an image is Yᵀ diag(w) X.
    across = _masses(births, widths, *settings.pixels("birth"))
    up = _masses(persistences, widths, *settings.pixels("persistence")).tocoo()
    image_rows = owners[up.row] * size + size - 1 - up.col
    shape = (len(diagrams) * size, len(owners))
    stacked = sparse.csr_array((up.data * weights[up.row], (image_rows, up.row)), shape) @ across
    offsets = np.repeat(np.arange(shape[0]) % size * size, np.diff(stacked.indptr))
    pixels, starts = stacked.indices + offsets, stacked.indptr[::size]
    flat = (stacked.data, pixels.astype(np.int32), starts.astype(np.int32))
    return sparse.csr_array(flat, (len(diagrams), size * size))


def _masses(centres: Array, widths: Array, edges: Array, pixel: float) -> sparse.csr_array:
    """Each one-dimensional Gaussian's mass in each pixel."""
    first = np.searchsorted(edges + pixel, centres - _SUPPORT * widths)
    counts = (np.searchsorted(edges, centres + _SUPPORT * widths) - first).clip(0)
    starts = np.concatenate([[0], np.cumsum(counts)])
    point = np.repeat(np.arange(len(centres)), counts)
    columns = np.arange(starts[-1]) - (starts[:-1] - first)[point]
    lower = (edges[columns] - centres[point]) / widths[point]
    masses = ndtr(lower + pixel / widths[point]) - ndtr(lower)
    return sparse.csr_array((masses, columns, starts), (len(centres), len(edges)))


def coarsened(images: sparse.csr_array, known: int | None = None, block: int = 3) -> Array:
    """Pixels summed in blocks, of which the 200 fullest in the first `known` rows are kept."""
    size = PAPER.resolution
    rows, columns = np.divmod(np.arange(size * size), size)
    blocks = rows // block * size + columns // block
    summed = images @ sparse.csr_array((np.ones(size * size), (np.arange(size * size), blocks)))
    fullest = np.sort(np.argsort(-summed[:known].sum(0), kind="stable")[:200])
    return np.asarray(summed[:, fullest].toarray())
