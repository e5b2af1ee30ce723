"""Rebuild bundled models from nothing: python tools/build_models.py DATA NAME...

DATA holds the public sets that docs/benchmarks.md lists. Each model is trained, saved among the
bundled ones and tested, and the result replaces the figures on its card.
"""

import argparse
import logging
from importlib import import_module
from pathlib import Path

import tomli
import tomli_w

import protloc

MODELS = Path(__file__).parents[1] / "plugins" / "protloc_plugins" / "models"
BUILDERS = {
    **dict.fromkeys(("eukaryote", "eukaryote-accurate", "prokaryote"), "locations"),
    **dict.fromkeys(("mycobacteria", "secretory"), "published_tasks"),
    **{name: name for name in ("organism", "signals", "topology")},
}
"""The module of tools/training that has `build` and `figures` for each model."""


def rebuild(name: str, data: Path, jobs: int | None, figures_only: bool) -> None:
    builder, path = import_module(f"training.{BUILDERS[name]}"), MODELS / f"{name}.protloc"
    if not figures_only:
        builder.build(name, data, jobs).save(path)
    figures = builder.figures(name, protloc.load(path), data)
    print(f"{name}\n{figures}")
    card = path.with_suffix(".card.toml")
    texts = tomli.loads(card.read_text(encoding="utf-8")) | {"figures": f"{figures}\n"}
    card.write_text(tomli_w.dumps(texts, multiline_strings=True), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="+", choices=BUILDERS)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--figures-only", action="store_true", help="test the model as it is")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    for name in arguments.names:
        rebuild(name, arguments.data, arguments.jobs, arguments.figures_only)
