"""Clocks and memory."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from unittest import mock


def seconds(action) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


@contextmanager
def empty_cache():
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, MOLSPACE_CACHE=folder),
    ):
        yield


def megabytes(pid: int) -> float:
    """Of a process and all its workers."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True))) / 1e6
    return 0.0


def watched(*arguments: str, **options) -> tuple[float, float]:
    """Run Python with these arguments. Returns the seconds that it took and its peak megabytes."""
    start, peak = time.perf_counter(), 0.0
    process = subprocess.Popen([sys.executable, *map(str, arguments)], **options)
    while process.poll() is None:
        peak = max(peak, megabytes(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
    if process.returncode:
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - start, peak
