"""A folder of libraries and campaigns."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from molspace.campaigns import edits
from molspace.campaigns.import_plan import plan_import
from molspace.campaigns.records import AuditEntry, Difference, Header, State
from molspace.campaigns.settings import Objective, Settings, checked_name
from molspace.campaigns.transfer import earlier_rows, known_rows
from molspace.campaigns.validity import check_results, check_settings
from molspace.errors import MolspaceError
from molspace.libraries.filters import Filters, passing
from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.importing.columns import Columns
from molspace.libraries.library import Library
from molspace.libraries.lookup import find, find_all
from molspace.libraries.profiling import with_dft_profiles
from molspace.libraries.published import PUBLISHED, published_library
from molspace.libraries.starter.bundled import starter_library
from molspace.paths import default_workspace
from molspace.storage.archive import read_archive
from molspace.storage.campaigns import CampaignStore
from molspace.storage.database import Database
from molspace.storage.libraries import LibraryStore
from molspace.tables.files import Source
from molspace.workspace.campaign import Campaign, today

BUILT_IN = ("starter", *PUBLISHED)
_PROBLEMS_SHOWN = 20


def built_in_library(name: str) -> Library:
    return starter_library() if name == "starter" else published_library(name)


class ImportProblems(UserWarning):
    """An import did not take every row as it stood. `library.problems` lists them."""


class Workspace:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or default_workspace()).expanduser().absolute()
        database = Database(self.folder)
        self._campaigns, self._libraries = CampaignStore(database), LibraryStore(database)

    def libraries(self) -> list[str]:
        """The starter library, your own, then the published sets."""
        return ["starter", *self._libraries.sizes(), *PUBLISHED]

    def library(self, name: str) -> Library:
        if name in BUILT_IN:
            return built_in_library(name)
        if (library := self._libraries.load(name)) is None:
            raise MolspaceError(
                f"There is no library called '{name}'. There are: {'; '.join(self.libraries())}."
            )
        return library

    def free_library_name(self, name: str) -> str:
        name = checked_name(name, "library")
        if name in self.libraries():
            raise MolspaceError(f"A library called '{name}' exists already. Choose another name.")
        return name

    def save_library(self, library: Library, name: str) -> Library:
        return self._libraries.save(self.free_library_name(name), library)

    def import_library(
        self,
        path: Source,
        name: str | None = None,
        columns: Columns | None = None,
        profiles_like: str | None = None,
    ) -> Library:
        """Import a file, folder or zip. Rows that were not taken as they stood are in `.problems`.

        Missing profiles are predicted from the computed ones of the library `profiles_like`.
        """
        if name is None:
            name = Path(path).name.partition(".")[0] if isinstance(path, str | os.PathLike) else ""
        name = self.free_library_name(name)
        draft = draft_library(path, columns, self.library(profiles_like) if profiles_like else None)
        library = self.save_library(draft.library, name)
        if len(draft.problems):
            lines = draft.lines()
            if len(lines) > _PROBLEMS_SHOWN:
                lines[_PROBLEMS_SHOWN:] = ["The library's .problems has them all."]
            warnings.warn("\n".join([draft.summary(), *lines]), ImportProblems, stacklevel=2)
        return replace(library, problems=draft.problems)

    def sub_library(
        self,
        parent: str,
        name: str,
        filters: Filters | None = None,
        molecules: Iterable[object] | None = None,
    ) -> Library:
        """The molecules of `parent` that pass the filters and, if a list is given, are on it."""
        library = self.library(parent)
        kept = passing(library, filters or Filters())
        if molecules is not None:
            kept = kept & library.molecules.index.isin(find_all(library, molecules))
        return self.save_library(library.subset(np.flatnonzero(kept)), name)

    def compute_profiles(self, name: str) -> list[str]:
        """Replace a library's predicted profiles by DFT ones. Returns why any were left."""
        if name in BUILT_IN:
            raise MolspaceError(
                f"'{name}' is built in. Make a sub-library of it, and compute that."
            )
        library, left = with_dft_profiles(self.library(name))
        self._libraries.save(name, library, replace=True)
        return left

    def remove_library(self, name: str) -> None:
        """Campaigns keep their own copies."""
        self._libraries.remove(name)

    def campaigns(self, archived: bool = False) -> pd.DataFrame:
        """By name, the most recently changed first; with `archived`, those too."""
        rows = [
            (
                c.header.name,
                c.header.settings.describe(),
                c.header.library,
                c.results,
                c.pending,
                c.changed,
                c.header.archived,
            )
            for c in self._campaigns.listing()
            if archived or not c.header.archived
        ]
        columns = ["name", "goal", "library", "results", "pending", "changed", "archived"]
        return pd.DataFrame(rows, columns=columns).set_index("name")

    def campaign(self, name: str) -> Campaign:
        return self._open(self._campaigns.key_of(" ".join(name.split())))

    def _open(self, key: int) -> Campaign:
        return Campaign(self._campaigns, self._libraries, key)

    def create_campaign(
        self,
        name: str,
        library: str | Library = "starter",
        objective: str | Objective | Sequence[str | Objective] = "value",
        goal: str = "max",
        scale: str = "linear",
        strategy: str = "default",
        seed: int = 0,
        *,
        unit: str = "",
        low: float | None = None,
        high: float | None = None,
        start: object = None,
        known: str | None = None,
        earlier: str | None = None,
        **settings: Any,
    ) -> Campaign:
        """`start` is a molecule to measure first, `known` a column of values to start from, and
        `earlier` a campaign whose results to start from.

        `settings` are further fields of Settings, such as filters.
        """
        first = {"goal": goal, "scale": scale, "unit": unit, "low": low, "high": high}
        defaults = vars(Objective("any"))
        given = {field: value for field, value in first.items() if value != defaults[field]}
        chosen = Settings((Objective("any"),), seed=seed).changed(
            objectives=objective, strategy=strategy, **given, **settings
        )
        pool = library if isinstance(library, Library) else self.library(library)
        check_settings(chosen, pool)
        state = State(Header(checked_name(name, "campaign"), pool.name, "", chosen))
        rows = known_rows(pool, known, chosen.objective()) if known else []
        if earlier:
            source = self.campaign(earlier)
            pool, taken = earlier_rows(source.state(), source.library, pool, chosen)
            rows += taken
        if known or earlier:
            plan = plan_import(state, rows, today())
            plan.check()
            state = plan.state
        if start is not None:
            state = edits.with_choice(state, find(pool, start))
        check_results(state, pool)
        self._campaigns.check_free(state.header.name)
        state = edits.with_header(state, pool=self._libraries.keep(pool))
        return self._open(self._campaigns.create(state, "create"))

    def restore_campaign(self, archive: Source, name: str | None = None) -> Campaign:
        """From an archive that `Campaign.export` wrote, under its own name or another."""
        state, trail, pools = read_archive(archive)
        check_results(state, pools[state.header.pool])
        names = {state.header.name: checked_name(name or state.header.name, "campaign")}
        self._campaigns.check_free(names[state.header.name])
        # Another version of the Parquet writer may give the same molecules another digest.
        digests = {old: self._libraries.keep(pool) for old, pool in pools.items()}

        def here(header: Header) -> Header:
            return replace(
                header, pool=digests[header.pool], name=names.get(header.name, header.name)
            )

        def moved(entry: AuditEntry) -> AuditEntry:
            headers = entry.difference.header
            headers = headers and (here(headers[0]), here(headers[1]))
            return replace(entry, difference=Difference(headers, entry.difference.experiments))

        state = replace(state, header=here(state.header))
        return self._open(self._campaigns.create(state, "restore", list(map(moved, trail))))
