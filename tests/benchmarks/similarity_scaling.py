"""How the time of grouping grows on sets in which all proteins look alike. CPU seconds.

python tests/benchmarks/similarity_scaling.py [COUNT]
"""

import sys
import time

import numpy as np

import protloc

LETTERS = np.array(list(protloc.ALPHABET))
random = np.random.default_rng(0)


def mutants(count, changes):
    rows = np.tile(random.choice(LETTERS, 300), (count, 1))
    for _ in range(changes):
        rows[np.arange(count), random.integers(0, 300, count)] = random.choice(LETTERS, count)
    return rows


def tracts(count):
    """Runs of one residue or of a short repeat, between unrelated stretches."""
    units = ["Q", "S", "N", "GS", "SP", "EK", "GPP", "A"]
    for _ in range(count):
        runs = (str(unit) * random.integers(8, 30) for unit in random.choice(units, 4))
        yield [run + "".join(random.choice(LETTERS, 30)) for run in runs]


SETS = {
    "single mutants": lambda count: mutants(count, 1),
    "ten changes each": lambda count: mutants(count, 10),
    "two letters": lambda count: random.choice(list("QS"), (count, 300)),
    "four letters": lambda count: random.choice(list("QSGP"), (count, 300)),
    "tracts": tracts,
}

grouper, count = protloc.create("similarity"), int(sys.argv[1]) if sys.argv[1:] else 600
grouper.groups(protloc.read([*map("".join, mutants(9, 1))]), 0.3, protloc.Context())
for name, make in SETS.items():
    for identity in (0.3, 0.99):
        seconds = []
        for size in (count, 10 * count):
            proteins, start = protloc.read([*map("".join, make(size))]), time.process_time()
            groups = len(set(grouper.groups(proteins, identity, protloc.Context())))
            seconds.append(time.process_time() - start)
        times = f"{seconds[0]:.2f} s, then {seconds[1]:.2f} s: x {seconds[1] / seconds[0]:.1f}"
        print(f"{name}, identity {identity}: {times}, {groups} groups", flush=True)
