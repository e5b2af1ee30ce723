"""Finding proteins by the names in their headers."""

import re
from collections.abc import Callable, Iterable

from protloc.data.errors import UserError, some
from protloc.data.proteins import Proteins
from protloc.io.label_tables import id_aliases

_TAGGED = re.compile(r"\b(?:GN|gene|gene_symbol|locus_tag|protein_id)[=:]([^\s\],;]+)")
_SYMBOL = re.compile(r"\S*[A-Z\d][^\s,;]*")
_WORD = re.compile(r"\w(?:[\w.-]*\w)?")


def header_names(name: str, description: str) -> list[str]:
    """What a protein is called, in lower case: its id, accession and gene.

    A description's first word is a gene if it has a digit or an inner capital, as in SGD's files.
    """
    first = description.split(None, 1)[:1]
    genes = [word.rstrip(",;") for word in first if _SYMBOL.fullmatch(word[1:].rstrip(",;"))]
    aliases = id_aliases(name)
    unversioned = [re.sub(r"\.\d+$", "", alias) for alias in aliases]
    names = (*aliases, *unversioned, *genes, *_TAGGED.findall(description))
    return list(dict.fromkeys(one.lower() for one in names))


def rows_named(proteins: Proteins, wanted: Iterable[str] | None) -> list[int]:
    """For each name, the proteins with that id, or else so called, or else that mention it."""
    if wanted is None:
        return list(range(len(proteins)))
    headers = list(zip(proteins.ids.tolist(), proteins.trait("description").tolist(), strict=True))
    ways: list[Callable[[str, str, str], bool]] = [
        lambda key, name, _: key in id_aliases(name),
        lambda key, name, about: key.lower() in header_names(name, about),
        lambda key, _, about: key.lower() in _WORD.findall(about.lower()),
    ]

    def find(key: str) -> list[int]:
        likely = [row for row, h in enumerate(headers) if key.lower() in " ".join(h).lower()]
        each = ([row for row in likely if way(key, *headers[row])] for way in ways)
        return next(filter(None, each), [])

    found = {key: find(key) for key in ([wanted] if isinstance(wanted, str) else wanted)}
    if missing := [key for key, rows in found.items() if not rows]:
        raise UserError(
            f"No protein has {some(missing)} as its id or as a word of its description. "
            f"Ids in the input look like {some(proteins.ids.tolist(), 2)}."
        )
    return sorted(set().union(*found.values()))
