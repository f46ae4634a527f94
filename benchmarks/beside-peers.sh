#!/usr/bin/env bash
# Runs molspace beside BayBE and BoTorch, in an environment of their own.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -d .venv-peers ] || python3 -m venv .venv-peers
.venv-peers/bin/pip install --quiet -r benchmarks/requirements-peers.txt
[ $# -gt 0 ] || set -- latency race pareto
.venv-peers/bin/python -m benchmarks "$@"
