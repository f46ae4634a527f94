"""One file that carries a campaign, with its molecules and its audit trail, to another machine."""

import io
import zipfile
from dataclasses import dataclass

import msgspec

from molspace.campaigns.records import AuditEntry, State
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.storage.migrations import current_version
from molspace.tables.files import File, Source, open_files


@dataclass(frozen=True)
class _Version:
    version: int


@dataclass(frozen=True)
class _Contents(_Version):
    state: State
    trail: list[AuditEntry]


def archive_bytes(state: State, trail: list[AuditEntry], pools: dict[str, Library]) -> bytes:
    """`pools` holds every pool that the campaign has had, so that undo still works."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        contents = _Contents(current_version(), state, trail)
        archive.writestr("campaign.json", msgspec.json.encode(contents))
        for digest, pool in pools.items():
            archive.writestr(f"{digest}.parquet", pool.to_bytes())
    return buffer.getvalue()


def pools_used(state: State, trail: list[AuditEntry]) -> set[str]:
    earlier = (header for entry in trail for header in entry.difference.header or ())
    return {header.pool for header in (state.header, *earlier)}


def read_archive(source: Source) -> tuple[State, list[AuditEntry], dict[str, Library]]:
    try:
        files = open_files(source)
        if len(files) == 1:
            files = open_files(File("archive.zip", files[0].data))
        members = {file.name: file.data for file in files}
        if msgspec.json.decode(members["campaign.json"], type=_Version).version > current_version():
            raise MolspaceError("A newer molspace wrote this archive. Update molspace to open it.")
        contents = msgspec.json.decode(members["campaign.json"], type=_Contents)
        pools = {
            digest: Library.from_bytes(contents.state.header.library, members[f"{digest}.parquet"])
            for digest in pools_used(contents.state, contents.trail)
        }
    except (KeyError, ValueError, TypeError, OSError, msgspec.DecodeError) as error:
        raise MolspaceError("This is not a molspace campaign archive, or it is damaged.") from error
    return contents.state, contents.trail, pools
