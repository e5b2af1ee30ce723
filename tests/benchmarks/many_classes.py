"""Training on the same proteins in 20 and in 200 classes, from Python and the command line.

    python tests/benchmarks/many_classes.py FASTA [--proteins N] [--recipe NAME]...

Classes are drawn at random, which is the hardest case for a solver. Times are CPU seconds.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import protloc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("fasta")
parser.add_argument("--proteins", type=int, default=4000)
parser.add_argument("--recipe", action="append")
options = parser.parse_args()
random = np.random.default_rng(0)
proteins = protloc.read(options.fasta)
sequences = proteins[random.permutation(len(proteins))[: options.proteins]].sequences()
protloc.train("tbpred-composition", sequences[:40], list("ab" * 20))  # loads the compiled loops
print("recipe\tclasses\tPython\tcommand")
for recipe in options.recipe or ["tbpred-composition", "tbpred-dipeptide"]:
    for count in (20, 200):
        labels = [f"c{number % count}" for number in random.permutation(len(sequences))]
        start = time.process_time()
        protloc.train(recipe, sequences, labels, jobs=1)
        inside = time.process_time() - start
        with tempfile.TemporaryDirectory() as folder:
            rows = (f"p{n},{s},{labels[n]}\n" for n, s in enumerate(sequences))
            (table := Path(folder, "in.csv")).write_text("id,sequence,label\n" + "".join(rows))
            words = ["train", recipe, table, "-o", Path(folder, "m"), "--jobs", "1", "--quiet"]
            start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run([sys.executable, "-m", "protloc", *words], check=True)
            outside = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
        print(f"{recipe}\t{count}\t{inside:.1f}\t{outside:.1f}", flush=True)
