"""Looking at the persistent homology of one molecule, or of two."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from molspace.arrays import Array
from molspace.chem.geometry import Geometry, embed
from molspace.chem.molecules import smiles_of
from molspace.chem.names import resolve
from molspace.figures import topology as figures
from molspace.libraries.library import Library
from molspace.libraries.lookup import find
from molspace.libraries.shapes import file_geometry, geometry_of, library_images
from molspace.models.similarities import Manhattan
from molspace.representations.topology.diagrams import Diagram, diagrams_of
from molspace.representations.topology.features import (
    MOST_MATCHED,
    atoms_of,
    diagram_distances,
    feature_table,
)
from molspace.representations.topology.images import (
    PAPER,
    ImageSettings,
    check_elements,
    features_outside,
    images_of,
    picture,
)
from molspace.ui import inputs, jobs, molecule_cards, widgets
from molspace.ui.messages import plain, problems_shown
from molspace.ui.session import choose_library, loaded_library


@dataclass(frozen=True, eq=False)
class Shape:
    key: Hashable
    name: str
    geometry: Geometry
    diagram: Diagram

    @property
    def extent(self) -> float:
        """Just beyond the last thing that happens, in Å."""
        deaths = np.concatenate([self.diagram.lengths, self.diagram.holes[:, 1], [1.5]])
        return float(np.ceil(deaths.max() * 2 + 0.3) / 2)


def shape_of(key: Hashable, name: str, build: Callable[[], Geometry]) -> Shape:
    def work() -> Shape:
        geometry = build()
        return Shape(key, name, geometry, diagrams_of([geometry])[0])

    return jobs.computed(("shape", key), work)


def typed_shape(text: str) -> Shape:
    return shape_of(text, text, lambda: embed(smiles_of(resolve(text))))


def _library_shape(library: Library, molecule: str) -> Shape:
    build = partial(geometry_of, library, molecule)
    return shape_of((library.digest, molecule), library.label(molecule), build)


def linked_shape() -> Shape | None:
    """A library's molecule named in the address, as molecule cards link to it."""
    if "id" not in st.query_params:
        return None
    st.page_link("pages/topology.py", label="Choose another molecule →")
    library = loaded_library(st.query_params.get("library", "starter"))
    return _library_shape(library, find(library, st.query_params["id"]))


def choose_shape(key: str, default: str) -> Shape:
    first, second, third = st.columns([1, 1, 2])
    kind = first.selectbox(
        "Molecule from", ("a SMILES or name", "a library", "a file"), key=f"{key} from"
    )
    if kind == "a library":
        library = choose_library(second, "library" if key == "molecule" else f"{key} library")
        molecule = (
            inputs.choose_molecule(library, "Molecule", key, third, library.ids[0])
            or library.ids[0]
        )
        return _library_shape(library, molecule)
    if kind == "a file":
        files, ids = inputs.uploads(
            "An XYZ, SDF, MOL2 or PDB file; its first molecule is used, and a 2D one is "
            "built in 3D",
            f"{key} file",
            False,
        )
        if not files:
            st.stop()
        return shape_of(ids, files[0].name, partial(file_geometry, files))
    return typed_shape(
        second.text_input("SMILES or name", default, key=key, bind="query-params").strip()
        or default
    )


def grow(shape: Shape) -> None:
    """The spheres, the barcode and the diagram, at one distance."""
    diagram, key = shape.diagram, f"feature of {shape.key}"
    table = feature_table(shape.geometry, diagram)
    st.markdown(
        f"**{plain(shape.name)}** · atoms: {len(shape.geometry.symbols):,} · "
        f"atom pairs: {len(diagram.pairs):,} · holes: {len(diagram.holes):,}"
    )
    if table.empty:
        st.info("One atom has nothing to join, so its diagram and its image are empty.")
    if np.isfinite(diagram.reach):
        st.caption(
            f"In a structure this large, holes are sought up to {diagram.reach:g} Å. "
            f"{diagram.open_holes} were still open there, and are left out."
        )

    def remember() -> None:
        st.session_state[key] = next(iter(widgets.selected_keys("diagram")), None)

    labels = [
        f"{kind}, from {birth:.3f} to {death:.3f} Å"
        for _, kind, birth, death, _ in table.itertuples(index=False)
    ]
    left, right = st.columns([2, 1])
    reach = left.slider(
        "Distance at which spheres touch (Å)",
        0.0,
        shape.extent,
        1.5,
        0.01,
        help="Each sphere's radius is half of it.",
    )
    feature = right.selectbox(
        "Highlight a feature, or click it in the diagram",
        table.index.tolist(),
        None,
        lambda i: f"{i + 1}: {labels[i]}",
        key,
    )
    atoms = [] if feature is None else atoms_of(shape.geometry, diagram, feature)
    if atoms:
        st.markdown(
            "Made by the atoms "
            + " – ".join(f"{shape.geometry.symbols[atom]}{atom + 1}" for atom in atoms)
        )
    first, second, third = st.columns([4, 3, 3])
    with first:
        widgets.chart(
            figures.spheres(shape.geometry, reach, atoms),
            "spheres",
            "Spheres",
            "Lines join the atoms that touch.",
        )
    with second:
        widgets.chart(
            figures.barcode(diagram, reach),
            "barcode",
            "Barcode",
            "A bar for each feature's life."
            + f" The {figures.MOST_BARS} longest." * (len(diagram.pairs) > figures.MOST_BARS),
        )
    with third:
        widgets.chart(
            figures.persistence_diagram(diagram, reach),
            "diagram",
            "Diagram",
            "Persistence is how long each lives.",
            on_select=remember,
            selection_mode="points",
        )


