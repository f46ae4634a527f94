"""Automatic copies of the workspace's database, and the way back to one."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from molspace.errors import MolspaceError
from molspace.paths import replacing
from molspace.storage.migrations import current_version, stored_version

INTERVAL = timedelta(minutes=1)
_RECENT_KEPT, _DAYS_KEPT = 10, 30
_STAMP = "%Y-%m-%dT%H-%M-%S.%fZ"


def list_backups(database: Path) -> list[Path]:
    """Newest first."""
    return sorted((database.parent / "backups").glob("2*Z.sqlite"), reverse=True)


def is_due(database: Path, interval: timedelta) -> bool:
    """Whether the database has changed, and the last copy is older than `interval`."""
    backups = list_backups(database)
    if not backups:
        return True
    made = backups[0].stat().st_mtime
    if datetime.now(UTC).timestamp() - made < interval.total_seconds():
        return False
    files = (file.stat() for file in (database, Path(f"{database}-wal")) if file.exists())
    return any(file.st_size and file.st_mtime > made for file in files)


def back_up(database: Path) -> None:
    folder = database.parent / "backups"
    folder.mkdir(exist_ok=True)
    with (
        replacing(folder / f"{datetime.now(UTC):{_STAMP}}.sqlite") as scratch,
        closing(sqlite3.connect(database, timeout=60)) as source,
        closing(sqlite3.connect(scratch)) as copy,
    ):
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        # A damaged copy must never push out a good one.
        check_integrity(copy)
    backups = list_backups(database)
    last_of_day = {backup.name[:10]: backup for backup in reversed(backups)}
    kept = {*backups[:_RECENT_KEPT], *sorted(last_of_day.values())[-_DAYS_KEPT:]}
    for backup in set(backups) - kept:
        backup.unlink(missing_ok=True)


def check_integrity(connection: sqlite3.Connection) -> None:
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(" ".join(verdict.split()))


def _is_usable(backup: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{backup.resolve().as_uri()}?mode=ro", uri=True)) as copy:
            check_integrity(copy)
            return 0 < stored_version(copy) <= current_version()
    except sqlite3.Error:
        return False


def newest_usable(database: Path) -> Path | None:
    return next(filter(_is_usable, list_backups(database)), None)


def restore(database: Path, backup: Path | None = None) -> tuple[Path, Path]:
    """Put a backup in place. Returns it, and the name under which the old database is kept."""
    backup = backup or newest_usable(database)
    if backup is None or not _is_usable(backup):
        raise MolspaceError(
            f"There is no usable backup in {backup or database.parent / 'backups'}."
        )
    aside = database.with_name(f"set-aside-{datetime.now(UTC):{_STAMP}}.sqlite")
    try:
        with replacing(database) as scratch:
            shutil.copyfile(backup, scratch)
            for ending in ("", "-wal", "-shm", "-journal"):
                if (file := Path(f"{database}{ending}")).exists():
                    file.rename(f"{aside}{ending}")
    except OSError as error:
        raise MolspaceError(f"Cannot restore {backup}: {error.strerror}.") from error
    return backup, aside
