"""protloc new-plugin"""

import re
import shutil
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Annotated

from typer import Argument, Option

import protloc
from protloc.data.errors import UserError

_TEMPLATES = Path(__file__).with_name("plugin_template")


class Kind(StrEnum):
    encoder = "encoder"
    residue_encoder = "residue-encoder"
    classifier = "classifier"
    combiner = "combiner"
    decoder = "decoder"


def new_plugin(
    name: Annotated[str, Argument(metavar="NAME", help="What recipes will call it.")],
    kind: Annotated[Kind, Option(help="The contract that it implements.")] = Kind.encoder,
) -> None:
    """Write a working plugin package, with its tests, in ./NAME."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name) or len(name) > 50:
        raise UserError(
            f"'{name[:60]}' cannot name a plugin. Use up to 50 letters, digits and hyphens, "
            "starting with a letter, as in charge-runs."
        )
    words = re.split("[-_]", name.lower().removeprefix("protloc-").removeprefix("protloc_"))
    module = "_".join(["protloc", *words])
    if entry := protloc.REGISTRY.find("plugin", name) or protloc.REGISTRY.find("recipe", name):
        raise UserError(f"The name '{name}' is taken by {entry.package}. Choose another.")
    if find_spec(module):
        raise UserError(f"Its module would be {module}, which is installed. Choose another name.")
    title, stem, what = "".join(map(str.title, words)), kind.name, kind.replace("-", " ")
    fields = {
        "name": name,
        "kind": what,
        "stem": stem,
        "table": f"{what.split()[-1]}s",
        "module": module,
        "package": module.replace("_", "-"),
        "cls": f"{title if title[0].isalpha() else 'The' + title}{what.split()[-1].title()}",
        "version": protloc.__version__,
    }
    layout = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"src/{module}/__init__.py": "__init__.py",
        f"src/{module}/{stem}.py": f"{stem}.py",
        f"tests/test_{stem}.py": f"test_{stem}.py",
    }
    _write(Path(name), layout, fields)
    print(f"Wrote the {what} '{name}'. Edit {name}/src/{module}/{stem}.py, then:")
    print(f"  pip install -e ./{name}\n  protloc check {name}")


def _write(folder: Path, layout: dict[str, str], fields: dict[str, str]) -> None:
    try:
        folder.mkdir()
    except OSError as error:
        raise UserError(f"Cannot make ./{folder}: {error.strerror}. Choose another name.") from None
    try:
        for place, source in layout.items():
            text = (_TEMPLATES / f"{source}.template").read_text(encoding="utf-8")
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            (folder / place).write_text(Template(text).substitute(fields), encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder)
        raise
