"""The workspace's format. Step n turns version n into version n + 1; steps are only ever added."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"mols")

STEPS: tuple[tuple[str, ...], ...] = (
    (
        f"PRAGMA application_id = {APPLICATION_ID}",
        "CREATE TABLE libraries (name TEXT PRIMARY KEY, pool TEXT NOT NULL, size INTEGER NOT NULL)",
        """CREATE TABLE campaigns (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL UNIQUE,
            header TEXT NOT NULL,
            next_number INTEGER NOT NULL
        )""",
        """CREATE TABLE experiments (
            campaign INTEGER NOT NULL REFERENCES campaigns,
            number INTEGER NOT NULL,
            status TEXT NOT NULL,
            record TEXT NOT NULL,
            PRIMARY KEY (campaign, number)
        )""",
        """CREATE TABLE audit (
            campaign INTEGER NOT NULL REFERENCES campaigns,
            number INTEGER NOT NULL,
            time TEXT NOT NULL,
            token TEXT,
            entry TEXT NOT NULL,
            PRIMARY KEY (campaign, number),
            UNIQUE (campaign, token)
        )""",
    ),
)


def current_version() -> int:
    return len(STEPS)


def stored_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Call inside a write transaction, so that a failed step leaves the old version whole."""
    for step in STEPS[stored_version(connection) :]:
        for statement in step:
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {current_version()}")
