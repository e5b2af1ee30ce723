"""CPU time of `protloc.read` on 20,000 proteins in several layouts, beside Biopython's parser.

python tests/benchmarks/reading.py PROTEOME.fasta.gz
"""

import io
import sys
import time
from itertools import cycle, islice

from Bio import SeqIO

import protloc


def best_of_five(work):
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def fasta(sequences, lines):
    records = (f">p{n} a protein of some kind\n{lines(one)}\n" for n, one in enumerate(sequences))
    return "".join(records).encode()


def wrapped(text, width=60, between="\n"):
    return between.join(text[start : start + width] for start in range(0, len(text), width))


sequences = list(islice(cycle(protloc.read(sys.argv[1]).sequences()), 20_000))
peptides = [one[start : start + 15] for one in sequences for start in range(0, 75, 15)]
files = {
    "wrapped": fasta(sequences, wrapped),
    "one line": fasta(sequences, str),
    "lower case": fasta(sequences, lambda one: wrapped(one.lower())),
    "masked": fasta(sequences, lambda one: wrapped(one[:70] + one[70:90].lower() + one[90:])),
    "blocks of ten": fasta(sequences, lambda one: wrapped(wrapped(one, 10, " "), 66)),
    "aligned": fasta(
        sequences, lambda one: wrapped(f"--{one[:90]}---{one[90:480]}".ljust(500, "-"))
    ),
    "a last dot": fasta(sequences, lambda one: wrapped(one + ".")),
    "a last space": fasta(sequences, lambda one: wrapped(one, 60, " \n") + " "),
    "100,000 peptides": fasta(peptides, str),
    "without descriptions": fasta(peptides, str).replace(b" a protein of some kind", b""),
    "table": ("id,sequence\n" + "".join(f"p{n},{s}\n" for n, s in enumerate(sequences))).encode(),
}
print("layout\tprotloc ms\tBiopython ms")
for name, content in files.items():
    ours = best_of_five(lambda content=content: protloc.read(io.BytesIO(content)))
    theirs = float("nan")
    if name != "table":
        theirs = best_of_five(lambda c=content: list(SeqIO.parse(io.StringIO(c.decode()), "fasta")))
    print(f"{name}\t{1000 * ours:.0f}\t{1000 * theirs:.0f}")
for name, items in {"list": sequences, "list of peptides": peptides}.items():
    print(f"{name}\t{1000 * best_of_five(lambda items=items: protloc.read(items)):.0f}\tnan")
