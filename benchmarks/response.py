"""The start of the app, and Enter on the campaign page, each beside a bare Streamlit page."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.driving import Server, Visitor, chromium
from benchmarks.interfaces import sized_libraries
from benchmarks.speed import measured_campaign

_BARE_PAGE = """
import plotly.graph_objects as go
import streamlit as st

st.title("Bare")
with st.form("form", clear_on_submit=True):
    value = st.text_input("Measured")
    st.form_submit_button()
st.subheader(value or "0")
st.plotly_chart(go.Figure(go.Scatter(y=[1, 3, float(value or 0)])))
"""
_BARE_FLAGS = "--server.address=127.0.0.1 --server.headless=true --browser.gatherUsageStats=false"
# From the key press: `took` until the heading has changed, the molecule is drawn and a frame has
# passed, and `whole` until the last change anywhere on the page, charts included.
_TIME_ENTER = """(heading) => { window.took = null; window.watcher?.disconnect();
  const before = document.querySelector(heading).innerText;
  addEventListener('keydown', event => {
    window.watcher = new MutationObserver(() => window.whole = performance.now() - event.timeStamp);
    window.watcher.observe(document.querySelector('[data-testid=stMain]'),
      {subtree: true, childList: true, characterData: true, attributeFilter: ['d', 'transform']});
    const check = () => {
      const changed = (document.querySelector(heading)?.innerText ?? before) != before;
      const images = [...document.querySelectorAll('.st-key-next-experiment img')];
      if (!changed || !images.every(image => image.complete)) requestAnimationFrame(check);
      else setTimeout(() => window.took = performance.now() - event.timeStamp) };
    requestAnimationFrame(check) }, {once: true, capture: true}) }"""


def _bare_server(folder: str) -> Server:
    Path(folder, "bare.py").write_text(_BARE_PAGE)
    command = [sys.executable, "-m", "streamlit", "run", "bare.py", *_BARE_FLAGS.split()]
    return Server(command=[*command, "--server.port"], cwd=folder)


def _start_to_page(browser, server: Server, ready: str) -> float:
    visitor = Visitor(browser, server)
    begun = time.perf_counter()
    with server:
        visitor.page.goto(server.url)
        visitor.page.wait_for_selector(ready)
        took = time.perf_counter() - begun
        visitor.page.close()
    return took


def _enter(visitor: Visitor, heading: str, value: float) -> list[float]:
    field = visitor.page.get_by_role("textbox", name="Measured").first
    field.fill(str(value))
    visitor.page.evaluate(_TIME_ENTER, heading)
    field.press("Enter")
    visitor.page.wait_for_function("window.took", polling=300)
    visitor.settle(1_200)
    return visitor.page.evaluate("[window.took / 1e3, Math.max(window.took, window.whole) / 1e3]")


def _enter_in_turns(chrome, bare: Visitor, name: str) -> None:
    """The two pages take turns, since a shared machine's speed drifts."""
    with Server() as server:
        visitor = Visitor(chrome, server)
        visitor.go(f"campaign?campaign={name}")
        times = [
            (_enter(visitor, ".st-key-next-experiment h3", value), _enter(bare, "h3", value))
            for value in np.arange(20, 42, 1.5)
        ]
        visitor.page.close()
    (suggestion, page), (_, rerun) = np.median(times, 0)
    _compare(f"Enter to the next suggestion, {name}", suggestion, rerun)
    _compare(f"Enter to the last chart, {name}", page, rerun)
    if visitor.faults:
        raise RuntimeError(visitor.faults)


def _compare(what: str, ours: float, bare: float) -> None:
    print(f"{what}: {ours:.3f} s, bare {bare:.3f} s: {ours / bare:.2f} times", flush=True)


def response() -> None:
    names = sized_libraries()
    for values in (50, 100, 200):
        names.append(f"{names[2]}-after-{values}")
        measured_campaign(names[-1], names[2], values).next()
    with tempfile.TemporaryDirectory() as folder, chromium() as chrome:
        starts = [
            (
                _start_to_page(chrome, Server(), "text=Your libraries and campaigns"),
                _start_to_page(chrome, _bare_server(folder), ".js-plotly-plot"),
            )
            for _ in range(3)
        ]
        _compare("Start to the whole first page", *np.median(starts, 0))
        with _bare_server(folder) as server:
            bare = Visitor(chrome, server)
            bare.go()
            for name in names:
                _enter_in_turns(chrome, bare, name)
