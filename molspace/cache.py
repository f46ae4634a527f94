"""Arrays kept on disk under a digest of everything that they were made from."""

import hashlib
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from molspace.arrays import Array
from molspace.paths import cache_folder, replacing
from molspace.work import in_parallel, report

Arrays = dict[str, Array]
_CSR_FIELDS = ("data", "indices", "indptr")


def digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def packed(name: str, matrix: sparse.csr_array) -> Arrays:
    arrays = {f"{name} {field}": getattr(matrix, field) for field in _CSR_FIELDS}
    return arrays | {f"{name} shape": np.array(matrix.shape)}


def unpacked(name: str, arrays: Arrays) -> sparse.csr_array:
    parts = tuple(arrays[f"{name} {field}"] for field in _CSR_FIELDS)
    return sparse.csr_array(parts, tuple(arrays[f"{name} shape"]))


def _file(key: Iterable[str]) -> Path:
    return cache_folder("arrays") / f"{digest(key)}.npz"


def _stored(file: Path) -> Arrays | None:
    unreadable = suppress(OSError, ValueError, EOFError, zipfile.BadZipFile)
    with unreadable, file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
        return dict(stored)
    return None


def _store(file: Path, arrays: dict[str, Any]) -> Arrays:
    # A full or read-only disk costs only the time to compute them again.
    with suppress(OSError), replacing(file) as scratch:
        np.savez(scratch, **arrays)
    return arrays


def cached_arrays(key: Iterable[str], compute: Callable[[], Arrays]) -> Arrays:
    file = _file(key)
    return _stored(file) or _store(file, compute())


def cached_chunks(
    task: str,
    recipe: str,
    function: Callable[[Sequence[str]], Arrays],
    items: Sequence[str],
    size: int,
) -> Iterator[Arrays]:
    """Apply `function` to slices of `items`, in order. After a kill, finished slices are kept."""
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    files = [_file([recipe, *chunk]) for chunk in chunks]
    waiting = [not file.exists() for file in files]
    missing = [chunk for chunk, waits in zip(chunks, waiting, strict=True) if waits]
    with closing(in_parallel(function, missing)) as computed:
        for done, (chunk, file, waits) in enumerate(zip(chunks, files, waiting, strict=True)):
            report(task, done * size, len(items))
            if waits:
                yield _store(file, next(computed))
            else:
                yield _stored(file) or _store(file, function(chunk))
    report(task, len(items), len(items))
