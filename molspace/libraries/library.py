"""A pool of candidate molecules."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from molspace.arrays import Array
from molspace.errors import MolspaceError
from molspace.representations.sigma.grid import BIN_LABELS
from molspace.tables.reading import check_row_count, heading_key, split_unit

# Text columns of every library; '' where unknown. `geometry` is an XYZ block from the user's file.
FIXED_COLUMNS = ("name", "smiles", "cas", "family", "profile_source", "geometry")


@dataclass(frozen=True, eq=False)
class Library:
    """`molecules` is indexed by id, and `sigma` has a profile for each row, NaN where missing."""

    name: str
    molecules: pd.DataFrame
    sigma: Array
    credit: str = ""
    # The known columns that the user lets models see.
    descriptor_columns: tuple[str, ...] = ()
    # The ids in a published test set, by property.
    held_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # On the library that an import returns: the rows that it did not take as they stood.
    problems: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.molecules)

    def table(self) -> pd.DataFrame:
        """Name, SMILES, CAS number, family, profile source and known properties, by id."""
        return self.molecules.drop(columns="geometry")

    def profiles(self) -> pd.DataFrame:
        """Area in Å² in each of the 51 bins, by id."""
        return pd.DataFrame(self.sigma.copy(), self.molecules.index, BIN_LABELS)

    def flat_table(self) -> pd.DataFrame:
        """The table with the profiles beside it, as an import reads it back."""
        return self.table().join(self.profiles()).reset_index()

    @cached_property
    def ids(self) -> list[str]:
        return list(self.molecules.index.tolist())

    @cached_property
    def smiles(self) -> list[str]:
        return list(self.molecules["smiles"].tolist())

    @cached_property
    def labels(self) -> list[str]:
        """What to call each molecule in front of a person."""
        names = self.molecules["name"].tolist()
        return [
            name or (smiles if smiles and molecule.isdigit() else molecule)
            for name, smiles, molecule in zip(names, self.smiles, self.ids, strict=True)
        ]

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {molecule: row for row, molecule in enumerate(self.ids)}

    @cached_property
    def has_profile(self) -> Array:
        return np.asarray(~np.isnan(self.sigma).all(1))

    @property
    def known_columns(self) -> list[str]:
        return [column for column in self.molecules if column not in FIXED_COLUMNS]

    @property
    def properties(self) -> list[str]:
        """The known columns that hold numbers."""
        return [c for c in self.known_columns if self.molecules[c].dtype.kind == "f"]

    def label(self, molecule: str) -> str:
        return self.labels[self.row_of[molecule]]

    def column(self, name: str) -> str:
        """The column that `name` means, whatever its letter case and with or without its unit."""
        columns = [c for c in self.molecules if c != "geometry"]
        for reading in (str, heading_key, lambda c: heading_key(split_unit(c)[0])):
            matches = [c for c in columns if reading(c) in (name, heading_key(name))]
            if len(matches) == 1:
                return str(matches[0])
        raise MolspaceError(f"'{name}' is not one of these columns: {'; '.join(columns)}.")

    def values(self, name: str) -> Array:
        column = self.column(name)
        if column not in self.properties:
            raise MolspaceError(f"The column '{column}' holds text, not numbers.")
        return np.asarray(self.molecules[column].to_numpy(float))

    def subset(self, rows: Iterable[int]) -> "Library":
        rows = list(rows)
        if not rows:
            raise MolspaceError("No molecule is left in that selection.")
        return replace(self, molecules=self.molecules.iloc[rows], sigma=self.sigma[rows])

    def joined(self, other: "Library") -> "Library":
        """These molecules and then `other`'s, whose ids change where they are taken."""
        check_row_count(len(self) + len(other), self.name)
        taken, ids = set(self.ids), []
        for molecule in other.ids:
            while molecule in taken:
                molecule = f"new-{molecule}"
            taken.add(molecule)
            ids.append(molecule)
        ours = {heading_key(column): column for column in self.known_columns}
        spelt = {
            c: ours.get(heading_key(c), c) for c in other.known_columns if c not in self.molecules
        }
        spelt = {theirs: new for theirs, new in spelt.items() if new not in other.molecules}
        added = other.molecules.set_axis(pd.Index(ids, name="id")).rename(columns=spelt)
        for column in set(self.known_columns) & set(added):
            if (column in self.properties) != (added[column].dtype.kind == "f"):
                added = added.rename(columns={column: f"{column} (added)"})
        molecules = pd.concat([self.molecules, added])
        texts = {c: "" for c in molecules if molecules[c].dtype.kind != "f"}
        sigma = np.concatenate([self.sigma, other.sigma])
        return replace(self, molecules=molecules.fillna(texts), sigma=sigma)

    @cached_property
    def digest(self) -> str:
        """Names this content, for files and caches."""
        return hashlib.sha256(self.to_bytes()).hexdigest()

    def to_bytes(self) -> bytes:
        """A Parquet file. The name is not part of it."""
        columns = {"id": pa.array(self.ids, pa.string())}
        for column, values in self.molecules.items():
            kind = pa.float64() if column in self.properties else pa.string()
            columns[column] = pa.array(values.tolist(), kind)
        columns |= {f"sigma {b}": pa.array(self.sigma[:, i]) for i, b in enumerate(BIN_LABELS)}
        about = {
            "credit": self.credit,
            "descriptor_columns": self.descriptor_columns,
            "held_out": self.held_out,
        }
        sink = pa.BufferOutputStream()
        pq.write_table(pa.table(columns, metadata={"molspace": json.dumps(about)}), sink)
        return bytes(sink.getvalue())

    @classmethod
    def from_bytes(cls, name: str, data: bytes) -> "Library":
        parquet = pq.ParquetFile(pa.BufferReader(data))
        check_row_count(parquet.metadata.num_rows, name)
        about = json.loads(parquet.schema_arrow.metadata[b"molspace"])
        table = parquet.read().to_pandas().set_index("id")
        bins = [f"sigma {label}" for label in BIN_LABELS]
        library = cls(
            name,
            table[[*FIXED_COLUMNS, *table.columns.drop([*bins, *FIXED_COLUMNS])]],
            np.ascontiguousarray(table[bins].to_numpy(float)),
            about["credit"],
            tuple(about["descriptor_columns"]),
            about["held_out"],
        )
        library.__dict__["digest"] = hashlib.sha256(data).hexdigest()
        return library


def molecule_table(ids: Iterable[str], columns: Mapping[str, object]) -> pd.DataFrame:
    """The `molecules` of a Library, with any fixed column that is not given left empty."""
    table = pd.DataFrame({**dict.fromkeys(FIXED_COLUMNS, ""), **columns}, pd.Index(ids, name="id"))
    return table.astype({c: "str" for c in table if table[c].dtype.kind != "f"})
