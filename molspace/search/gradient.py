"""The paper's gradient search: hop between real molecules along the model's gradient."""

from dataclasses import dataclass

import numpy as np

from molspace.arrays import Array
from molspace.models.exact_gp import ExactGP

MAX_STEPS = 100
MASKS = {
    "all bins": slice(None),
    "donor third": slice(0, 17),
    "apolar third": slice(17, 34),
    "acceptor third": slice(34, 51),
}


@dataclass(frozen=True, eq=False)
class Walk:
    """The rows visited, with the masked gradient at each. `best` is a position in the walk."""

    rows: list[int]
    gradients: list[Array]
    best: int


def walk_gradient(
    gp: ExactGP,
    candidates: Array,
    start: int,
    maximise: bool = True,
    patience: int = 10,
    mask: str = "all bins",
) -> Walk:
    """Each step is the displacement to a molecule that has the largest cosine with the gradient."""
    sign = 1 if maximise else -1
    kept = np.zeros(candidates.shape[1])
    kept[MASKS[mask]] = 1
    rows, gradients, best, best_value = [start], [], 0, -np.inf
    while True:
        here = candidates[rows[-1]][None]
        gradients.append(gp.gradients(here)[0] * kept)
        if (value := sign * gp.latent(here)[0][0]) > best_value:
            best, best_value = len(rows) - 1, value
        displacements = candidates - here
        lengths = np.linalg.norm(displacements, axis=1)
        stuck = not lengths.any() or not gradients[-1].any()
        if stuck or len(rows) - 1 - best >= patience or len(rows) > MAX_STEPS:
            return Walk(rows, gradients, best)
        cosines = displacements @ (sign * gradients[-1]) / np.where(lengths, lengths, 1)
        rows.append(int(np.where(lengths, cosines, -np.inf).argmax()))
