"""Libraries on disk. Each content is one file that never changes, named by its digest."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.paths import replacing
from molspace.storage.database import Database


class LibraryStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.file.parent / "pools"

    def keep(self, library: Library) -> str:
        """Write the library's file durably, and return the digest that finds it again."""
        data = library.to_bytes()
        digest = hashlib.sha256(data).hexdigest()
        try:
            self._folder.mkdir(exist_ok=True)
            with (
                replacing(self._folder / f"{digest}.parquet") as scratch,
                scratch.open("wb") as file,
            ):
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise MolspaceError(
                f"Nothing was saved: {error.strerror}, in {self._folder}."
            ) from error
        return digest

    def pool(self, digest: str, name: str) -> Library:
        return _read(self._folder / f"{digest}.parquet", name)

    def sizes(self) -> dict[str, int]:
        with self._database.reading() as connection:
            return dict(connection.execute("SELECT name, size FROM libraries ORDER BY name"))

    def load(self, name: str) -> Library | None:
        with self._database.reading() as connection:
            row = connection.execute(
                "SELECT pool FROM libraries WHERE name = ?", (name,)
            ).fetchone()
        return self.pool(row[0], name) if row else None

    def save(self, name: str, library: Library, replace: bool = False) -> Library:
        digest = self.keep(library)
        with self._database.writing() as connection:
            taken = connection.execute("SELECT 1 FROM libraries WHERE name = ?", (name,)).fetchone()
            if taken and not replace:
                raise MolspaceError(
                    f"A library called '{name}' exists already. Choose another name."
                )
            connection.execute(
                "INSERT OR REPLACE INTO libraries VALUES (?, ?, ?)", (name, digest, len(library))
            )
        return self.pool(digest, name)

    def remove(self, name: str) -> None:
        """The file stays, because campaigns and backups may refer to it."""
        with self._database.writing() as connection:
            if not connection.execute("DELETE FROM libraries WHERE name = ?", (name,)).rowcount:
                raise MolspaceError(f"'{name}' is not one of your own libraries.")


@lru_cache(maxsize=8)
def _read(file: Path, name: str) -> Library:
    try:
        data = file.read_bytes()
    except OSError:
        data = b""
    if hashlib.sha256(data).hexdigest() != file.stem:
        raise MolspaceError(
            f"The molecules of '{name}' in {file} are missing or damaged. Copy that file back from "
            "a copy of the workspace, or import the same library again."
        )
    return Library.from_bytes(name, data)
