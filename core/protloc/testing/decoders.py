"""The contract of decoders."""

from collections.abc import Sequence
from itertools import pairwise

import attrs
import numpy as np

from protloc.contracts.decoders import Decoder
from protloc.data.proteins import UNKNOWN, Proteins
from protloc.data.scores import Scores
from protloc.data.spans import Span, Spans
from protloc.running.context import Context
from protloc.testing.cases import MATES, cases, try_sequences
from protloc.testing.rules import differing, own_copy, reopened, reporting, require, running
from protloc.testing.strategies import as_proteins

_FORMS = ("margins", "probabilities", "certainties")


def check_decoder(
    decoder: Decoder, classes: Sequence[str] | None = None, examples: int = 40
) -> None:
    """Raise AssertionError unless the decoder keeps its contract.

    It gets made-up scores for `classes` (by default its `named_classes`, or else three), on edge
    cases and `examples` drawn sequences: as margins, as probabilities, and as zeros and ones.
    """
    classes = tuple(classes or decoder.named_classes or ("first", "second", "third"))
    decoder.check(classes)
    with reporting(decoder):
        trial = _Trial(decoder, reopened(decoder), classes)
        for rules in (trial.alone, trial.beside_others):
            try_sequences(rules, [*cases(examples), *MATES])


@attrs.frozen
class _Trial:
    decoder: Decoder
    reopened: Decoder
    classes: tuple[str, ...]

    def decode(self, proteins: Proteins, form: str, decoder: Decoder | None = None) -> Scores:
        proteins, given = own_copy(proteins), _scores(proteins, len(self.classes), form)
        assert given.residues is not None
        with running(self.decoder, proteins, *given.residues):
            found = (decoder or self.decoder).decode(proteins, given, self.classes, Context())
        require(isinstance(found, Scores), "return Scores", f"got a {type(found).__name__}")
        shape, wanted = found.values.shape, (len(proteins), len(self.classes))
        rule = "give a row for each protein and a column for each class"
        require(shape == wanted, rule, f"the shape is {shape} rather than {wanted}")
        values = found.values[~np.isnan(found.values).all(axis=1)]
        require(_are_probabilities(values), "keep probabilities between 0 and 1", f"on {form}")
        spans = () if found.spans is None else found.spans
        require(len(spans) == len(proteins), "give each protein a tuple of spans")
        for own, length in zip(spans, proteins.lengths.tolist(), strict=True):
            self._check_spans(own, length)
        return found

    def alone(self, protein: Proteins) -> None:
        for form in _FORMS:
            found = self.decode(protein, form)
        _require_same(found, self.decode(protein, form), "be deterministic")
        _require_same(found, self.decode(protein, form, self.reopened), "survive a model file")

    def beside_others(self, protein: Proteins) -> None:
        batch = Proteins.concatenate([as_proteins(MATES[:1]), protein, as_proteins(MATES[1:])])
        together, order = self.decode(batch, "margins"), np.array([1, 2, 0])
        rule = "not depend on the order of proteins"
        _require_same(together[order], self.decode(batch[order], "margins"), rule)
        _require_same(together[[1]], self.decode(protein, "margins"), "not depend on the batch")

    def _check_spans(self, spans: Spans, length: int) -> None:
        whole = isinstance(spans, tuple) and all(isinstance(span, Span) for span in spans)
        require(whole, "give each protein a tuple of spans", f"it gave {spans!r:.80}")
        for span in spans:
            gave = f"it gave {span}"
            require(span.name in self.classes, "name each span by a class", gave)
            rule = "keep spans inside the protein, counted from 1"
            require(1 <= span.start <= span.end <= length, rule, gave)
            stated = np.array([span.probability or 0.0])
            require(_are_probabilities(stated), "keep probabilities between 0 and 1", gave)
        for one, other in pairwise(spans):
            rule = "give spans in order, without overlap"
            require(one.end < other.start, rule, f"it gave {one} and then {other}")


def _scores(proteins: Proteins, width: int, form: str) -> Scores:
    """Each kind of residue favours one class, so a run of one residue is a plain segment."""
    table = np.random.default_rng(0).normal(0, 0.5, (UNKNOWN + 1, width))
    table[np.arange(len(table)), np.arange(len(table)) % width] += 4
    if form == "probabilities":
        table = np.exp(table) / np.exp(table).sum(axis=1, keepdims=True)
    elif form == "certainties":
        table = (table == table.max(axis=1, keepdims=True)).astype(np.float64)
    codes = np.frombuffer(b"".join(proteins.as_bytes()), dtype=np.uint8)
    return Scores.by_residue(table[codes], proteins.lengths, form != "margins")


def _are_probabilities(values: np.ndarray) -> bool:
    return bool((np.abs(values - 0.5) <= 0.5 + 1e-6).all())


def _require_same(left: Scores, right: Scores, rule: str) -> None:
    def places(scores: Scores) -> list[list[tuple[str, int, int]]]:
        assert scores.spans is not None
        return [[(one.name, one.start, one.end) for one in spans] for spans in scores.spans]

    require(places(left) == places(right), rule, "its spans change")
    require(not differing(left.values, right.values).any(), rule, "its probabilities change")
