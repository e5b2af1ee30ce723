"""The spans of predictions as GFF3, with terms of the Sequence Ontology."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from protloc.data.spans import Span, Spans

HEADER = b"##gff-version 3\n"

PEPTIDES = {
    **dict.fromkeys(("sec", "tat", "pilin", "signal"), "signal_peptide"),
    **dict.fromkeys(("lipoprotein", "tat-lipoprotein"), "lipoprotein_signal_peptide"),
    **dict.fromkeys(("mitochondrial", "plastid", "thylakoid"), "transit_peptide"),
}
"""The classes of span that are cut from the start of a protein."""

_CROSSINGS = {"helix": "transmembrane_helix", "strand": "transmembrane_polypeptide_region"}
_SIDES = {
    "inside": "cytoplasmic_polypeptide_region",
    "outside": "non_cytoplasmic_polypeptide_region",
}
_TERMS = {**PEPTIDES, **_CROSSINGS, **_SIDES, "gpi-anchor": "cleaved_for_gpi_anchor_region"}
_RESERVED = re.compile(r"[;=&,%\x00-\x1f\x7f]")


def gff3_lines(ids: Sequence[str], spans: Sequence[Spans]) -> str:
    """One line a span. The sides of a membrane are given only for proteins that cross one.

    There is no ID and no ##sequence-region, so a file stays valid when two proteins share an id.
    """
    lines: list[str] = []
    for name, found in zip(ids, spans, strict=True):
        if not any(span.name in _CROSSINGS for span in found):
            found = tuple(span for span in found if span.name not in _SIDES)
        if found:
            seqid = quote(name, safe=":^*$@!+?|").replace("~", "%7E")
            lines += (_line(seqid, span) for span in sorted(found, key=lambda span: span.start))
    return "".join(lines)


def _line(seqid: str, span: Span) -> str:
    term = _TERMS.get(span.name, "polypeptide_region")
    score = "." if span.probability is None else f"{span.probability:.4f}"
    name = _RESERVED.sub(lambda found: f"%{ord(found[0]):02X}", span.name)
    return f"{seqid}\tprotloc\t{term}\t{span.start}\t{span.end}\t{score}\t.\t.\tName={name}\n"
