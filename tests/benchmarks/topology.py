"""`topology` beside pyTMHMM and TMbed: python tests/benchmarks/topology.py DATA PROTEOME PYTHON

PYTHON is the interpreter of an environment with pyTMHMM, which needs an old numpy:
pip install numpy==1.23.5 'cython<3' wheel; pip install --no-build-isolation pytmhmm
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from whole_commands import PROTLOC, run

import protloc

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))
from training.topology import measure, spans_of, test_rows

PEER = """
import json, sys, time, pyTMHMM
sequences, start = json.load(sys.stdin), time.process_time()
paths = [pyTMHMM.predict(one, compute_posterior=False) for one in sequences]
json.dump([paths, time.process_time() - start], sys.stdout)
"""


def tmhmm(python: str, sequences: list[str]) -> tuple[list[str], float]:
    """Its letters by residue, and the CPU seconds that they took."""
    given = json.dumps([one.replace("X", "G") for one in sequences])  # it stops at an X
    done = subprocess.run([python, "-c", PEER], input=given, capture_output=True, text=True)
    done.check_returncode()
    paths, seconds = json.loads(done.stdout)
    return paths, seconds


def main(data: Path, proteome: str, python: str) -> None:
    test = test_rows(data)
    tmbed = pd.read_csv(data / "tmbed" / "peer_tmbed.tsv", sep="\t", index_col="id")
    paths, _ = tmhmm(python, test.sequence.tolist())
    print("topology:", measure(test, protloc.predict(test.sequence, "topology", jobs=1).spans))
    print("pyTMHMM:", measure(test, [spans_of(path.replace("M", "H")) for path in paths]))
    print("TMbed:", measure(test, [*map(spans_of, tmbed.residues[test.index])]))
    proteins = protloc.read(proteome)
    print(f"CPU seconds for {proteins}\npyTMHMM: {tmhmm(python, proteins.sequences())[1]:.1f}")
    for name in "topology", "signals", "auto":
        model = protloc.load(name)
        model.predict(proteins[:50], jobs=1)
        start = time.process_time()
        model.predict(proteins, jobs=1)
        print(f"{name}: {time.process_time() - start:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        _, peak = run(PROTLOC, "predict", proteome, "--jobs", 1, "-o", Path(folder, "all.tsv"))
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"protloc predict, from start to exit: {seconds:.1f}, in {peak:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
