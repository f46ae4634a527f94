"""The persistence images of many molecules. They are slow to make, so cached."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from rdkit import rdBase
from scipy import sparse

from molspace.arrays import Array
from molspace.cache import cached_chunks, packed, unpacked
from molspace.chem.geometry import Geometry, embed
from molspace.chem.molecules import smiles_of
from molspace.chem.names import resolve
from molspace.chem.structure_files import STRUCTURE_SUFFIXES, read_structures, read_xyz
from molspace.errors import MolspaceError
from molspace.libraries.library import Library
from molspace.representations.topology.diagrams import diagrams_of
from molspace.representations.topology.images import (
    ImageSettings,
    check_elements,
    image_of,
    images_of,
)
from molspace.tables.files import Source, open_file

_RECIPE = f"images 1, RDKit {rdBase.rdkitVersion}"
_CHUNK = 250
_NO_SHAPE = Geometry(("H",), np.zeros((1, 3)))


def geometry_from(source: str) -> Geometry:
    """From an XYZ block, or else from a SMILES."""
    if not source:
        raise MolspaceError("It has neither a structure nor a geometry.")
    return next((frame.geometry for frame in read_xyz(source) if frame.geometry), None) or embed(
        source
    )


def shape_sources(library: Library) -> list[str]:
    """The user's own geometry where there is one, else the SMILES."""
    given = library.molecules.geometry.tolist()
    return [xyz or smiles for xyz, smiles in zip(given, library.smiles, strict=True)]


def geometry_of(library: Library, molecule: str) -> Geometry:
    row = library.row_of[molecule]
    return geometry_from(library.molecules.geometry.iloc[row] or library.smiles[row])


def _build_chunk(sources: Sequence[str]) -> dict[str, Array]:
    geometries, faults = [], []
    for source in sources:
        try:
            geometry, fault = geometry_from(source), ""
            check_elements(geometry)
        except MolspaceError as error:
            geometry, fault = _NO_SHAPE, str(error)
        geometries.append(geometry)
        faults.append(fault)
    return {"faults": np.array(faults), **packed("images", images_of(diagrams_of(geometries)))}


def source_images(sources: Sequence[str]) -> tuple[sparse.csr_array, list[str]]:
    """The paper's image of each XYZ block or SMILES, and why its row is empty, or ''."""
    chunks = list(cached_chunks("Building geometries", _RECIPE, _build_chunk, sources, _CHUNK))
    images = sparse.vstack([unpacked("images", chunk) for chunk in chunks], format="csr")
    return images, [fault for chunk in chunks for fault in chunk["faults"].tolist()]


@lru_cache(maxsize=2)
def images_and_faults(library: Library) -> tuple[sparse.csr_array, Array]:
    images, faults = source_images(shape_sources(library))
    return images, np.array(faults, object)


def library_images(library: Library) -> tuple[sparse.csr_array, Array]:
    """Each molecule's image, and whether it has one."""
    images, faults = images_and_faults(library)
    return images, faults == ""


def file_geometry(source: Source) -> Geometry:
    """The first molecule of an XYZ, SDF, MOL2 or PDB file. A 2D drawing is built in 3D."""
    file = open_file(source)
    first = read_structures(file)[0]
    if first.fault:
        raise MolspaceError(f"{file.name}, line {first.line}: {first.fault}")
    return first.geometry or embed(first.smiles)


def persistence_image(molecule: str | os.PathLike[str], **settings: Any) -> Array:
    """The image of a structure file or a SMILES: 150 × 150 with the paper's settings.

    `settings` may change resolution, spread, extent (in Å), and chemical (False for the plain one).
    """
    is_file = not isinstance(molecule, str) or molecule.lower().endswith(
        (*STRUCTURE_SUFFIXES, ".gz")
    )
    geometry = file_geometry(molecule) if is_file else embed(smiles_of(resolve(str(molecule))))
    return image_of(geometry, ImageSettings(**settings))
