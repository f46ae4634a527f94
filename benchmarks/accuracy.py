"""How well the models predict."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from rdkit import Chem

from benchmarks.pools import SHARED
from benchmarks.timing import seconds
from molspace import MolspaceError, Recipe, Study, Workspace
from molspace.campaigns.binding import binding_energy
from molspace.libraries.published import GAS_PROPERTIES, LOG_SCALED, VT2005_PROPERTIES
from molspace.libraries.shapes import geometry_of
from molspace.representations.sigma.predictor import ProfilePredictor
from molspace.studies.comparison import compare_representations, recipe_errors
from molspace.studies.screening import BEST_GAS_RECIPE
from molspace.work import in_parallel


def prediction() -> None:
    library, rows = Workspace().library("vt2005"), {}
    for column in list(VT2005_PROPERTIES.values())[1:]:
        scale = "log" if column in LOG_SCALED else "linear"
        recipes = (Recipe("default", scale), Recipe("paper", scale))
        ours, paper = (Study(library, column, recipe, "paper").scores for recipe in recipes)
        rows[column] = (ours["RMSE"], ours["RMSE"] / paper["RMSE"], ours["95% coverage"])
    table = pd.DataFrame(rows, ["RMSE", "over the paper GP's", "95% coverage"]).T
    print(
        table.round(3).to_markdown(),
        f"\nGeometric mean: {np.exp(np.log(table.iloc[:, 1]).mean()):.3f}",
    )


def _profile_errors(true: np.ndarray, predicted: np.ndarray) -> str:
    misses = predicted - true
    return (
        f"R² {1 - np.nanmean(misses**2) / true.var():.3f}, MAE {np.nanmean(np.abs(misses)):.2f} Å²"
    )


def profiles() -> None:
    space = Workspace()
    starter, vt2005 = space.library("starter"), space.library("vt2005")
    both = (
        starter.table()
        .reset_index(drop=True)
        .reset_index()
        .merge(vt2005.table().reset_index(), on="cas")
    )
    ours, theirs = starter.sigma[both["index"]], vt2005.profiles().loc[both.id].to_numpy()
    correlations = [np.corrcoef(a, b)[0, 1] for a, b in zip(ours, theirs, strict=True)]
    print(
        f"Starter against VT-2005, {len(both)} compounds: median correlation "
        f"{np.median(correlations):.3f},",
        f"median area ratio {np.median(ours.sum(1) / theirs.sum(1)):.3f}",
    )
    r2 = Study(starter, "boiling point", Recipe("paper"), "k-fold", 10).scores["R²"]
    print(f"The paper's GP on the starter boiling points, ten-fold R²: {r2:.3f}")

    train, test = (
        pd.read_csv(next(SHARED.rglob(f"MMFF_spDatabase_{part}.csv"))) for part in ("Train", "Test")
    )
    predicted = ProfilePredictor(list(train.SMILES), train.iloc[:, 2:].to_numpy()).predict(
        list(test.SMILES)
    )[0]
    print("Predictor, published split:", _profile_errors(test.iloc[:, 2:].to_numpy(), predicted))
    smiles = np.array(starter.smiles)

    def held_out(mask: np.ndarray) -> np.ndarray:
        return ProfilePredictor(list(smiles[~mask]), starter.sigma[~mask]).predict(
            list(smiles[mask])
        )[0]

    folds, predicted = (
        np.random.default_rng(0).permutation(len(smiles)) % 5,
        np.zeros_like(starter.sigma),
    )
    for fold in range(5):
        predicted[folds == fold] = held_out(folds == fold)
    print("Predictor, starter, five-fold:", _profile_errors(starter.sigma, predicted))
    large = np.array([Chem.AddHs(Chem.MolFromSmiles(s)).GetNumAtoms() > 22 for s in smiles])
    print(
        f"Trained up to 22 atoms, on the {large.sum()} larger:",
        _profile_errors(starter.sigma[large], held_out(large)),
    )
    many = (
        pd.read_csv(next(SHARED.rglob("qm9.csv"))).smiles.sample(100_000, random_state=0).tolist()
    )
    print(
        "Fit and 100,000 SMILES: "
        f"{seconds(lambda: ProfilePredictor(starter.smiles, starter.sigma).predict(many)):.0f} s"
    )


def _xtb_energy(gas: str, geometry) -> float:
    try:
        return binding_energy(geometry, gas)
    except MolspaceError:
        return np.nan


def _xtb_energies(library) -> pd.DataFrame:
    geometries = [geometry_of(library, molecule) for molecule in library.ids]
    energies = {
        gas: list(in_parallel(partial(_xtb_energy, gas), geometries)) for gas in GAS_PROPERTIES
    }
    return pd.DataFrame(energies, library.molecules.index)


def gases() -> None:
    library = Workspace().library("co2")
    with_xtb = replace(
        library,
        molecules=library.molecules.join(_xtb_energies(library)),
        descriptor_columns=tuple(GAS_PROPERTIES),
    )
    models = {
        "the paper's": (library, Recipe("paper-images")),
        "molspace's": (library, BEST_GAS_RECIPE),
        "molspace's, with xTB energies as descriptors": (with_xtb, BEST_GAS_RECIPE),
    }
    for column in GAS_PROPERTIES.values():
        for name, (pool, recipe) in models.items():
            (errors, held), (grouped, _) = (
                recipe_errors(pool, column, recipe, g) for g in (False, True)
            )
            print(
                f"{column}, {name}: RMSE {errors.mean():.3f}, grouped {grouped.mean():.3f}, "
                f"intervals hold {held:.0%}"
            )
    table, missing = compare_representations(library.subset(range(100)), GAS_PROPERTIES["co2"])
    print(
        table.pivot(index="representation", columns="learner", values="RMSE")
        .round(2)
        .to_markdown(),
        *missing,
    )


def xtb() -> None:
    library = Workspace().library("co2")
    for gas, energies in _xtb_energies(library).items():
        dft = library.molecules[GAS_PROPERTIES[gas]]
        gaps = energies - dft
        print(
            f"{gas}: {energies.count()} converged, Spearman {energies.corr(dft, 'spearman'):.2f},",
            f"xTB - DFT {gaps.mean():+.2f} ± {gaps.std():.2f} kcal/mol",
        )
