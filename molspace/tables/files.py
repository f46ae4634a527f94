"""A user's file, folder or archive as named bytes, within the size limits."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import chardet
import pandas as pd

from molspace.errors import MolspaceError
from molspace.tables.writing import csv_bytes, with_index_column

MAX_BYTES = 1_000_000_000
# What spreadsheets write. Among all encodings, a short file matches wrong ones too.
_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "cp1252",
    "cp1251",
    "gb18030",
    "cp932",
    "cp949",
]


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def text(self) -> str:
        found = chardet.detect(self.data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)
        try:
            return self.data.decode(found["encoding"] or "utf-8")
        except UnicodeDecodeError as error:
            raise MolspaceError(f"{self.name} is not text. Save it as CSV or .xlsx.") from error


Source: TypeAlias = str | os.PathLike[str] | File | Sequence[File] | pd.DataFrame


def open_files(source: Source) -> list[File]:
    """Every file in `source`, unpacked. Archives stay in memory, so their paths reach no disk."""
    if isinstance(source, pd.DataFrame):
        packed = [File("table.csv", csv_bytes(with_index_column(source)))]
    elif isinstance(source, File):
        packed = [source]
    elif isinstance(source, str | os.PathLike):
        packed = _from_disk(Path(source))
    else:
        packed = list(source)
    files: list[File] = []
    room = MAX_BYTES
    for file in packed:
        unpacked = _unpack(file, room)
        room -= sum(len(inner.data) for inner in unpacked)
        files += unpacked
    if not files:
        raise MolspaceError("There are no files to read there.")
    return files


def open_file(source: Source) -> File:
    first, *others = open_files(source)
    if others:
        raise MolspaceError(f"One file is needed here, not {len(others) + 1}.")
    return first


def _from_disk(path: Path) -> list[File]:
    try:
        named = {path.name: path}
        if path.is_dir():
            inside = {p.relative_to(path).as_posix(): p for p in sorted(path.rglob("*"))}
            named = {name: p for name, p in inside.items() if p.is_file() and _is_shown(name)}
        _check_size(sum(p.stat().st_size for p in named.values()), MAX_BYTES)
        return [File(name, p.read_bytes()) for name, p in named.items()]
    except OSError as error:
        raise MolspaceError(f"Cannot read {path}: {error.strerror}.") from error


def _unpack(file: File, room: int) -> list[File]:
    try:
        if file.suffix == ".gz":
            data = gzip.GzipFile(fileobj=io.BytesIO(file.data)).read(room + 1)
            _check_size(len(data), room)
            return [File(file.name[:-3], data)]
        if file.suffix in (".zip", ".xlsx", ".xlsm"):
            archive = zipfile.ZipFile(io.BytesIO(file.data))
            _check_size(sum(entry.file_size for entry in archive.infolist()), room)
            if file.suffix == ".zip":
                names = [n for n in archive.namelist() if _is_shown(n) and not n.endswith("/")]
                return [File(name, archive.read(name)) for name in sorted(names)]
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise MolspaceError(f"{file.name} is damaged or locked: {error}.") from error
    return [file]


def _is_shown(name: str) -> bool:
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in name.split("/"))


def _check_size(size: int, room: int) -> None:
    if size > room:
        raise MolspaceError(f"That is over {MAX_BYTES // 10**6:,} MB unpacked, the limit.")
