"""How often `auto` takes the wrong domain in a mixed file: python mixed_file.py DATA PROTEOME...

Each bacterial proteome is mixed with the animal proteins of fold 0 of deeploc2.
"""

import sys
from pathlib import Path

import pandas

import protloc

folder = Path(sys.argv[1], "deeploc2")
tested = pandas.read_csv(folder / "labels.tsv", sep="\t").query(
    "fold == 0 and organism == 'Metazoa'"
)
animal = protloc.read(folder / "sequences.fasta.gz")
animal = animal[pandas.Index(animal.ids).isin(tested.id)][::3].sequences()
model = protloc.load("auto").first_output()
for path in sys.argv[2:]:
    bacterial = protloc.read(path)[::3].sequences()
    wrong = model.predict(bacterial + animal).extras["organism"] == "eukaryote"
    shares = wrong[: len(bacterial)].mean(), 1 - wrong[len(bacterial) :].mean()
    print(
        Path(path).name, "wrong for {:.1%} of its proteins, {:.1%} of the animals'".format(*shares)
    )
