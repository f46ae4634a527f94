"""Long work in chunks: on every core when that pays, with progress, and stoppable."""

import os
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from molspace.errors import MolspaceError, require_extra

# joblib warns when work is stopped early, which is what the user asked for.
warnings.filterwarnings("ignore", ".*You could benefit from adjusting the input task iterator")

Result = TypeVar("Result")
# Called with a description, the units done and their total. It stops the work by raising.
Progress = Callable[[str, int, int], None]

# Few enough numbers to stay in the processor's cache, and enough to be worth a call.
_BLOCK_ENTRIES, _BLOCK_LENGTHS = 500_000, (1_500, 6_000)
_LONG_SECONDS = 0.5

_listener: ContextVar[Progress | None] = ContextVar("progress", default=None)
_cluster: ContextVar[Any] = ContextVar("cluster", default=None)


@contextmanager
def reporting(listener: Progress | None) -> Iterator[None]:
    """Send the progress of everything inside this block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(task: str, done: int, total: int) -> None:
    if listener := _listener.get():
        listener(task, done, total)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Run the parallel work in this block on the Dask cluster at that address, if one is given."""
    if not scheduler:
        yield
        return
    try:
        client = require_extra("distributed", "dask").Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise MolspaceError(f"No Dask scheduler answers at {scheduler}.") from error
    token = _cluster.set(client)
    try:
        with client:
            yield
    finally:
        _cluster.reset(token)


def in_parallel(
    function: Callable[[Any], Result], tasks: Sequence[Any]
) -> Generator[Result, None, None]:
    """Results in order, from every core."""
    # Not through joblib's Dask backend, which works here instead if the cluster has one thread.
    if client := _cluster.get():
        yield from (future.result() for future in client.map(function, tasks, pure=False))
        return
    if len(tasks) < 2:
        yield from map(function, tasks)
        return
    from joblib import Parallel, delayed

    yield from Parallel(-1, return_as="generator", batch_size=1)(map(delayed(function), tasks))


def in_chunks(
    task: str,
    function: Callable[[Any], Result],
    items: Sequence[Any],
    size: int = 2_000,
    parallel_from: int = 6_000,
) -> list[Result]:
    """Apply `function` to slices of `items`; in parallel only if worth the workers' start-up."""
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    outputs: Iterator[Result] = map(function, chunks)
    if len(items) >= parallel_from:
        outputs = in_parallel(function, chunks)
    results = []
    report(task, 0, len(items))
    for output in outputs:
        results.append(output)
        report(task, min(len(results) * size, len(items)), len(items))
    return results


def blocks(count: int, width: int) -> list[slice]:
    """At least one slice of `count` items, of which each takes `width` numbers."""
    shortest, longest = _BLOCK_LENGTHS
    size = min(max(_BLOCK_ENTRIES // (width or 1), shortest), longest)
    return [slice(start, start + size) for start in range(0, count or 1, size)]


def in_threads(
    function: Callable[[Any], Result], parts: Sequence[Any], task: str = ""
) -> list[Result]:
    """For array work, during which NumPy and SciPy let other threads run.

    The `task` is reported only once it proves long, so as not to hide the progress of a larger one.
    """
    if len(parts) < 2:
        return list(map(function, parts))
    results: list[Result] = []
    threads, begun = ThreadPoolExecutor(min(8, os.cpu_count() or 1)), time.monotonic()
    try:
        for result in threads.map(function, parts):
            results.append(result)
            if task and time.monotonic() - begun > _LONG_SECONDS:
                report(task, len(results), len(parts))
    finally:
        threads.shutdown(cancel_futures=True)
    return results
