"""The locations of a protein's annotated relatives, as features."""

from pathlib import Path
from typing import Any, ClassVar, Literal, get_args

import attrs
import numpy as np

from protloc import (
    Context,
    Encoder,
    Features,
    Floats,
    Promises,
    Proteins,
    Training,
    UserError,
    param,
    read_labelled,
    stored,
)
from protloc.toolbox import label_key, some
from protloc_plugins.references import Bundled, Reference, bundled, bundled_path
from protloc_plugins.references.search import search_reference
from protloc_plugins.references.votes import count_votes, vote_names

_BUNDLED = get_args(Bundled)


@attrs.frozen
class Relatives(Encoder):
    """The vote of a protein's relatives in a labelled reference, and the grounds to trust it.

    Up to 25 hits with an E-value of at most 0.001 vote, each with the weight (bits / best bits)^3
    x coverage. vote_<class> is the weighted share of each of the reference's classes. In
    start_vote_<class> a hit counts only as far as its N-terminus lines up with the protein's. Then
    come found, the total weight, and of the weightiest hit: identity, coverage of either protein,
    strength, and the residues at each end that are extra, lacking, or unaligned in both. All run
    from 0 to 1. That hit is named in the columns relative, relative_identity and relative_location.

    A training protein sees neither itself nor the rows marked near_test, and only relatives up to
    one of the `ceilings`, so that the classifier meets near ones, far ones and none.
    """

    movable: ClassVar[tuple[str, ...]] = (
        "max_identity",
        "near_test",
        "reference",
        "reference_labels",
    )

    reference: Literal["training"] | Bundled | Path = param(
        "training", "What to search. The model keeps the training proteins, or a file's."
    )
    reference_labels: Path | None = param(None, "A table of labels, if the file has none.")
    max_identity: float = param(
        1.0, "Ignore relatives more alike than this. 0 searches none.", at_least=0, at_most=1
    )
    near_test: bool = param(True, "Whether to use bundled rows that are near the models' tests.")
    ceilings: tuple[float, ...] = param(
        (1.0, 1.0, 1.0, 1.0, 0.7, 0.7, 0.5, 0.4, 0.3, 0.0),
        "The max_identity of a training protein: one of these, chosen by its sequence.",
        at_least=0,
        at_most=1,
    )

    def __attrs_post_init__(self) -> None:
        if not self.ceilings:
            raise UserError("'ceilings' needs at least one identity, such as [1.0].")
        if self.reference_labels and not isinstance(self.reference, Path):
            raise UserError("'reference_labels' are those of a file: name it as 'reference'.")

    @property
    def learns(self) -> bool:
        return True

    @property
    def external(self) -> bool:
        return isinstance(self.reference, Path)

    def depends_on(self) -> Any:
        return [bundled_path(name) for name in _BUNDLED if name == self.reference]

    def promises(self) -> Promises:
        return Promises(bounds=(0, 1))

    def encode(self, proteins: Proteins, context: Context) -> Features:
        raise UserError("'relatives' needs labelled training proteins. Use it in a recipe.")

    def fit(self, training: Training, context: Context) -> tuple[Encoder, Features]:
        reference = self.outside(context) or Reference.of(training.proteins, training.labels)
        if self.reference in _BUNDLED:
            known = {str(self.reference): reference.fingerprint}
            fitted = InReference(self, reference.classes, None, known)
        else:
            inside = attrs.evolve(self, reference="training", reference_labels=None)
            fitted = InReference(inside, reference.classes, reference, {})
        proteins = training.proteins.with_traits(held_out=True)
        ceilings = np.array(self.ceilings)[proteins.hashes() % np.uint64(len(self.ceilings))]
        return fitted, fitted.encode_below(proteins, ceilings, context)

    def outside(self, context: Context) -> Reference | None:
        """The reference, unless it is the training proteins."""
        source, labels = self.reference, self.reference_labels
        if not isinstance(source, Path):
            return None if source == "training" else bundled(source)
        if not source.exists():
            raise UserError(
                f"There is no reference {source}. Name a file of labelled proteins, or one of: "
                f"training, {', '.join(_BUNDLED)}."
            )

        def read() -> Reference:
            labelled = read_labelled(source, labels)
            return Reference.of(labelled.proteins, labelled.labels)

        return context.cache.get(("reference", source, labels), read)


@stored("relatives.in-reference")
@attrs.frozen(eq=False)
class InReference(Encoder):
    """Searches the reference that `settings` name, or else the one that it holds."""

    settings: Relatives
    classes: tuple[str, ...]
    held: Reference | None
    fingerprints: dict[str, str]
    """That of the bundled reference with which it was trained, by name."""

    @property
    def replaced(self) -> bool:
        """Whether it now searches another reference than in training."""
        return str(self.settings.reference) not in ("training", *self.fingerprints)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return self.encode_below(proteins, np.ones(len(proteins)), context)

    def encode_below(self, proteins: Proteins, ceilings: Floats, context: Context) -> Features:
        """Features from the relatives that are no more alike than each protein's ceiling."""
        names, count = vote_names(self.classes), len(proteins)
        values: Floats = np.zeros((count, len(names)))
        identities = np.full(count, np.nan)
        relatives, locations = np.full((2, count), "", dtype=object)
        if count and self.settings.max_identity:
            reference, queries = self._reference(context), proteins.without_initial_met(run=True)
            ceilings = np.minimum(ceilings, self.settings.max_identity)
            hits = search_reference(
                reference,
                queries,
                ceilings,
                self.settings.near_test,
                self.settings.reference != "training",
                context,
            )
            targets = hits[:, 1]
            shares = reference.percents[targets] @ self._same_classes(reference) / 100
            values, best = count_votes(queries, hits, reference.lengths[targets], shares)
            rows = hits[best, 0]
            identities[rows] = values[rows, names.index("identity")]
            relatives[rows] = [reference.accessions[row] for row in targets[best]]
            locations[rows] = [reference.location(row) for row in targets[best]]
        columns = {
            "relative": relatives,
            "relative_identity": identities,
            "relative_location": locations,
        }
        return Features(values, names, columns=columns)

    def _reference(self, context: Context) -> Reference:
        name, reference = str(self.settings.reference), self.settings.outside(context) or self.held
        if reference is None:
            raise UserError(
                "This model does not hold its training proteins. Name their file with "
                "--set reference=PATH."
            )
        if self.fingerprints.get(name, reference.fingerprint) != reference.fingerprint:
            raise UserError(
                f"The reference {name} is not the one with which this model was trained. Install "
                "the version of protloc that trained it, or train it again."
            )
        return reference

    def _same_classes(self, reference: Reference) -> Floats:
        """1 where a class of the reference is one of those in training."""
        theirs, ours = ([*map(label_key, one.classes)] for one in (reference, self))
        same: Floats = np.equal.outer(theirs, ours).astype(np.float64)
        if not same.any():
            raise UserError(
                f"The reference's classes ({some(reference.classes)}) are not those with which "
                f"this model was trained ({some(self.classes)}). Rename them, or train again."
            )
        return same
