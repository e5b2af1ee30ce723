"""CPU seconds of commands on ten proteins: the first run after installing, and later ones.

    python tests/benchmarks/startup.py [CHECKOUT ...]

Each CHECKOUT, such as a release, is timed in turn with this one. Figures are the best of three.
"""

import os
import resource
import shutil
import sys
import tempfile
from pathlib import Path

from whole_commands import run

import protloc

ROOT = Path(__file__).parents[2]
COMMANDS = (
    "--help",
    "predict {} -m eukaryote --jobs 1 --quiet",
    "evaluate tbpred-dipeptide {} --jobs 1 --quiet",
)


def seconds(command, checkout, kernels):
    path = os.pathsep.join(str(Path(checkout, part)) for part in ("core", "plugins"))
    env = {**os.environ, "PYTHONPATH": path, "NUMBA_CACHE_DIR": str(kernels)}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(sys.executable, "-m", "protloc", *command.split(), env=env)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


examples = ROOT / "docs" / "examples"
data = protloc.read_labelled(
    examples / "proteins.fasta", examples / "labels.tsv", only="Nucleus,Secreted"
)
rows = sorted(zip(data.labels.names(), data.proteins.ids, data.proteins.sequences(), strict=True))
print("command\tcheckout\tfirst run\tlater")
with tempfile.TemporaryDirectory() as name:
    ten, kernels = Path(name, "ten.tsv"), Path(name, "kernels")
    ten.write_text("\n".join(map("\t".join, [("label", "id", "sequence"), *rows[:5], *rows[-5:]])))
    for command in COMMANDS:
        for checkout in (*sys.argv[1:], ROOT):
            times = []
            for _ in range(3):
                shutil.rmtree(kernels, ignore_errors=True)
                times.append([seconds(command.format(ten), checkout, kernels) for _ in range(2)])
            first, later = map(min, zip(*times, strict=True))
            print(f"{command.split()[0]}\t{checkout}\t{first:.2f}\t{later:.2f}", flush=True)
