"""Give a library's molecules their sigma profiles: looked up, predicted, or computed by DFT."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from molspace.arrays import Array
from molspace.cache import cached_arrays
from molspace.errors import MolspaceError, require_extra
from molspace.libraries.library import Library
from molspace.libraries.starter.bundled import COMPUTED, starter_library
from molspace.representations.sigma.dft import BASIS, POINTS_PER_ATOM, compute_surface
from molspace.representations.sigma.predictor import ProfilePredictor
from molspace.work import in_parallel, report

PREDICTED, ABSENT = "predicted", "none"
FEWEST_TO_LEARN_FROM, MOST_TO_LEARN_FROM = 100, 5_000


def computed_rows(library: Library) -> Array:
    """The rows with a structure and a whole profile that is not itself a prediction."""
    table = library.molecules
    usable = (table.smiles != "") & ~table.profile_source.str.startswith(PREDICTED)
    return np.flatnonzero(usable.to_numpy() & np.isfinite(library.sigma).all(1))


def teacher_for(library: Library) -> Library:
    """The library whose profiles new molecules should match: its own, if it has enough."""
    rows = computed_rows(library)
    foreign = (library.molecules.profile_source.iloc[rows] != COMPUTED).sum()
    return library if foreign >= FEWEST_TO_LEARN_FROM else starter_library()


@lru_cache(maxsize=2)
def _predictor(teacher: Library) -> ProfilePredictor:
    rows = computed_rows(teacher)
    if len(rows) < FEWEST_TO_LEARN_FROM:
        raise MolspaceError(
            f"'{teacher.name}' has {len(rows)} computed profiles with a structure. "
            f"Predicting needs at least {FEWEST_TO_LEARN_FROM}."
        )
    rows = rows[:: -(-len(rows) // MOST_TO_LEARN_FROM)]
    return ProfilePredictor([teacher.smiles[row] for row in rows], teacher.sigma[rows])


def with_profiles(library: Library, teacher: Library | None = None) -> Library:
    """Fill the missing profiles: `teacher`'s own where it has the molecule, else predicted."""
    teacher = teacher or teacher_for(library)
    sigma, sources = library.sigma.copy(), library.molecules.profile_source.tolist()
    computed = {teacher.smiles[row]: row for row in computed_rows(teacher)}
    taught_sources = teacher.molecules.profile_source.tolist()
    unknown = []
    for row in np.flatnonzero(~library.has_profile):
        smiles = library.smiles[row]
        if smiles in computed:
            sigma[row], sources[row] = (
                teacher.sigma[computed[smiles]],
                taught_sources[computed[smiles]],
            )
        elif smiles:
            unknown.append(row)
        else:
            sources[row] = f"{ABSENT}: no structure"
    if unknown:
        sigma[unknown], reasons = _predictor(teacher).predict([library.smiles[r] for r in unknown])
        for row, reason in zip(unknown, reasons, strict=True):
            sources[row] = f"{ABSENT}: {reason}" if reason else f"{PREDICTED} from {teacher.name}"
    return replace(library, molecules=library.molecules.assign(profile_source=sources), sigma=sigma)


def with_dft_profiles(library: Library, rows: Array | None = None) -> tuple[Library, list[str]]:
    """Replace predicted profiles by computed ones. Also returns why any were left as they were."""
    require_extra("pyscf", "dft")
    wanted = np.setdiff1d(np.arange(len(library)) if rows is None else rows, computed_rows(library))
    sigma, sources = library.sigma.copy(), library.molecules.profile_source.tolist()
    report("Computing profiles by DFT", 0, len(wanted))
    outcomes = in_parallel(_dft_profile, [library.smiles[row] for row in wanted])
    left = []
    for count, (row, outcome) in enumerate(zip(wanted, outcomes, strict=True), 1):
        if isinstance(outcome, str):
            left.append(f"{library.labels[row]}: {outcome}")
        else:
            sigma[row], sources[row] = outcome, COMPUTED
        report("Computing profiles by DFT", count, len(wanted))
    molecules = library.molecules.assign(profile_source=sources)
    return replace(library, molecules=molecules, sigma=sigma), left


def _dft_profile(smiles: str) -> Array | str:
    key = ["dft", smiles, BASIS, str(POINTS_PER_ATOM)]
    try:
        return cached_arrays(key, lambda: {"p": compute_surface(smiles).profile()})["p"]
    except MolspaceError as error:
        return str(error)


def profile_summary(library: Library) -> str:
    """Where the profiles came from, with a warning where methods are mixed."""
    sources = library.molecules.profile_source
    counts = sources.mask(sources.str.startswith(ABSENT), "without a profile").value_counts()
    text = "Sigma profiles: " + "; ".join(f"{n:,} {source}" for source, n in counts.items()) + "."
    methods = {source for source in counts.index if not source.startswith((PREDICTED, "without"))}
    methods |= {COMPUTED} if f"{PREDICTED} from starter" in counts else set()
    if len(methods) > 1:
        text += " They come from different methods, which differ systematically."
    return text
