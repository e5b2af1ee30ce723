"""300 proteins on top of a trained model, and alone: python on_top.py DATA [MODEL]

The proteins are fold 0 of deeploc2, which the model never saw, under five classes of our own.
Relatives are switched off, since the bundled reference holds many of these proteins.
"""

import sys
from pathlib import Path

import numpy as np
import pandas

import protloc

OWN_CLASSES = {
    "Nucleus": "nuclear",
    "Cytoplasm": "cytosolic",
    **dict.fromkeys(["Mitochondrion", "Plastid", "Peroxisome"], "imported"),
    **dict.fromkeys(["Endoplasmic reticulum", "Golgi apparatus", "Lysosome/Vacuole"], "on the way"),
    **dict.fromkeys(["Extracellular", "Cell membrane"], "at the surface"),
}

folder = Path(sys.argv[1], "deeploc2")
table = pandas.read_csv(folder / "labels.tsv", sep="\t").query("fold == 0")
labels = table.set_index("id").label.map(OWN_CLASSES).dropna()
proteins = protloc.read(folder / "sequences.fasta.gz")
proteins = proteins[pandas.Index(proteins.ids).isin(labels.index)]
truth = labels[proteins.ids].to_numpy()
folds = np.array(protloc.split(proteins, truth.tolist(), folds=2)["fold"])
pool, test = (np.flatnonzero(folds == fold) for fold in np.unique(folds))

model = protloc.load(sys.argv[2] if len(sys.argv) > 2 else "eukaryote").with_max_identity(0)
recipes = {
    "on top": {
        "encoder": [{"use": "model", "model": model}],
        "classifier": {"use": "logistic", "C": 0.1},
    },
    "alone, sorting-signals": "sorting-signals",
}
draws = [np.random.default_rng(seed).permutation(pool)[:300] for seed in range(3)]
for name, recipe in recipes.items():
    trained = (protloc.train(recipe, proteins[rows], truth[rows].tolist()) for rows in draws)
    right = [np.mean(one.predict(proteins[test]).labels == truth[test]) for one in trained]
    print(f"{name}: {np.mean(right):.1%} of {len(test):,} unrelated proteins, in three draws")
