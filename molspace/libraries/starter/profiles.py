"""The starter library's DFT step. Finished profiles are kept, so a run resumes where it stopped."""

from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from molspace.errors import MolspaceError
from molspace.representations.sigma.dft import compute_surface
from molspace.representations.sigma.grid import BIN_LABELS


def compute_missing(smiles: list[str], target: Path, jobs: int) -> None:
    if not target.exists():
        target.write_text(",".join(["smiles", *BIN_LABELS]) + "\n")
    done = set(pd.read_csv(target, usecols=["smiles"], keep_default_na=False).smiles)
    missing = [text for text in smiles if text not in done]
    lines = Parallel(jobs, return_as="generator", batch_size=1)(delayed(_line)(s) for s in missing)
    for count, (text, line) in enumerate(zip(missing, lines, strict=True), start=1):
        print(f"{count}/{len(missing)} {text}{'' if line else ' failed'}", flush=True)
        with target.open("a") as file:
            file.write(line)


def _line(smiles: str) -> str:
    try:
        profile = compute_surface(smiles).profile()
    except MolspaceError:
        return ""
    return ",".join([smiles, *(f"{round(area, 3):g}" for area in profile)]) + "\n"
