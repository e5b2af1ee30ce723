"""pSLIP and AAIndexLoc on MultiLoc: time and memory of training, then figures on the test rows.

python tests/benchmarks/searches.py DATA/multiloc [CASE...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from whole_commands import PROTLOC, run

SIX = "chloroplast,cytoplasmic,extracellular,mitochondrial,nuclear,plasma_membrane"
EIGHT = "cytoplasmic,ER,extracellular,Golgi,mitochondrial,nuclear,peroxisomal,plasma_membrane"
CASES = {
    "pslip": ("pslip", SIX),
    "pslip-vote": ("pslip-vote", SIX),
    "animal": ("aaindexloc", f"{EIGHT},lysosomal"),
    "fungal": ("aaindexloc", f"{EIGHT},vacuolar"),
    "plant": ("aaindexloc", f"{EIGHT},vacuolar,chloroplast"),
}


def main(folder, *cases):
    data = [f"{folder}/sequences.fasta.gz", "--labels", f"{folder}/labels.tsv", "--split", "split"]
    for case in cases or CASES:
        recipe, classes = CASES[case]
        with tempfile.TemporaryDirectory() as scratch:
            model = Path(scratch, "model.protloc")
            seconds, peak = run(PROTLOC, "train", recipe, *data, "--only", classes, "-o", model)
            size = model.stat().st_size / 2**20
            print(f"{case}: {seconds:.0f} s, peak {peak:.0f} MB, model {size:.0f} MB", flush=True)
            subprocess.run([PROTLOC, "evaluate", model, *data, "--only", classes], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
