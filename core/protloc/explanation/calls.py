"""The spans that a model calls along a protein, in a biologist's words."""

import attrs

from protloc.contracts.tracks import Annotation
from protloc.data.errors import some
from protloc.data.spans import Span, Spans


@attrs.frozen
class SpanKind:
    kind: str
    title: str


_KNOWN = {
    "signal": SpanKind("signal", "signal peptide"),
    "sec": SpanKind("signal", "Sec signal peptide"),
    "lipoprotein": SpanKind("signal", "lipoprotein signal peptide"),
    "tat": SpanKind("signal", "Tat signal peptide"),
    "tat-lipoprotein": SpanKind("signal", "Tat lipoprotein signal peptide"),
    "pilin": SpanKind("signal", "pilin signal peptide"),
    "mitochondrial": SpanKind("transit", "mitochondrial transit peptide"),
    "plastid": SpanKind("transit", "plastid transit peptide"),
    "thylakoid": SpanKind("transit", "thylakoid transit peptide"),
    "gpi-anchor": SpanKind("anchor", "GPI anchor signal"),
    "helix": SpanKind("helix", "transmembrane helix"),
    "strand": SpanKind("strand", "transmembrane strand"),
    "inside": SpanKind("inside", "inside"),
    "outside": SpanKind("outside", "outside"),
}
_CLEAVED = ("signal", "transit")
_SIDES = ("inside", "outside")


def span_kind(name: str) -> SpanKind:
    """A user's own class of residue keeps its name."""
    return _KNOWN.get(name, SpanKind("other", name))


def called_track(spans: Spans) -> Annotation:
    """The peptides with their cleavage sites, the membrane segments and the anchors."""
    shown = []
    for span in sorted(spans, key=lambda span: span.start):
        known = span_kind(span.name)
        if known.kind not in _SIDES:
            shown.append(attrs.evolve(span, name=known.title))
        if known.kind in _CLEAVED:
            shown.append(Span("cleavage site", span.end, span.end))
    return Annotation("Called", spans=tuple(shown))


def calls_in_words(spans: Spans) -> str:
    """Such as 'a Sec signal peptide cleaved after residue 19 and 7 transmembrane helices'."""
    phrases = []
    for name in dict.fromkeys(span.name for span in sorted(spans, key=lambda span: span.start)):
        kind, title = attrs.astuple(span_kind(name))
        own = [span for span in spans if span.name == name]
        places = some([f"{span.start}\N{EN DASH}{span.end}" for span in own], 3)
        if kind in _CLEAVED:
            phrases.append(f"a {title} cleaved after residue {own[0].end}")
        elif kind == "other":
            phrases.append(f"{title} at {places}")
        elif kind not in _SIDES:
            plural = title.replace("helix", "helice") + "s"
            phrases.append(f"{len(own)} {plural}" if own[1:] else f"a {title} at {places}")
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
