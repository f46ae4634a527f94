"""One model of one property: tested on held-out values, explained, and applied to new molecules."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from molspace.arrays import Array
from molspace.campaigns.beliefs import Beliefs, forecasts, from_model, observations
from molspace.campaigns.records import Reading
from molspace.campaigns.settings import check_choice
from molspace.campaigns.transfer import merged
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.spaces import content_order
from molspace.models.observations import Observations
from molspace.models.prediction import Prediction
from molspace.studies.recipes import MAX_EXACT, Fitted, Recipe, describable, extended, fit_model
from molspace.studies.splits import SPLITS, held_out_sets, structure_groups
from molspace.work import report

FEWEST = 8
# For a model that is a means to something else, a sample of this many values is enough.
QUICK_SAMPLE = 3_000


class Study:
    """Nothing is fitted until it is asked for. On a log scale, scores are of the logarithm."""

    def __init__(
        self,
        library: Library,
        column: str,
        recipe: Recipe | None = None,
        split: str = "random",
        folds: int = 5,
        seed: int = 0,
        readings: tuple[tuple[int, Reading], ...] | None = None,
        most: int | None = None,
    ) -> None:
        check_choice("split", split, SPLITS)
        if readings is None:
            column, values = library.column(column), library.values(column)
            readings = tuple(
                (int(r), Reading(values[r])) for r in np.flatnonzero(np.isfinite(values))
            )
            if column in library.descriptor_columns:
                others = tuple(c for c in library.descriptor_columns if c != column)
                library = replace(library, descriptor_columns=others)
        self.library, self.column, self.recipe = library, column, recipe or Recipe()
        self.split, self._folds, self._seed = split, folds, seed
        if self.recipe.scale == "log" and any(reading.value <= 0 for _, reading in readings):
            raise MolspaceError(f"'{column}' has values of zero or less, so it has no log scale.")
        seen = observations(readings, self.recipe.scale)
        self.seen = seen[describable(library, self.recipe)[seen.rows]]
        self.unusable = len(seen) - len(self.seen)
        if most:
            self.seen = self.seen[
                np.sort(np.argsort(content_order(library)[self.seen.rows])[:most])
            ]
        if len(set(structure_groups(library, self.seen.rows))) < FEWEST or not np.ptp(
            self.seen.values
        ):
            raise MolspaceError(
                f"A model is tested on at least {FEWEST} molecules whose values differ."
            )

    @classmethod
    def of_campaign(
        cls,
        beliefs: Beliefs,
        objective: str | None,
        recipe: Recipe,
        split: str = "leave-one-out",
        folds: int = 5,
    ) -> "Study":
        chosen = beliefs.settings.objective(objective)
        return cls(
            beliefs.library, chosen.heading, recipe, split, folds, readings=beliefs.readings(chosen)
        )

    def _fit(self, seen: Observations) -> Fitted:
        return fit_model(self.library, seen, self.recipe)

    @cached_property
    def final_model(self) -> Fitted:
        """Fitted to every value."""
        return self._fit(self.seen)

    @cached_property
    def _masks(self) -> list[Array]:
        if self.split == "leave-one-out":
            return []
        return held_out_sets(
            self.library, self.seen.rows, self.column, self.split, self._folds, self._seed
        )

    @cached_property
    def model(self) -> Fitted:
        """The one to look into: of the training part if there is one split, else the final one."""
        return self._fit(self.seen[~self._masks[0]]) if len(self._masks) == 1 else self.final_model

    @cached_property
    def tested(self) -> pd.DataFrame:
        """Each held-out value with its prediction. A detection limit trains, but is no test."""
        if self.split == "leave-one-out":
            if len(self.seen) > MAX_EXACT:
                raise MolspaceError(
                    f"Leave-one-out takes at most {MAX_EXACT:,} values. Choose another split."
                )
            groups = structure_groups(self.library, self.seen.rows)
            return self._scored(self.seen, self.model.leave_one_out(groups))
        parts: list[pd.DataFrame] = []
        for mask in self._masks:
            report("Testing on held-out molecules", len(parts), len(self._masks))
            model = self.model if len(self._masks) == 1 else self._fit(self.seen[~mask])
            parts.append(self._scored(self.seen[mask], model.predict(self.seen.rows[mask])))
        return pd.concat(parts)

    def _scored(self, seen: Observations, belief: Prediction) -> pd.DataFrame:
        table = self._table(self.library, seen.rows, belief).assign(
            measured=from_model(seen.values, self.recipe.scale),
            residual=seen.values - belief.values,
            quantile=belief.quantiles_of(seen.values),
            log_density=belief.log_density(seen.values),
            target=seen.values,
        )
        return table[seen.bounds == 0]

    def _table(self, library: Library, rows: Array, belief: Prediction) -> pd.DataFrame:
        numbers = dict(
            zip(("mean", "low", "high"), forecasts(belief, self.recipe.scale).T, strict=True)
        )
        return library.molecules.iloc[rows][["name", "smiles"]].assign(**numbers)

    @cached_property
    def scores(self) -> dict[str, float]:
        residuals, variance = self.tested.residual, self.tested.target.var(ddof=0)
        return {
            "R²": float(1 - (residuals**2).mean() / variance) if variance else np.nan,
            "RMSE": float(np.sqrt((residuals**2).mean())),
            "MAE": float(residuals.abs().mean()),
            "mean log density": float(self.tested.log_density.mean()),
            "95% coverage": float(self.tested["quantile"].between(0.025, 0.975).mean()),
        }

    def verdict(self) -> tuple[bool, str]:
        """Whether the model can be trusted, and a sentence or two on why."""
        r2, coverage, count = self.scores["R²"], self.scores["95% coverage"], len(self.tested)
        explains = f"it explains {max(r2, 0):.0%} of the variation in {count:,} held-out values"
        holds = f"its 95% intervals hold {coverage:.0%} of them"
        honest = coverage >= 0.9 - 0.3 / np.sqrt(count)
        faults, trusted = self.model.search.faults, False
        if not r2 >= 0.3:
            text = (
                f"Do not rely on this model: {explains}. It needs more values or other descriptors."
            )
        elif not honest:
            text = f"Use its ranking but not its intervals: {explains}, yet {holds} only."
        elif r2 < 0.7 or count < 15 or faults:
            text = f"This model is a rough guide: {explains}, and {holds}."
        else:
            trusted = True
            text = f"This model can be trusted for molecules like these: {explains}, and {holds}."
        if faults:
            text += f" The fit is doubtful, because {' and '.join(faults)}."
        if self.unusable:
            text += (
                f" {self.unusable:,} values were left out, as it cannot describe their molecules."
            )
        return trusted, text

    def learning_curve(self) -> pd.DataFrame:
        """RMSE on one held-out set, as the training set grows."""
        split = "paper" if self.split == "paper" else "random"
        (mask,) = held_out_sets(self.library, self.seen.rows, self.column, split, 0, self._seed)
        training = np.random.default_rng(self._seed).permutation(np.flatnonzero(~mask))
        sizes = np.unique(np.geomspace(min(5, len(training)), len(training), 7).round().astype(int))
        errors: list[float] = []
        for size in sizes:
            report("Drawing the learning curve", len(errors), len(sizes))
            belief = self._fit(self.seen[training[:size]]).predict(self.seen.rows[mask])
            errors.append(np.sqrt((self._scored(self.seen[mask], belief).residual ** 2).mean()))
        return pd.DataFrame({"training values": sizes, "RMSE": errors})

    def predict(self, molecules: Library | None = None) -> pd.DataFrame:
        """By id: name, SMILES, mean and 95% interval; NaN for a molecule it cannot describe."""
        model, pool, rows = self.final_model, self.library, np.arange(len(self.library))
        if molecules is not None and molecules is not self.library:
            pool, found = merged(self.library, molecules)
            rows = np.array(found)
            if pool is not self.library:
                model = extended(model, self.recipe, pool, len(self.library))
        table = self._table(molecules or pool, np.arange(len(rows)), model.predict(rows))
        table.loc[~describable(pool, self.recipe)[rows], ["mean", "low", "high"]] = np.nan
        return table
