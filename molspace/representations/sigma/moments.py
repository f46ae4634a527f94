"""Physical quantities that a sigma profile sums up to."""

import numpy as np

from molspace.arrays import Array
from molspace.representations.sigma.grid import HYDROGEN_BOND_SIGMA, SIGMA


def profile_quantities(profiles: Array) -> dict[str, Array]:
    area = profiles.sum(1).clip(1e-9)
    polarity = profiles @ SIGMA**2
    donors = profiles @ (-SIGMA - HYDROGEN_BOND_SIGMA).clip(0)
    acceptors = profiles @ (SIGMA - HYDROGEN_BOND_SIGMA).clip(0)
    extensive = {
        "polarity": polarity,
        "donor strength": donors,
        "acceptor strength": acceptors,
        "hydrogen bonding": np.sqrt(donors * acceptors),
    }
    intensive = {f"{name} per area": values / area for name, values in extensive.items()}
    return {"surface area": area, "profile skew": profiles @ SIGMA**3, **extensive, **intensive}
