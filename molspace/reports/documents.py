"""Self-contained HTML pages: a campaign's report, and the sheet to take to the bench."""

from collections.abc import Sequence
from html import escape

import pandas as pd

from molspace.campaigns import review, tables
from molspace.campaigns.beliefs import Beliefs
from molspace.campaigns.recommend import allowed
from molspace.campaigns.records import AuditEntry, State
from molspace.chem.drawing import drawing_uri
from molspace.libraries.library import Library
from molspace.reports.sketches import progress_sketch

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222 }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% } tr { break-inside: avoid } img { max-width: 100% }
th, td { border: 1px solid #bbb; padding: .3rem .5rem; text-align: left; overflow-wrap: anywhere }
td { min-width: 6em } th { overflow-wrap: normal }
figure { display: inline-block; margin: .5rem; max-width: 220px }
"""


def _page(title: str, parts: Sequence[str]) -> bytes:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}"><style>{_STYLE}</style>'
        f"<h1>{escape(title)}</h1>{''.join(parts)}</html>"
    ).encode()


def _table(table: pd.DataFrame) -> str:
    cells = table.astype(object).where(table.notna(), "").astype(str)
    return str(cells.loc[:, (cells != "").any()].to_html(index=False, border=0))


def _drawing(pool: Library, molecule: str) -> str:
    smiles = pool.smiles[pool.row_of[molecule]]
    return f'<img alt="{escape(smiles)}" src="{drawing_uri(smiles, 220, 140)}">' if smiles else ""


def report(state: State, trail: Sequence[AuditEntry], pool: Library) -> bytes:
    beliefs = Beliefs(pool, state.settings, state.experiments)
    candidates = int(allowed(pool, state.settings).sum())
    facts = (
        f"{len(state.finished):,} results among the {len(pool):,} molecules of '{pool.name}'"
        + f", of which {candidates:,} are candidates" * (candidates < len(pool))
        + f". {review.advice(beliefs).text}"
    )
    aim = state.settings.describe_in_full()
    parts = [f"<p>{escape(aim)}.</p><p>{escape(facts)}</p><h2>Best measured</h2>"]
    for molecule, values in review.best_measured(beliefs).head(24).iterrows():
        shown = "; ".join(
            f"{o.name} {review.in_words(beliefs, o, values)}" for o in state.settings.objectives
        )
        caption = escape(f"{pool.label(molecule)}: {shown}")
        parts.append(
            f"<figure>{_drawing(pool, molecule)}<figcaption>{caption}</figcaption></figure>"
        )
    for objective in state.settings.optimised:
        steps = tables.progress_table(state, pool, objective)
        if len(steps):
            log = objective.scale == "log"
            chart = progress_sketch(steps, objective.heading, log)
            parts.append(
                f'<h2>Best so far: {escape(objective.name)}</h2><img alt="Progress" src="{chart}">'
            )
            parts += ["<p>Open circles are detection limits.</p>"] * bool(steps.bound.ne("").any())
    parts += ["<h2>Results</h2>", _table(tables.results_table(state, pool))]
    parts += [
        "<h2>Audit trail</h2>",
        _table(tables.audit_table(trail)),
        f"<p>{escape(pool.credit)}</p>",
    ]
    return _page(state.header.name, parts)


def bench_sheet(state: State, pool: Library) -> bytes:
    blanks = [*(objective.heading for objective in state.settings.objectives), "date", "note"]
    headings = "".join(f"<th>{escape(text)}</th>" for text in ("structure", "molecule", *blanks))
    rows = []
    for experiment in state.pending:
        about = pool.molecules.loc[experiment.molecule]
        lines = (
            about["name"],
            f"id {experiment.molecule}",
            about.cas and f"CAS {about.cas}",
            about.smiles,
        )
        text = "<br>".join(escape(line) for line in lines if line)
        cells = (
            f"<td>{_drawing(pool, experiment.molecule)}</td><td>{text}</td>"
            + "<td></td>" * len(blanks)
        )
        rows.append(f"<tr>{cells}</tr>")
    return _page(
        f"{state.header.name}: to measure", [f"<table><tr>{headings}</tr>{''.join(rows)}</table>"]
    )
