"""Everything that a campaign can be saved as."""

import io
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

from molspace.campaigns import tables
from molspace.campaigns.records import AuditEntry, State
from molspace.campaigns.settings import check_choice
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.libraries.shapes import geometry_of
from molspace.reports import documents
from molspace.storage.archive import archive_bytes, pools_used
from molspace.tables.writing import csv_bytes, excel_bytes

# The first kind with an ending is the one that the ending implies.
KINDS = {
    "csv": ".csv",
    "excel": ".xlsx",
    "report": ".html",
    "archive": ".zip",
    "worklist": ".xlsx",
    "sheet": ".html",
    "geometries": ".zip",
}


def kind_for(path: Path) -> str:
    for kind, ending in KINDS.items():
        if path.suffix.lower() == ending:
            return kind
    raise MolspaceError(f"End the file's name with {', '.join(dict.fromkeys(KINDS.values()))}.")


def file_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text).strip("._")[:80] or "molspace"


def export_bytes(
    kind: str, state: State, trail: list[AuditEntry], pool_of: Callable[[str], Library]
) -> bytes:
    check_choice("kind of export", kind, tuple(KINDS))
    pool = pool_of(state.header.pool)
    if kind in ("worklist", "sheet", "geometries") and not state.pending:
        raise MolspaceError("Nothing is pending. Ask for suggestions first.")
    if kind == "csv":
        return csv_bytes(tables.results_table(state, pool))
    if kind == "excel":
        return excel_bytes(
            {"Results": tables.results_table(state, pool), "Audit": tables.audit_table(trail)}
        )
    if kind == "worklist":
        return excel_bytes({"Worklist": tables.results_table(state, pool, state.pending)})
    if kind == "archive":
        return archive_bytes(
            state, trail, {digest: pool_of(digest) for digest in pools_used(state, trail)}
        )
    if kind == "geometries":
        return _geometries(state, pool)

    return (
        documents.report(state, trail, pool)
        if kind == "report"
        else documents.bench_sheet(state, pool)
    )


def _geometries(state: State, pool: Library) -> bytes:
    """An XYZ file for each pending molecule, and the worklist that says which is which."""
    buffer, files = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for experiment in state.pending:
            name = f"{experiment.number}-{file_name(experiment.molecule)}.xyz"
            try:
                archive.writestr(
                    name, geometry_of(pool, experiment.molecule).xyz(experiment.molecule)
                )
            except MolspaceError as error:
                name = f"no geometry: {error}"
            files.append(name)
        worklist = tables.results_table(state, pool, state.pending).assign(file=files)
        archive.writestr("worklist.csv", csv_bytes(worklist))
    return buffer.getvalue()
