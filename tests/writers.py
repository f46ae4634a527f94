"""Processes that write to the campaign 'run' under duress, printing each acknowledged value."""

import os
import random
import resource
import signal
import sys
import time

from molspace import MolspaceError, Workspace


def write(values):
    campaign = Workspace().campaign("run")
    ids = campaign.library.ids
    for value in values:
        campaign.record(ids[value % len(ids)], value)
        os.write(1, b"%d\n" % value)


def forked(values):
    ready, announce = os.pipe()
    if child := os.fork():
        os.read(ready, 1)
        os.close(ready), os.close(announce)
        return child
    os.write(announce, b".")
    try:
        write(values)
        os._exit(0)
    finally:
        os._exit(1)


def killed():
    delays = random.Random(0)
    for run in range(200):
        child = forked(range(1000 * run, 1000 * run + 20))
        # Aimed at the writes, however long opening takes on this machine.
        time.sleep(delays.uniform(0, opening_time + 0.03))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def together():
    children = [forked(range(1000 * run, 1000 * run + 25)) for run in range(8)]
    sys.exit(any(os.waitpid(child, 0)[1] for child in children))


def full_disk():
    _, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, hard))
    try:
        write(range(1000))
    except MolspaceError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    len(Workspace().campaign("run").library)
    begun = time.perf_counter()
    os.waitpid(forked([]), 0)
    opening_time = time.perf_counter() - begun
    {"killed": killed, "together": together, "full": full_disk}[sys.argv[1]]()
