"""Freeze a model and its scores for each recipe in tests/stored that has none yet.

Run it when a release adds a stored class or a plugin. It never rewrites a frozen file. A recipe's
first line may be a comment of JSON for the test: the `needs` (modules or programs) without which it
is skipped, the files in tests/stored/outside that it is pointed at (`settings`), the `labels` to
learn (a table in that folder), and a `tolerance`.
"""

import json
import shutil
import tempfile
from pathlib import Path

import protloc

STORED = Path(__file__).parents[1] / "tests" / "stored"


def freeze(recipe: Path) -> None:
    first = recipe.read_text().partition("\n")[0]
    about = json.loads(first[1:]) if first.startswith("# {") else {}
    outside = recipe.with_name("outside")
    labels = about.pop("labels", None)
    model = protloc.train(
        recipe, outside / "training.tsv", labels and outside / labels, seed=0, jobs=1
    )
    queries = protloc.read(outside / "queries.fasta")
    found = model.predict(queries, jobs=1)
    model.save(STORED / f"{recipe.stem}.protloc")
    frozen = {**about, "classes": model.classes, "scores": found.scores.round(7).tolist()}
    (STORED / f"{recipe.stem}.json").write_text(json.dumps(frozen) + "\n")


if __name__ == "__main__":
    # A model keeps the paths of its outside files, and those of a checkout are nobody's business.
    with tempfile.TemporaryDirectory(prefix="protloc-") as folder:
        for recipe in sorted(shutil.copytree(STORED, Path(folder, "stored")).glob("*.toml")):
            if not recipe.with_suffix(".protloc").exists():
                freeze(recipe)
                print("Froze", recipe.stem)
