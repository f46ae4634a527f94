"""python -m benchmarks NAME...; docs/benchmarks.md says what each measures."""

import argparse
import os
import tempfile
from importlib import import_module

MODULES = {
    "discovery": ("discovery", "stopping", "enamine", "development"),
    "accuracy": ("prediction", "profiles", "gases", "xtb"),
    "speed": ("fit", "images", "gdb9", "large", "active"),
    "peers": ("race", "pareto", "latency"),
    "response": ("response",),
    "interfaces": ("browser", "commands", "classroom"),
}
MODULE_OF = {name: module for module, names in MODULES.items() for name in names}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=MODULE_OF)
    for name in parser.parse_args().names:
        with tempfile.TemporaryDirectory() as workspace:
            os.environ["MOLSPACE_HOME"] = workspace
            print(f"\n== {name}", flush=True)
            getattr(import_module(f"benchmarks.{MODULE_OF[name]}"), name)()
