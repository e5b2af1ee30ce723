"""The columns that an output adds to the table of predictions."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from protloc.data.columns import Column, empty_column, objects
from protloc.data.errors import UserError, suggest
from protloc.data.predictions import Predictions, class_column
from protloc.data.spans import Span

Content: TypeAlias = str | dict[str, str]
"""'WORD', 'WORD:CLASS,CLASS', or the text for each class of span, with {start} and {end}."""

_BY_PROTEIN = ("call", "confidence", "probability")
_BY_RESIDUE = ("probability", "count", "start", "end", "spans")


def default_columns(name: str, by_residue: bool) -> dict[str, Content]:
    return {name: "spans"} if by_residue else {name: "call", f"p_{name}": "confidence"}


def parse_content(
    content: Content, classes: Sequence[str], by_residue: bool
) -> tuple[str, list[int]]:
    """What a column shows, and of which classes."""
    if isinstance(content, str):
        word, _, listed = content.partition(":")
        names = [name.strip() for name in listed.split(",")] if listed else list(classes)
    else:
        word, names = "spans", list(content)
    allowed = _BY_RESIDUE if by_residue else _BY_PROTEIN
    if word not in allowed:
        raise UserError(f"This output has no '{word}' for a column. {suggest(word, allowed)}")
    return word, [class_column(classes, name, "for a column") for name in names]


def make_column(content: Content, found: Predictions) -> Column:
    """One cell a protein, empty where the output abstains or has nothing to show."""
    word, places = parse_content(content, found.classes, found.own_spans is not None)
    answered = ~np.isnan(found.scores[:, 0])
    if word == "call":
        return np.where(answered, objects(found.labels), "")
    if word == "confidence":
        return found.confidence
    if word == "probability":
        if not found.probabilities:
            raise UserError(
                f"The column '{content}' needs probabilities. Add the combiner calibrate."
            )
        total: Column = found.scores[:, places].sum(axis=1)
        return np.minimum(total, 1)
    assert found.own_spans is not None
    names = [found.classes[place] for place in places]
    chosen = [[span for span in spans if span.name in names] for spans in found.own_spans]
    if word == "spans":
        texts = dict(zip(names, content.values(), strict=True)) if isinstance(content, dict) else {}
        return objects([_text(spans, texts) for spans in chosen])
    column = empty_column("i", len(found))
    rows = [row for row, spans in enumerate(chosen) if answered[row] and (spans or word == "count")]
    column[rows] = [
        len(chosen[r]) if word == "count" else getattr(chosen[r][0], word) for r in rows
    ]
    return column


def _text(spans: Sequence[Span], texts: Mapping[str, str]) -> str:
    if not texts:
        return ";".join(f"{span.name}:{span.start}-{span.end}" for span in spans)
    return "".join(
        texts[span.name].replace("{start}", str(span.start)).replace("{end}", str(span.end))
        for span in spans
    )
