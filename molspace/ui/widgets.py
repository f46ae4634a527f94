"""Pieces that many pages show."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from molspace.chem.drawing import drawing_uri
from molspace.errors import MolspaceError
from molspace.figures.style import Figure
from molspace.libraries.filters import Filters
from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.importing.records import pasted
from molspace.libraries.library import Library
from molspace.libraries.lookup import find
from molspace.reports.exports import file_name
from molspace.reports.sketches import profile_sketch
from molspace.tables.files import File
from molspace.tables.writing import csv_bytes
from molspace.ui.messages import plain
from molspace.ui.session import apply_carried

STRATEGY_NAMES = {
    "default": "molspace",
    "paper": "the sigma-profile paper's",
    "paper-images": "the persistence-image paper's",
    "random": "random",
}
REPRESENTATION_NAMES = {
    "profile": "sigma profile",
    "structure": "structure",
    "topology": "persistence image",
}
SIGMA_PROFILE = (
    "A sigma profile shows how much of a molecule's surface carries each charge density σ."
)
_CHART_CONFIG = {"displaylogo": False, "showSendToCloud": False}
_MOST_LISTED = 5_000


def chart(figure: Figure, key: str, title: str = "", about: str = "", **options: Any) -> Any:
    if title:
        st.markdown(f"**{title}**")
    if about:
        st.caption(about)
    return st.plotly_chart(figure, key=key, config=_CHART_CONFIG, **options)


def selected_keys(key: str) -> list[int]:
    """The `keys` of the points just selected in a chart."""
    points = st.session_state[key].selection.points
    return [int(point["customdata"]) for point in points if "customdata" in point]


def tabs(names: Sequence[str], key: str = "tab") -> tuple[str, Any]:
    """The open tab's name and container; only it is filled, and the address remembers it."""
    apply_carried(key)
    containers = st.tabs(list(names), key=key, on_change="rerun", bind="query-params")
    return next(
        ((n, c) for n, c in zip(names, containers, strict=True) if c.open),
        (names[0], containers[0]),
    )


def named_choice(where: Any, label: str, names: Mapping[str, str], **options: Any) -> str:
    return str(where.selectbox(label, list(names), format_func=names.get, **options))


def drawing(smiles: str) -> None:
    if smiles:
        st.image(drawing_uri(smiles), alt="Structure drawing")
    else:
        st.caption("No structure is known.")


def profile_picture(library: Library, molecule: str) -> None:
    row = library.row_of[molecule]
    if library.has_profile[row]:
        st.image(profile_sketch(library.sigma[row]), alt="Sigma profile")
    st.caption(
        plain(f"Sigma profile: {library.molecules.profile_source.iloc[row]}"), help=SIGMA_PROFILE
    )


def identity_line(library: Library, molecule: str) -> str:
    about = library.molecules.iloc[library.row_of[molecule]]
    parts = (
        about.cas and f"CAS {about.cas}",
        molecule not in (about.cas, about.smiles) and f"id {molecule}",
        about.smiles,
    )
    return plain(" · ".join(part for part in parts if part))


def topology_link(library: Library, molecule: str) -> None:
    about = library.molecules.iloc[library.row_of[molecule]]
    listed = library.name and (about.geometry or not about.smiles)
    query = {"library": library.name, "id": molecule} if listed else {"molecule": about.smiles}
    if about.smiles or about.geometry:
        st.page_link("pages/topology.py", label="See its topology →", query_params=query)


def cards(
    library: Library,
    molecules: Sequence[str],
    notes: Sequence[str] = (),
    profiles: bool = False,
    across: int = 4,
) -> None:
    for start in range(0, len(molecules), across):
        for position, column in zip(range(start, len(molecules)), st.columns(across), strict=False):
            molecule = molecules[position]
            with column.container(border=True, gap="xsmall"):
                st.markdown(f"**{plain(library.label(molecule))}**")
                drawing(library.smiles[library.row_of[molecule]])
                if notes:
                    st.markdown(plain(notes[position]))
                if profiles:
                    profile_picture(library, molecule)
                st.caption(identity_line(library, molecule))
                topology_link(library, molecule)


def molecule_field(
    library: Library, label: str, key: str, where: Any = st, default: str | None = None
) -> str | None:
    """An id from a searchable list or, in a large library, what was typed for `find`."""
    if len(library) > _MOST_LISTED:
        return (
            where.text_input(
                label, default or "", key=key, placeholder="id, name, CAS number or SMILES"
            )
            or None
        )

    def entry(molecule: str) -> str:
        return library.label(molecule) + f" [{molecule}]" * (library.label(molecule) != molecule)

    index = library.row_of[default] if default else None
    hint = "Type a name, an id or a SMILES"
    chosen = where.selectbox(
        label,
        library.ids,
        index,
        lambda m: entry(m) if m in library.row_of else m,
        key,
        placeholder=hint,
        accept_new_options=True,
        filter_mode="contains",
    )
    return str(chosen) if chosen else None


