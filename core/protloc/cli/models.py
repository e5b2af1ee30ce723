"""protloc models"""

import textwrap
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument

import protloc


def models(name: Annotated[str | None, Argument(metavar="NAME_OR_FILE")] = None) -> None:
    """List the models, or print one's card and choices."""
    from protloc.io.results import table_text
    from protloc.model.loading import read_card

    registry = protloc.REGISTRY
    if name is None:
        names = [entry.name for entry in registry.entries("model")]
        cards = [read_card(registry.file("model", one)) for one in names]
        columns = {key: [card.get(key, "") for card in cards] for key in ("organisms", "summary")}
        print(table_text({"name": names, **columns}), end="")
        return
    model = protloc.load(name)
    counts = model.training["classes"]
    card = {
        "summary": model.recipe.get("description", ""),
        **model.card,
        "classes": ", ".join(f"{one} ({count:,})" for one, count in counts.items()),
        "gives": ("probabilities" if model.probabilities else "scores")
        + (", for several labels a protein" if model.multilabel else ""),
        "trained on": f"{model.training['proteins']:,} proteins, with seed "
        f"{model.training['seed']}\nSHA-256 {model.training['fingerprint']}",
    }
    print(model.name)
    for heading, text in card.items():
        if text:
            lines = (textwrap.fill(line, 98) for line in text.split("\n"))
            print(f"\n{heading.capitalize()}\n{textwrap.indent(chr(10).join(lines), '  ')}")
    if model.choices:
        print("\nChoices", *_choice_lines(model.choices, 1), sep="\n")


def _choice_lines(choices: Any, depth: int) -> Iterator[str]:
    for key, value in choices.settings.items():
        shown = ", ".join(map(str, value)) if isinstance(value, tuple | list) else value
        yield f"{'  ' * depth}{key} = {shown}"
    if choices.score is not None:
        yield f"{'  ' * depth}(inner score {choices.score:.4f})"
    for name, part in choices.parts.items():
        if part:
            yield f"{'  ' * depth}{name}:"
            yield from _choice_lines(part, depth + 1)
