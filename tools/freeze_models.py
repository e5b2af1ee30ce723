"""Freeze a model and its results for each recipe in tests/stored that has none yet.

Run it when a release adds a stored class or a plugin. It never rewrites a frozen file. A recipe may
name the models of those before it in the alphabet. Its first line may be a comment of JSON:

    labels     a table in tests/stored/outside to learn, in place of the usual labels
    assembled  true for a recipe of trained models
    needs      the modules or programs without which its test is skipped
    settings   the files in tests/stored/outside at which its test points it
    tolerance  how far its scores may move
"""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import protloc

STORED = Path(__file__).parents[1] / "tests" / "stored"


def freeze(recipe: Path) -> None:
    first = recipe.read_text().partition("\n")[0]
    frozen = json.loads(first[1:]) if first.startswith("# {") else {}
    outside, labels = recipe.with_name("outside"), frozen.pop("labels", None)
    if frozen.pop("assembled", False):
        model = protloc.load(recipe)
    else:
        model = protloc.train(recipe, outside / "training.tsv", labels and outside / labels, jobs=1)
    found = model.predict(outside / "queries.fasta", jobs=1)
    frozen |= {"classes": model.classes, "scores": found.scores.round(7).tolist()}
    frozen["outputs"] = {name: one.scores.round(7).tolist() for name, one in found.outputs.items()}
    frozen["spans"] = [[[one.name, one.start, one.end] for one in row] for row in found.spans]
    model.save(path := recipe.with_suffix(".protloc"))
    shutil.copy(path, STORED)
    (STORED / f"{recipe.stem}.json").write_text(json.dumps(frozen) + "\n")


if __name__ == "__main__":
    # A model keeps the paths of its outside files, and those of a checkout are nobody's business.
    with tempfile.TemporaryDirectory(prefix="protloc-") as folder, chdir(folder):
        for recipe in sorted(
            shutil.copytree(STORED, Path(folder), dirs_exist_ok=True).glob("*.toml")
        ):
            if not recipe.with_suffix(".protloc").exists():
                freeze(recipe)
                print("Froze", recipe.stem)
