"""Slow work runs in a server thread: it shows progress, can be stopped, and outlives a reload."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import streamlit as st

from molspace.errors import MolspaceError
from molspace.ui.messages import plain
from molspace.work import reporting

Result = TypeVar("Result")
_RESULTS_KEPT, _ABANDONED_AFTER = 24, 5.0


class _Stopped(BaseException):
    pass


class _Job:
    def __init__(self, work: Callable[[], object], lasting: bool) -> None:
        self.result: object = None
        self.error: BaseException | None = None
        self.progress, self.watched_at = ("Working", 0, 0), time.monotonic()
        self.done, self.stop = threading.Event(), threading.Event()
        self._lasting = lasting
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _note(self, task: str, done: int, total: int) -> None:
        self.progress = (task, done, total)
        if self.stop.is_set() or (
            not self._lasting and time.monotonic() - self.watched_at > _ABANDONED_AFTER
        ):
            raise _Stopped

    def _run(self, work: Callable[[], object]) -> None:
        try:
            with reporting(self._note):
                self.result = work()
        except BaseException as error:  # Raised again in the page that waits for it.
            self.error = error
        self.done.set()


_jobs: OrderedDict[Hashable, _Job] = OrderedDict()
_lock = threading.Lock()


def start(key: Hashable, work: Callable[[], object], lasting: bool = True) -> _Job:
    """Begin work unless it is under way or done. Only `lasting` work goes on unwatched."""
    with _lock:
        if key not in _jobs or _jobs[key].error:
            _jobs[key] = _Job(work, lasting)
        _jobs.move_to_end(key)
        for old in [k for k, job in _jobs.items() if job.done.is_set()][:-_RESULTS_KEPT]:
            del _jobs[old]
        return _jobs[key]


def exists(key: Hashable) -> bool:
    return key in _jobs


def follow(key: Hashable, keep: bool = True) -> Any:
    """Wait for started work, behind a progress bar and a Stop button if it takes a while."""
    if (job := _jobs.get(key)) is None:
        raise MolspaceError("That work is no longer running. Start it again.")
    return _wait(key, job, keep)


def _wait(key: Hashable, job: _Job, keep: bool) -> Any:
    job.watched_at, slot = time.monotonic(), st.empty()
    if not job.done.wait(0.4):
        with slot.container():
            bar = st.empty()
            st.button("Stop", key=f"stop {id(job)}", on_click=_stop, args=(key, job))
        while not job.done.wait(0.15):
            job.watched_at, (task, done, total) = time.monotonic(), job.progress
            counted = f"{task}: {done:,} of {total:,}" if total else f"{task}…"
            bar.progress(
                min(done / total, 1.0) if total else 0.0,
                plain("Stopping…" if job.stop.is_set() else counted),
            )
        slot.empty()
    if job.error or not keep:
        with _lock:
            _jobs.pop(key, None)
    if isinstance(job.error, _Stopped):
        raise MolspaceError(
            "Stopped. What was finished is kept, so starting again goes on from there."
        )
    if job.error:
        raise job.error
    return job.result


def _stop(key: Hashable, job: _Job) -> None:
    job.stop.set()
    st.session_state.stopped = key


def computed(key: Hashable, work: Callable[[], Result], keep: bool = True) -> Result:
    """The result of `work`, which `key` names completely, computed once for all who ask."""
    if st.session_state.get("stopped") == key:
        st.info("Stopped.")
        st.button("Start again", on_click=st.session_state.pop, args=("stopped", None))
        st.stop()
    return cast(Result, _wait(key, start(key, work, lasting=False), keep))
