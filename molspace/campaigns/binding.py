"""A built-in measurement: the GFN2-xTB energy with which a molecule binds CO2 or N2."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from rdkit import Chem
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from molspace.arrays import Array
from molspace.cache import cached_arrays
from molspace.chem.geometry import Geometry
from molspace.errors import MolspaceError, require_extra
from molspace.representations.sigma.surface import BOHR

# Named apart from the DFT energies, which are a different quantity.
XTB_OBJECTIVES = {"co2": "CO2 xTB energy", "n2": "N2 xTB energy"}
UNIT = "kcal/mol"
_HARTREE = 627.5095
_GASES = {
    "co2": Geometry(("O", "C", "O"), np.outer([-1.144, 0, 1.144], [0, 0, 1.0])),
    "n2": Geometry(("N", "N"), np.outer([-0.541, 0.541], [0, 0, 1.0])),
}
_TRIED, _OPTIMISED = 24, 3
_TABLE = Chem.GetPeriodicTable()


def binding_energy(geometry: Geometry, gas: str) -> float:
    """Complex minus its parts, each optimised, for the best placement. Negative binds."""
    require_extra("tblite.interface", "xtb")

    def compute() -> dict[str, Array]:
        with threadpool_limits(1):
            try:
                return {"energy": np.array(_binding_energy(geometry, gas))}
            except RuntimeError as error:
                raise MolspaceError(f"xTB failed: {error}") from error

    energy = float(cached_arrays(["xtb 1", gas, geometry.xyz()], compute)["energy"])
    # Every stable molecule attracts a gas a little. A zwitterion may instead move its proton.
    if energy > 0:
        raise MolspaceError("It rearranges beside the gas, so it has no binding energy.")
    return energy


def _binding_energy(geometry: Geometry, gas: str) -> float:
    alone, host = _relaxed(geometry)
    symbols = host.symbols + _GASES[gas].symbols
    starts = [np.vstack([host.positions, guest]) for guest in _placements(host, _GASES[gas])]
    energy = _surface(symbols, starts[0])
    starts.sort(key=lambda start: energy(start.ravel() / BOHR)[0])
    complexes = [_relaxed(Geometry(symbols, start)) for start in starts[:_OPTIMISED]]
    size = len(host.symbols)
    # If the gas has formed a bond, that is a reaction and no longer an interaction.
    intact = [
        c for c in complexes if cdist(c[1].positions[:size], c[1].positions[size:]).min() > 1.6
    ]
    if not intact:
        raise MolspaceError("The gas reacts with it in every placement.")
    together, best = min(intact, key=lambda found: found[0])
    # The gas may have nudged the molecule into a better conformer, which is not binding.
    alone = min(alone, _relaxed(Geometry(host.symbols, best.positions[:size]))[0])
    return (together - alone - _gas_energy(gas)) * _HARTREE


@cache
def _gas_energy(gas: str) -> float:
    return _relaxed(_GASES[gas])[0]


def _surface(symbols: Sequence[str], positions: Array) -> Callable[[Array], tuple[float, Array]]:
    """Energy and gradient in atomic units. Each call starts from the last one's wavefunction."""
    from tblite.interface import Calculator, Result

    numbers = np.array([_TABLE.GetAtomicNumber(symbol) for symbol in symbols])
    calculator, result = Calculator("GFN2-xTB", numbers, positions / BOHR), Result()
    calculator.set("verbosity", 0)
    calculator.set("accuracy", 10)

    def energy(flat: Array) -> tuple[float, Array]:
        calculator.update(flat.reshape(-1, 3))
        calculator.singlepoint(result)
        return float(result.get("energy")), result.get("gradient").ravel()

    return energy


def _relaxed(geometry: Geometry) -> tuple[float, Geometry]:
    """Minimise in coordinates in which a rough model of the stiffness is the identity."""
    energy, start = (
        _surface(geometry.symbols, geometry.positions),
        geometry.positions.ravel() / BOHR,
    )
    stiffness, modes = np.linalg.eigh(_spring_hessian(geometry))
    steps = 0.03 * modes / np.sqrt(stiffness.clip(0) + 0.002)

    def scaled(free: Array) -> tuple[float, Array]:
        value, gradient = energy(start + steps @ free)
        return value / 0.03**2, gradient @ steps / 0.03**2

    options = {"gtol": 0.03, "ftol": 0, "maxfun": 120, "maxcor": 30}
    best = minimize(scaled, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
    positions = (start + steps @ best.x).reshape(-1, 3) * BOHR
    return best.fun * 0.03**2, Geometry(geometry.symbols, positions)


def _spring_hessian(geometry: Geometry) -> Array:
    """Springs between all atoms, as stiff as a bond at bonding distance and fading beyond it."""
    radii = np.array([_TABLE.GetRcovalent(symbol) for symbol in geometry.symbols])
    offsets = geometry.positions[:, None] - geometry.positions
    lengths = np.linalg.norm(offsets, axis=2) + 1e3 * np.eye(len(radii))
    springs = 0.4 * np.exp(-3 * (lengths / (radii[:, None] + radii) - 1))
    along = np.einsum("ija,ijb->ijab", offsets, offsets) / lengths[..., None, None] ** 2
    blocks = -springs[..., None, None] * (
        along + 0.04 * (springs > 0.15)[..., None, None] * np.eye(3)
    )
    blocks[np.diag_indices(len(radii))] = -blocks.sum(1)
    return np.asarray(blocks.transpose(0, 2, 1, 3).reshape(3 * len(radii), -1))


def _placements(host: Geometry, gas: Geometry) -> list[Array]:
    """The gas just touching the molecule, at random spots, mostly beside its heteroatoms."""
    random = np.random.default_rng(0)
    radii = np.array([_TABLE.GetRvdw(symbol) for symbol in host.symbols])
    polar = np.array([symbol not in ("C", "H") for symbol in host.symbols])
    anchors = random.choice(len(radii), 600, p=(1 + 5 * polar) / (1 + 5 * polar).sum())
    outward = Rotation.random(len(anchors), random).as_matrix()
    centres = host.positions[anchors] + (radii[anchors, None] + 1.3) * outward[:, :, 0]
    guests = centres[:, None] + np.einsum("nab,kb->nka", outward, gas.positions)
    gaps = (np.linalg.norm(guests[:, :, None] - host.positions, axis=3) - radii).min((1, 2))
    clear = np.argsort(-gaps.clip(max=1.05), kind="stable")[: max(_TRIED, (gaps >= 1.05).sum())]
    return list(guests[clear[:_TRIED]])
