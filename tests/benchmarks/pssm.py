"""PSSM features from a folder of PSI-BLAST files, beside pssmpro, in residues a CPU second.

    python tests/benchmarks/pssm.py FOLDER

Both sides read the files, 20 times over.
"""

import sys
import time
from pathlib import Path

from pssmpro import features

import protloc
from protloc_plugins.profiles.pssm_files import read_pssm

PEERS = {
    "pssm-mean": features.aac_pssm,
    "pssm-composition": features.pssm_composition,
    "pssm-dipeptide": features.dpc_pssm,
    "pseudo-pssm": features.pse_pssm,
}

folder = Path(sys.argv[1])
files = sorted(folder.glob("*.pssm")) * 20
residues = [read_pssm(file).residues for file in files]
sequences = ["".join((protloc.ALPHABET + "X")[code] for code in codes) for codes in residues]
proteins = protloc.read(sequences)
proteins = protloc.Proteins.from_spans(
    proteins.codes, proteins.starts, proteins.ends, [file.stem for file in files]
)
for name, peer in PEERS.items():
    protloc.encode(name, proteins[:1], pssms=folder)
    start = time.process_time()
    protloc.encode(name, proteins, pssms=folder)
    middle = time.process_time()
    for file in files:
        peer(features.read_pssm_matrix(str(file)))
    ours, theirs = (
        proteins.lengths.sum() / s for s in (middle - start, time.process_time() - middle)
    )
    print(f"{name}: {ours:,.0f}, pssmpro {theirs:,.0f}: {ours / theirs:.1f} times as fast")
