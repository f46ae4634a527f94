"""Speed beside GPflow and beside ripser, persim and scikit-learn, and on all of GDB-9."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.pools import SHARED
from benchmarks.timing import seconds, watched
from molspace import Objective, Recipe, Study, Workspace
from molspace.campaigns.binding import UNIT, XTB_OBJECTIVES
from molspace.chem.geometry import embed
from molspace.libraries.published import GAS_PROPERTIES
from molspace.libraries.shapes import geometry_of
from molspace.models.gpflow_engine import load_gpflow
from molspace.representations.topology.diagrams import diagrams_of
from molspace.representations.topology.images import images_of
from molspace.studies.screening import gas_model, predict_gases
from molspace.workspace.presets import affinity_campaign


def _gdb9_file() -> Path:
    return next(SHARED.rglob("qm9.csv"))


def fit() -> None:
    library, times = Workspace().library("vt2005"), {}
    load_gpflow()
    for engine in ("molspace", "GPflow"):
        studies = [
            Study(library, "boiling point", Recipe("paper", engine=engine), "paper")
            for _ in range(3)
        ]
        times[engine] = np.median([seconds(lambda study=study: study.model) for study in studies])
        print(
            f"{engine}: {times[engine]:.2f} s, log likelihood "
            f"{studies[0].model.engine.log_likelihood:.3f}"
        )
    print(f"{times['GPflow'] / times['molspace']:.1f} times faster")
    table = Workspace().import_library(SHARED / "tables" / "AqSolDB_data_curated.csv")
    study = Study(
        table,
        "Solubility",
        Recipe(
            "paper", representations=("structure",), kernel="Matérn 5/2", engine="GPflow sparse"
        ),
    )
    print(f"Sparse GP on AqSolDB: {seconds(lambda: study.scores):.0f} s,", study.scores)


def images() -> None:
    from persim import PersistenceImager
    from ripser import ripser
    from sklearn.kernel_ridge import KernelRidge

    imager = PersistenceImager((-0.1, 2.4), (0, 2.5), 2.5 / 150, kernel_params={"sigma": 0.003**2})

    def peer_images(geometries) -> np.ndarray:
        diagrams = (ripser(geometry.positions)["dgms"] for geometry in geometries)
        return np.array(
            [imager.transform(np.vstack([pairs[:-1], holes])).ravel() for pairs, holes in diagrams]
        )

    library = Workspace().library("co2")
    known = peer_images([geometry_of(library, molecule) for molecule in library.ids])
    peer = KernelRidge(1e-7, kernel="laplacian", gamma=0.02).fit(
        known, library.values(GAS_PROPERTIES["co2"])
    )
    sample = [
        embed(smiles) for smiles in pd.read_csv(_gdb9_file()).smiles.sample(2_000, random_state=3)
    ]
    gas_model()
    with threadpool_limits(1):
        ours = np.median(
            [seconds(lambda: predict_gases(images_of(diagrams_of(sample)))) for _ in range(5)]
        )
        theirs = seconds(lambda: peer.predict(peer_images(sample)))
    print(
        f"Per molecule on one core: {ours / 2:.3f} ms, against {theirs / 2:.2f} ms: "
        f"{theirs / ours:.0f} times faster"
    )


def gdb9() -> None:
    """Cold only if MOLSPACE_CACHE is an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        took, peak = watched(
            "-m", "molspace", "screen", _gdb9_file(), "--output", f"{folder}/out.csv"
        )
        table = pd.read_csv(f"{folder}/out.csv")
    print(f"{len(table):,} rows in {took / 60:.1f} min, {peak:.0f} MB in all processes")
    print(table.nsmallest(5, "co2")[["smiles", "co2", "n2"]])


_LARGE = """
import time
from molspace import Workspace
campaign, times = Workspace().campaign("large"), []
for step in range(6):
    start = time.perf_counter()
    molecule = campaign.suggest()[0].molecule
    times.append(time.perf_counter() - start)
    campaign.record(molecule, 40.0 + step)
print(f"First suggestion after opening {times[0]:.1f} s, then {sorted(times[1:])[2]:.2f} s each")
"""


def measured_campaign(name: str, library, count: int):
    """With a made-up property that is a noisy function of the profile."""
    campaign = Workspace().create_campaign(name, library, Objective("y"))
    random = np.random.default_rng(0)
    for row in random.choice(np.flatnonzero(campaign.library.has_profile), count, replace=False):
        campaign.record(
            campaign.library.ids[row],
            float(campaign.library.sigma[row, 30:].sum() + random.normal()),
        )
    return campaign


def large() -> None:
    print(
        "Describing GDB-9 and suggesting, once: "
        f"{seconds(measured_campaign('large', 'gdb9', 200).next):.0f} s"
    )
    print(f"Peak {watched('-c', _LARGE)[1]:.0f} MB")


def active() -> None:
    """After a first batch, three rounds of the paper's loop with xTB, beside random picks."""
    space, name = Workspace(), XTB_OBJECTIVES["co2"]
    guided = affinity_campaign(space, "guided", "gdb9", xtb=True)
    blind = space.create_campaign("random", "gdb9", name, "min", strategy="random", unit=UNIT)
    for campaign, rounds in ((guided, 4), (blind, 3)):
        campaign.run("xtb", rounds, 40)
    cutoff = blind.measurements().value.quantile(0.05)
    for campaign in (guided, blind):
        values = campaign.measurements().groupby("round").value
        print(
            campaign.name,
            values.agg(["count", "mean", "min", ("strong", lambda v: (v < cutoff).sum())]).round(2),
            sep="\n",
        )
    print(
        f"The last column counts values below {cutoff:.2f}, the strongest 5% of the random picks."
    )
