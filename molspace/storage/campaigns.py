"""Campaigns in the database. Every change is one transaction and leaves an audit entry."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

import msgspec

from molspace.campaigns.edits import difference
from molspace.campaigns.records import AuditEntry, Difference, Experiment, Header, State
from molspace.errors import MolspaceError
from molspace.storage.database import Database


@dataclass(frozen=True)
class Change:
    state: State
    summary: str
    undoes: int | None = None


@dataclass(frozen=True)
class Listing:
    header: Header
    results: int
    pending: int
    changed: str


def _json(record: object) -> str:
    """Read back at once, since a record that cannot be would lock its campaign."""
    try:
        text = msgspec.json.encode(record).decode()
        msgspec.json.decode(text, type=type(record))
    except (TypeError, ValueError, msgspec.MsgspecError) as error:
        raise MolspaceError(f"That cannot be saved: {error}.") from error
    return text


@lru_cache(maxsize=20_000)
def _experiment(text: str) -> Experiment:
    return msgspec.json.decode(text, type=Experiment)


@lru_cache(maxsize=256)
def _header(text: str) -> Header:
    return msgspec.json.decode(text, type=Header)


class CampaignStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listing(self) -> list[Listing]:
        """The most recently changed first."""
        with self._database.reading() as connection:
            rows = connection.execute(
                """SELECT header,
                    (SELECT count(*) FROM experiments WHERE campaign = id AND status != 'pending'),
                    (SELECT count(*) FROM experiments WHERE campaign = id AND status = 'pending'),
                    (SELECT time FROM audit WHERE campaign = id ORDER BY number DESC) AS changed
                FROM campaigns ORDER BY changed DESC, id DESC"""
            )
            return [Listing(_header(header), *counts) for header, *counts in rows]

    def key_of(self, name: str) -> int:
        with self._database.reading() as connection:
            keys = dict(connection.execute("SELECT name, id FROM campaigns"))
        if name not in keys:
            known = f" There are: {'; '.join(keys)}." if keys else ""
            raise MolspaceError(f"There is no campaign called '{name}'.{known}")
        return int(keys[name])

    def check_free(self, name: str) -> None:
        with self._database.reading() as connection:
            _check_free(connection, name)

    def create(self, state: State, action: str, trail: Sequence[AuditEntry] = ()) -> int:
        with self._database.writing() as connection:
            _check_free(connection, state.header.name)
            key = connection.execute(
                "INSERT INTO campaigns (name, header, next_number) VALUES (?, ?, ?) RETURNING id",
                (state.header.name, _json(state.header), state.next_number),
            ).fetchone()[0]
            for entry in trail:
                _append(connection, key, entry, None)
            summary = f"{action.capitalize()}d: {state.settings.describe()}"
            _write(connection, key, State(state.header), Change(state, summary), action, None)
            return int(key)

    def load(self, key: int) -> State:
        with self._database.reading() as connection:
            return _load(connection, key)

    def snapshot(self, key: int) -> tuple[State, list[AuditEntry]]:
        with self._database.reading() as connection:
            return _load(connection, key), _trail(connection, key)

    def change(
        self, key: int, action: str, edit: Callable[[State], Change], token: str | None = None
    ) -> State:
        """Apply `edit` to the latest state. A `token` that was used before changes nothing."""
        # A suggestion lost to a power cut is made again, the same, from the same results.
        with self._database.writing(flush=action != "suggest") as connection:
            state = _load(connection, key)
            used = "SELECT 1 FROM audit WHERE campaign = ? AND token = ?"
            if token and connection.execute(used, (key, token)).fetchone():
                return state
            return _write(connection, key, state, edit(state), action, token)

    def undo(self, key: int, edit: Callable[[State, list[AuditEntry]], Change]) -> State:
        with self._database.writing() as connection:
            state = _load(connection, key)
            return _write(
                connection, key, state, edit(state, _trail(connection, key)), "undo", None
            )


def _check_free(connection: sqlite3.Connection, name: str) -> None:
    if connection.execute("SELECT 1 FROM campaigns WHERE name = ?", (name,)).fetchone():
        raise MolspaceError(f"A campaign called '{name}' exists already. Choose another name.")


def _load(connection: sqlite3.Connection, key: int) -> State:
    found = connection.execute("SELECT header, next_number FROM campaigns WHERE id = ?", (key,))
    header, next_number = found.fetchone()
    rows = connection.execute(
        "SELECT record FROM experiments WHERE campaign = ? ORDER BY number", (key,)
    )
    return State(_header(header), tuple(_experiment(text) for (text,) in rows), next_number)


def _trail(connection: sqlite3.Connection, key: int) -> list[AuditEntry]:
    rows = connection.execute("SELECT entry FROM audit WHERE campaign = ? ORDER BY number", (key,))
    return [msgspec.json.decode(text, type=AuditEntry) for (text,) in rows]


def _append(connection: sqlite3.Connection, key: int, entry: AuditEntry, token: str | None) -> None:
    connection.execute(
        "INSERT INTO audit VALUES (?, ?, ?, ?, ?)",
        (key, entry.number, entry.time, token, _json(entry)),
    )


def _write(
    connection: sqlite3.Connection,
    key: int,
    before: State,
    change: Change,
    action: str,
    token: str | None,
) -> State:
    after, changed = change.state, difference(before, change.state)
    if changed == Difference() and action not in ("create", "restore", "undo"):
        return before
    if after.header.name != before.header.name:
        _check_free(connection, after.header.name)
    connection.execute(
        "UPDATE campaigns SET name = ?, header = ?, next_number = ? WHERE id = ?",
        (after.header.name, _json(after.header), after.next_number, key),
    )
    connection.executemany(
        "DELETE FROM experiments WHERE campaign = ? AND number = ?",
        [(key, old.number) for old, new in changed.experiments if old and not new],
    )
    connection.executemany(
        "INSERT OR REPLACE INTO experiments VALUES (?, ?, ?, ?)",
        [(key, new.number, new.result.status, _json(new)) for _, new in changed.experiments if new],
    )
    last = connection.execute("SELECT max(number) FROM audit WHERE campaign = ?", (key,)).fetchone()
    time = datetime.now(UTC).isoformat(timespec="seconds")
    entry = AuditEntry((last[0] or 0) + 1, time, action, change.summary, changed, change.undoes)
    _append(connection, key, entry, token)
    return after