def image_settings(*shapes: Shape) -> ImageSettings:
    first, second, third, fourth = st.columns(4, vertical_alignment="bottom")
    published = fourth.toggle(
        "The paper's settings", help="Its Gaussians are narrower than a pixel, so little shows."
    )
    resolution = first.slider("Resolution (pixels)", 10, 200, 60, disabled=published)
    spread = second.slider(
        "Spread",
        0.05,
        4.0,
        1.0,
        help="Scales the width of each feature's Gaussian.",
        disabled=published,
    )
    extent = third.slider(
        "Range (Å)",
        1.0,
        20.0,
        min(max(shape.extent for shape in shapes), 20.0),
        0.5,
        disabled=published,
    )
    settings = PAPER if published else ImageSettings(resolution, spread, extent, gaps=False)
    for shape in shapes:
        if outside := features_outside(shape.diagram, settings):
            st.warning(
                plain(
                    f"{outside:,} features of {shape.name} lie beyond {settings.extent:g} Å, "
                    "outside the image."
                )
            )
    return settings


def pixels_of(shape: Shape, settings: ImageSettings) -> Array:
    if settings.chemical:
        check_elements(shape.geometry)
    return picture(shape.diagram, settings)


def inspect(shape: Shape) -> None:
    grow(shape)
    settings = image_settings(shape)
    kinds = (
        (False, "Plain image", "Every feature is blurred alike."),
        (
            True,
            "Chemically driven image",
            "An atom pair is blurred by its difference in electronegativity.",
        ),
    )
    for (chemical, title, about), column in zip(kinds, st.columns(2), strict=True):
        with column, problems_shown():
            pixels = pixels_of(shape, replace(settings, chemical=chemical))
            widgets.chart(figures.image(pixels, settings), title, title, about)
            widgets.download_table(f"Download the {title.lower()}", title, pd.DataFrame(pixels))
    widgets.download_table(
        "Download the diagram", "diagram", feature_table(shape.geometry, shape.diagram)
    )


def side_by_side(first: Shape, second: Shape, settings: ImageSettings, key: str) -> None:
    a, b = pixels_of(first, settings), pixels_of(second, settings)
    panels = (
        (a, plain(first.name), False),
        (b, plain(second.name), False),
        (a - b, "The difference", True),
    )
    for number, ((pixels, title, signed), column) in enumerate(
        zip(panels, st.columns(3), strict=True)
    ):
        with column:
            widgets.chart(figures.image(pixels, settings, signed), f"{key} {number}", title)


def compare(shape: Shape) -> None:
    other = choose_shape("other", "Oc1ccccc1")
    for number, (each, column) in enumerate(zip((shape, other), st.columns(2), strict=True)):
        with column:
            widgets.chart(
                figures.persistence_diagram(each.diagram), f"diagram {number}", plain(each.name)
            )
    st.dataframe(
        jobs.computed(
            ("distances", shape.key, other.key),
            partial(diagram_distances, shape.diagram, other.diagram),
        )
    )
    st.caption(
        "Match the points of one diagram with the other's: bottleneck is the longest move "
        "needed, and Wasserstein "
        f"the sum of the moves. At most the {MOST_MATCHED} most persistent of each kind are "
        "matched."
    )
    settings = image_settings(shape, other)
    side_by_side(
        shape, other, replace(settings, chemical=st.toggle("Chemically driven", True)), "pair"
    )


def neighbours(shape: Shape) -> None:
    library = choose_library(st, "among")
    check_elements(shape.geometry)
    images, present = jobs.computed(("images", library.digest), partial(library_images, library))
    distances = np.where(present, Manhattan(images_of([shape.diagram])).to(images)[:, 0], np.inf)
    nearest = np.argsort(distances, kind="stable")[: min(8, present.sum())]
    st.caption("By the sum of the differences between the pixels of the paper's images.")
    molecule_cards.cards(
        library,
        [library.ids[row] for row in nearest],
        [f"distance {distances[row]:.3g}" for row in nearest],
    )
