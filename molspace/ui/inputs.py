"""Fields by which users name molecules, bring files and set filters."""

from typing import Any

import streamlit as st

from molspace.errors import MolspaceError
from molspace.libraries.filters import Filters
from molspace.libraries.importing.assembly import draft_library
from molspace.libraries.importing.records import pasted
from molspace.libraries.library import Library
from molspace.libraries.lookup import find, search
from molspace.tables.files import File
from molspace.ui.messages import plain

_MOST_LISTED = 5_000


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
        near = [library.labels[row] for row in search(library, typed or "")[:5]]
        where.error(plain(str(error) + f" Did you mean: {'; '.join(near)}?" * bool(near)))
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
            "price < 20; 50 < boiling point < 100; in stock = yes",
            ";",
        ),
    )
