"""The models `secretory` and `mycobacteria`, each from the one set of its task."""

from pathlib import Path

import pandas

import protloc

from .labelled_sets import read_set


def examples(name: str, data: Path) -> pandas.DataFrame:
    """The set, with labels such as lipid_anchored spelled for people: Lipid anchored."""
    table = read_set(data, "tbpred" if name == "mycobacteria" else name)
    return table.assign(label=table.label.str.replace("_", " ").str.capitalize())


def build(name: str, data: Path, jobs: int | None = None) -> protloc.Model:
    table = examples(name, data)
    return protloc.train(name, table, split="split" if "split" in table else None, jobs=jobs)


def figures(name: str, model: protloc.Model, data: Path) -> str:
    table = examples(name, data)
    if "split" in table:
        test = table[table.split == "test"]
        about, found = f"On the set's {len(test):,} test proteins", protloc.evaluate(model, test)
    else:
        about = f"The recipe on the {len(table)} proteins, in 5 folds grouped at 36% identity"
        found = protloc.evaluate(f"recipe:{name}", table, identity=0.36)
    recalls = ", ".join(f"{one.lower()} {row['recall']:.0%}" for one, row in found.classes.items())
    return (
        f"{about}: accuracy {found.accuracy:.1%}, balanced accuracy "
        f"{found.balanced_accuracy:.1%}, MCC {found.mcc:.2f}.\nRecall: {recalls}."
    )
