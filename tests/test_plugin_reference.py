"""docs/plugins.md is made from the classes. To renew it: python tests/test_plugin_reference.py"""

import re
from pathlib import Path

from protloc import REGISTRY
from protloc.cli.describe import manual, parameter_rows
from protloc.contracts.registry import PLUGIN_KINDS

PAGE = Path(__file__).parents[1] / "docs" / "plugins.md"
TOP = """# Plugin reference

Every built-in plugin, as `protloc plugins NAME` prints it. A recipe names one with `use = "NAME"`
and gives its parameters as further keys. One value stands for a list of one.

This page is made from the classes by `python tests/test_plugin_reference.py`.
"""


def literal(text):
    """Text in which Markdown finds nothing but `code`."""
    parts = re.split(r"(`[^`]*`)", text)
    return "".join(p if p.startswith("`") else re.sub(r"([*<$])", r"\\\1", p) for p in parts)


def section(name):
    cls = REGISTRY.plugin(name)
    lines = [f"### {name}", "", literal(manual(cls))]
    if rows := parameter_rows(cls):
        lines += ["", "| parameter | default | takes | meaning |", "|---|---|---|---|"]
    for row in rows:
        cells = f"`{row['parameter']}`", f"`{row['default']}`", row["takes"], row["meaning"]
        lines.append("| " + " | ".join(literal(cell).replace("|", r"\|") for cell in cells) + " |")
    return "\n".join([*lines, ""])


def reference():
    parts = [TOP]
    for kind in PLUGIN_KINDS:
        names = [entry.name for entry in REGISTRY.entries(kind) if entry.package == "protloc"]
        links = ", ".join(f"[{name}](#{name})" for name in names)
        parts += [f"## {kind.title()}s\n\n{links}\n", *map(section, names)]
    return "\n".join(parts)


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), __doc__


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