def choose_molecule(
    library: Library, label: str, key: str, where: Any = st, default: str | None = None
) -> str | None:
    typed = molecule_field(library, label, f"{key} in {library.name}", where, default)
    try:
        return find(library, typed) if typed else None
    except MolspaceError as error:
        where.error(plain(error))
        return None


def typed_molecules(text: str) -> Library:
    return draft_library(pasted(text)).complete()


def uploads(label: str, key: str, several: bool = True) -> tuple[list[File], tuple[str, ...]]:
    """The uploaded files, and ids that name them for caching."""
    given = (
        st.file_uploader(label, accept_multiple_files=True, key=key)
        if several
        else [st.file_uploader(label, key=key)]
    )
    files = [file for file in given if file]
    return [File(file.name, file.getvalue()) for file in files], tuple(
        file.file_id for file in files
    )


def molecule_source(key: str) -> tuple[list[File], tuple[str, ...]]:
    """Files, or else a pasted list."""
    left, right = st.columns(2)
    with left:
        files, ids = uploads(
            "Files: CSV, Excel, SMILES, SDF, XYZ, sigma or COSMO; zip a folder", f"{key} files"
        )
    text = right.text_area(
        "Or paste SMILES, names or CAS numbers, one on a line", key=f"{key} text"
    )
    return (files, ids) if files or not text.strip() else ([pasted(text)], (text,))


def download(label: str, name: str, make: Callable[[], bytes]) -> None:
    """The file is made when it is asked for."""
    st.download_button(
        label, make, file_name(name), key=f"download {label} {name}", on_click="ignore"
    )


def download_table(label: str, name: str, table: pd.DataFrame) -> None:
    download(
        label, f"{name}.csv", lambda: csv_bytes(table.reset_index() if table.index.name else table)
    )


def filter_fields(library: Library, current: Filters, key: str) -> Filters:
    def listed(
        where: Any, label: str, field: str, example: str, separator: str | None = None
    ) -> tuple[str, ...]:
        shown = (f"{separator} " if separator else " ").join(getattr(current, field))
        typed = where.text_input(label, shown, key=f"{key} {field}", placeholder=f"like {example}")
        typed = typed.replace(",", " ") if field.endswith("elements") else typed
        return tuple(part.strip() for part in typed.split(separator) if part.strip())

    def families(where: Any, label: str, field: str) -> tuple[str, ...]:
        options = sorted({*library.molecules.family.unique(), *getattr(current, field)} - {""})
        return tuple(
            where.multiselect(label, options, getattr(current, field), key=f"{key} {field}")
        )

    left, right = st.columns(2)
    return Filters(
        listed(left, "Only these elements", "only_elements", "C H O"),
        listed(right, "None of these elements", "without_elements", "Cl Br"),
        listed(
            left,
            "With these substructures (SMILES or SMARTS)",
            "with_substructures",
            "[OX2H] c1ccccc1",
        ),
        listed(right, "Without these substructures", "without_substructures", "OO C#N"),
        families(left, "Only these families", "only_families"),
        families(right, "None of these families", "without_families"),
        listed(
            st,
            "Conditions on columns, separated by semicolons",
            "conditions",
            "price < 20; in stock = yes",
            ";",
        ),
    )


def player(label: str, last: int, key: str) -> int:
    """A step from 0 to `last`, with buttons. End the page with `play_on(key)`."""
    state = st.session_state
    state[key] = min(state.get(key, 0) + bool(state.pop(f"{key} advance", False)), last)
    state[f"{key} playing"] = state.get(f"{key} playing", False) and state[key] < last

    def move(by: int, playing: bool = False) -> None:
        state[key] = 0 if playing and state[key] == last else min(max(state[key] + by, 0), last)
        state[f"{key} playing"] = playing

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.button("Back", on_click=move, args=(-1,), key=f"{key} back")
        playing = state[f"{key} playing"]
        st.button(
            "Pause" if playing else "Play",
            on_click=move,
            args=(0, not playing),
            type="primary",
            key=f"{key} play",
        )
        st.button("Next", on_click=move, args=(1,), key=f"{key} next")
        return int(st.slider(label, 0, max(last, 1), key=key, disabled=not last))


def play_on(key: str) -> None:
    if st.session_state.get(f"{key} playing"):
        time.sleep(1.2)
        st.session_state[f"{key} advance"] = True
        st.rerun()
