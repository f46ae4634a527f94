"""The workspace's SQLite file: opening it safely, and transactions."""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import msgspec

from molspace.errors import MolspaceError
from molspace.storage import backups
from molspace.storage.migrations import APPLICATION_ID, current_version, migrate, stored_version

FILE_NAME = "molspace.sqlite"


class Database:
    def __init__(self, folder: Path) -> None:
        self.file = folder / FILE_NAME
        # Listed first: another process may create the database, and back it up, at any moment.
        had_data = bool(backups.list_backups(self.file))
        if had_data and not (self.file.exists() and self.file.stat().st_size):
            raise self._refusal("is missing or empty")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise MolspaceError(f"Cannot use {folder} as a workspace: {error.strerror}.") from error
        # Read-only after a crash, or closing would merge the log into a file that may be damaged.
        logged = Path(f"{self.file}-wal").exists() and self.file.exists()
        with self._transaction("BEGIN", "ro" if logged else "rwc") as connection:
            version = stored_version(connection)
            backups.check_integrity(connection)
            ours = connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
            if not ours and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise self._refusal("is not a molspace database")
        if version < current_version():
            if version:
                backups.back_up(self.file)
            with self._transaction("BEGIN IMMEDIATE") as connection:
                migrate(connection)
        else:
            self._back_up(timedelta(0))
        self._hold_log_open()

    def _hold_log_open(self) -> None:
        """While a connection stays open, a commit is one flush of the write-ahead log, not four."""
        idle = sqlite3.connect(self.file, timeout=120, check_same_thread=False)
        weakref.finalize(self, idle.close)
        # Another process may be switching at this moment, and either mode is safe.
        with suppress(sqlite3.OperationalError):
            idle.execute("PRAGMA journal_mode = WAL").fetchone()
            stored_version(idle)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self, flush: bool = True) -> Iterator[sqlite3.Connection]:
        """One writer at a time. Without `flush`, a change survives a kill but not a power cut."""
        with self._transaction("BEGIN IMMEDIATE", flush=flush) as connection:
            yield connection
        self._back_up(backups.INTERVAL)

    @contextmanager
    def _transaction(
        self, begin: str, mode: str = "rw", flush: bool = True
    ) -> Iterator[sqlite3.Connection]:
        address = f"{self.file.resolve().as_uri()}?mode={mode}"
        try:
            with closing(
                sqlite3.connect(address, timeout=120, isolation_level=None, uri=True)
            ) as connection:
                connection.execute(f"PRAGMA synchronous = {'EXTRA' if flush else 'NORMAL'}")
                connection.execute("PRAGMA fullfsync = ON")
                connection.execute(begin)
                if stored_version(connection) > current_version():
                    raise self._refusal(
                        "was written by a newer molspace. Update molspace to open it"
                    )
                yield connection
                connection.execute("COMMIT")
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorname", "SQLITE_ERROR") == "SQLITE_ERROR":
                raise self._refusal(f"is damaged ({error})") from error
            raise MolspaceError(
                f"Nothing was saved: {error}. Check that the disk with {self.file.parent} has free "
                "space and can be written to, then try again."
            ) from error
        except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._refusal(f"is damaged ({error})") from error

    def _back_up(self, interval: timedelta) -> None:
        # The change itself is saved; a copy that does not fit must not make it look failed.
        with suppress(OSError, sqlite3.Error):
            if backups.is_due(self.file, interval):
                backups.back_up(self.file)

    def _refusal(self, fault: str) -> MolspaceError:
        backup = backups.newest_usable(self.file)
        way_back = (
            f"To go back to the automatic backup {backup}, run: "
            f'molspace --workspace "{self.file.parent}" restore'
            if backup
            else f"There is no usable backup in {self.file.parent / 'backups'}."
        )
        return MolspaceError(f"{self.file} {fault}. It has not been changed. {way_back}")
