"""From a library to what models take. Known values enter only if picked as descriptors."""

from functools import lru_cache
from itertools import compress

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.shapes import library_images
from molspace.models.image_ridge import GAMMA
from molspace.models.ppca import fit_ppca
from molspace.models.similarities import Additive, Laplacian, Overlap, Similarity, Smooth
from molspace.models.space import Space
from molspace.representations.atoms import as_sets, compact
from molspace.representations.descriptors import describe
from molspace.representations.sigma.moments import profile_quantities
from molspace.representations.topology.images import coarsened
from molspace.work import in_threads

# The quantities that properties of many kinds follow get four times the others' prior weight.
_MAIN_QUANTITIES = {
    *("log volume", "molar refractivity", "mass per volume", "refractivity per volume", "logP"),
    *("polarity", "polarity per area", "hydrogen bonding", "rotatable bonds"),
    *("share of carbon", "share of hydrogen", "largest conjugated system"),
    *("Hückel HOMO", "Hückel LUMO", "Hückel wavelength"),
}
# Each similarity's prior median, as a share of the measured values' variance.
PRIORS = {
    "main physical quantities": 0.3,
    "all physical quantities": 0.1,
    "sigma profile": 0.1,
    "sigma profile shape": 0.1,
    "surface and atom census": 0.1,
    "your descriptors": 0.3,
    "atom types": 0.1,
    "fragments": 0.2,
    "group contributions": 0.04,
    "persistence image": 0.2,
}


@lru_cache(maxsize=4)
def whole_profiles(library: Library) -> Array:
    """Profiles with missing bins filled in by probabilistic PCA. An absent profile stays NaN."""
    partial = library.has_profile & np.isnan(library.sigma).any(1)
    if not partial.any():
        return library.sigma
    profiles = library.sigma.copy()
    components = min(8, max(1, int(library.has_profile.sum()) // 4))
    profiles[partial] = fit_ppca(library.sigma, components).completed(profiles[partial]).clip(0)
    return profiles


@lru_cache(maxsize=4)
def dense_features(library: Library, representation: str, known: int | None = None) -> Array:
    """One matrix for maps and the paper's model; NaN rows for molecules that it cannot describe."""
    if representation == "profile":
        features = whole_profiles(library)
    elif representation == "topology":
        images, present = library_images(library)
        features = np.where(present[:, None], coarsened(images, known), np.nan)
    else:
        quantities = describe(library.smiles).quantities
        features = _standardised(quantities, np.arange(known or len(library)))[0]
        features[np.isnan(quantities["volume"])] = np.nan
    if np.isnan(features).all():
        raise MolspaceError(
            f"No molecule of '{library.name}' can be described by its {representation}."
        )
    return features


@lru_cache(maxsize=4)
def content_order(library: Library) -> Array:
    """A rank for each molecule that depends on what it is, and not on where it is listed."""
    ids, smiles = np.array(library.ids, object), np.array(library.smiles, object)
    keys = pd.util.hash_array(np.where(smiles == "", ids, smiles), categorize=False)
    unnamed = (smiles == "") & library.has_profile
    keys[unnamed] = pd.util.hash_array(np.nan_to_num(library.sigma[unnamed]).sum(1).round(2))
    return np.argsort(np.lexsort((pd.util.hash_array(ids, categorize=False), keys)))


@lru_cache(maxsize=3)
def space_of(library: Library, representations: tuple[str, ...], known: int | None = None) -> Space:
    """With `known`, only that many first rows set the scales, so added rows change nothing."""
    order = content_order(library)
    reference = np.argsort(order[:known])
    quantities: dict[str, Array] = {}
    dense: dict[str, Array] = {}
    similarities: dict[str, Similarity] = {}
    if "profile" in representations and library.has_profile[reference].any():
        profiles = whole_profiles(library)
        quantities |= profile_quantities(profiles)
        dense["sigma profile"] = np.sqrt(profiles)
        dense["sigma profile shape"] = np.sqrt(profiles / quantities["surface area"][:, None])
        quantities["having no profile"] = (~library.has_profile).astype(float)
    if "structure" in representations and any(library.smiles[:known]):
        descriptors = describe(library.smiles)
        quantities |= descriptors.quantities
        census = {str(i): column for i, column in enumerate(descriptors.census.T)}
        dense["surface and atom census"] = _standardised(census, reference)[0]
        similarities |= {
            "atom types": Overlap(compact(as_sets(descriptors.atom_types))),
            "fragments": Overlap(compact(as_sets(descriptors.fragments))),
            "group contributions": Additive(compact(descriptors.fragments), reference),
        }
    if "topology" in representations or (
        not quantities and library.molecules.geometry.ne("").any()
    ):
        similarities["persistence image"] = Laplacian(library_images(library)[0], GAMMA)
    own = {f"{column} (yours)": library.values(column) for column in library.descriptor_columns}
    trends, names = _standardised(quantities | own, reference)
    main = np.array([name in _MAIN_QUANTITIES or name in own for name in names], bool)
    trends *= np.where(main, 2, 1) / np.sqrt(np.where(main, 4, 1).mean() if names else 1)
    yours = np.array([name in own for name in names], bool)
    dense["main physical quantities"] = trends[:, main & ~yours]
    dense["all physical quantities"] = trends[:, ~yours]
    dense["your descriptors"] = trends[:, yours]
    for name, features in dense.items():
        if features.size:
            sample = reference[~np.isnan(features[reference, 0])]
            similarities[name] = Smooth(features, sample)
    if not similarities:
        wanted = " or ".join(representations)
        raise MolspaceError(f"No molecule of '{library.name}' can be described by its {wanted}.")
    return Space(similarities, PRIORS, trends, names, order)


def _standardised(quantities: dict[str, Array], reference: Array) -> tuple[Array, list[str]]:
    """Missing values become the mean, far-out ones are drawn in, and constants are dropped."""
    table = np.empty((len(quantities), len(next(iter(quantities.values()), reference))))

    def fill(column: tuple[Array, Array]) -> bool:
        values, scores = column[0].astype(float), column[1]
        present = np.isfinite(values)
        known = values[reference if present.all() else reference[present[reference]]]
        if not len(known) or np.ptp(known) <= 1e-6 * np.abs(known).max():
            return False
        deviations = np.where(present, (values - known.mean()) / known.std(), 0)
        np.multiply(3, np.arcsinh(deviations / 3), out=scores)
        return True

    varies = in_threads(fill, list(zip(quantities.values(), table, strict=True)))
    return table[np.array(varies, bool)].T, list(compress(quantities, varies))
