"""Long work in chunks: on every core when that pays, with progress, and stoppable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")
# Called with a description, the units done and their total. It stops the work by raising.
Progress = Callable[[str, int, int], None]

_listener: ContextVar[Progress | None] = ContextVar("progress", default=None)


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


def in_chunks(
    task: str,
    function: Callable[[Any], Result],
    items: Sequence[Any],
    size: int = 2_000,
    parallel_from: int = 6_000,
) -> list[Result]:
    """Apply `function` to slices of `items`. Workers take a second to start, hence the threshold."""
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    outputs: Iterator[Result] = map(function, chunks)
    if len(items) >= parallel_from:
        from joblib import Parallel, delayed

        outputs = Parallel(-1, return_as="generator")(delayed(function)(c) for c in chunks)
    results = []
    report(task, 0, len(items))
    for output in outputs:
        results.append(output)
        report(task, min(len(results) * size, len(items)), len(items))
    return results
