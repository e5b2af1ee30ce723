"""What the PSSM encoders share: where profiles come from, and how their scores are scaled."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar, Literal

import attrs
import numpy as np

from protloc import (
    UNKNOWN,
    Codes,
    Context,
    Encoder,
    Features,
    Floats,
    Ints,
    Profile,
    Proteins,
    Training,
    UserError,
    check_feature_size,
    param,
    stored,
)
from protloc_plugins.engines.databases import Database
from protloc_plugins.engines.searching import Searching
from protloc_plugins.kernels.probabilities import sigmoid
from protloc_plugins.profiles.folders import profiles_from_files
from protloc_plugins.profiles.log_odds import single_sequence_profile
from protloc_plugins.similarity.packing import packed, unpacked

NO_HITS = "no hits, so a BLOSUM62 profile"
NO_FILE = "no profile file, so a BLOSUM62 profile"

_LOGISTIC = sigmoid(np.arange(256, dtype=np.uint8).view(np.int8).astype(np.float64))


@attrs.frozen
class ProfileEncoder(Searching, Encoder):
    """An encoder of profiles. Subclasses write `names` and `summarise`.

    A segment is described by its rows of the whole protein's profile.
    """

    movable: ClassVar[tuple[str, ...]] = ("database", "fingerprint", "pssms", "alignments")

    database: Literal["training"] | Path = param(
        "training", "What to search: a FASTA file, or a BLAST or MMseqs2 database."
    )
    pssms: Path | None = param(None, "A folder of PSI-BLAST's text PSSMs, in place of a search.")
    alignments: Path | None = param(None, "A folder of A3M, Stockholm or aligned FASTA files.")
    scaling: Literal["logistic", "raw", "standard"] = param(
        "logistic", "1 / (1 + exp(-x)); x; or each position to mean 0 and variance 1."
    )
    fingerprint: str = param(
        "", "Of the database: filled in, and checked at each use. any: accept another database."
    )

    def __attrs_post_init__(self) -> None:
        if sum(isinstance(one, Path) for one in (self.database, self.pssms, self.alignments)) > 1:
            raise UserError("Profiles have one source: set 'database', 'pssms' or 'alignments'.")
        if isinstance(self.database, Path) and not self.fingerprint:
            found = Database.at(self.database).fingerprint(Context())
            object.__setattr__(self, "fingerprint", found)

    @abstractmethod
    def names(self) -> list[str]:
        """The names of the features."""

    @abstractmethod
    def summarise(self, scores: Floats, residues: Codes) -> Floats:
        """The features of one protein, from scaled scores of shape (residues, 20).

        The rows of unknown residues are zero. There is at least one known residue.
        """

    @property
    def learns(self) -> bool:
        return not self.external

    @property
    def external(self) -> bool:
        return any(isinstance(one, Path) for one in (self.database, self.pssms, self.alignments))

    def fit(self, training: Training, context: Context) -> tuple[Encoder, Features]:
        if not self.learns:
            return super().fit(training, context)
        whole = training.proteins.whole()
        fitted = WithTrainingDatabase(self, *packed(whole[np.unique(whole.identical())]))
        return fitted, fitted.encode(training.proteins, context)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        whole = proteins.whole()
        for key, path in (("pssms", self.pssms), ("alignments", self.alignments)):
            if path is not None:
                profiles = profiles_from_files(key, path, whole, context)
                return self.from_profiles(proteins, profiles, NO_FILE)
        if not isinstance(self.database, Path):
            raise UserError("Profiles need a source: set 'database', 'pssms' or 'alignments'.")
        fingerprint = self._check_database(self.database, context)
        profiles = self.searched_profiles(whole, self.database, fingerprint, context)
        return self.from_profiles(proteins, profiles)

    def from_profiles(
        self, proteins: Proteins, profiles: list[Profile | None], note: str = NO_HITS
    ) -> Features:
        """Features from the profile of each whole protein. BLOSUM62 stands in for None."""
        names = self.names()
        check_feature_size(len(proteins), len(names))
        values = np.zeros((len(proteins), len(names)))
        offsets = proteins.offsets
        for row in np.flatnonzero(proteins.has_known_residue()):
            residues = proteins.codes[proteins.starts[row] : proteins.ends[row]]
            if (profile := profiles[row]) is None:
                scores = self._scaled(single_sequence_profile(residues))
            else:
                scores = self._scaled(profile[offsets[row] : offsets[row] + len(residues)])
            scores[residues == UNKNOWN] = 0
            values[row] = self.summarise(scores, residues)
        return Features(values, names, {row: note for row, p in enumerate(profiles) if p is None})

    def _scaled(self, profile: Profile) -> Floats:
        if self.scaling == "logistic":
            return _LOGISTIC.take(profile.view(np.uint8))
        scores = profile.astype(np.float64)
        if self.scaling == "standard":
            scores -= scores.mean(axis=1, keepdims=True)
            scores /= np.maximum(scores.std(axis=1, keepdims=True), 1e-9)
        return scores

    def _check_database(self, path: Path, context: Context) -> str:
        found = Database.at(path).fingerprint(context)
        if self.fingerprint == "any":
            context.warn(f"{path} is not checked against the database that was used in training.")
        elif found != self.fingerprint:
            raise UserError(
                f"{path} is not the database that was used in training, so its profiles would "
                "differ. Name the original with --set database=PATH, train again, or accept this "
                "one with --set fingerprint=any."
            )
        return found


@stored("pssm-composition.with-training-database")
@attrs.frozen(eq=False)
class WithTrainingDatabase(Encoder):
    """A profile encoder with the training sequences, which it searches. It holds no labels."""

    encoder: ProfileEncoder
    codes: Codes
    lengths: Ints

    def encode(self, proteins: Proteins, context: Context) -> Features:
        if self.encoder.external:
            raise UserError(
                "This model searches its own training proteins. Train it again to take profiles "
                "from elsewhere."
            )
        database = unpacked(self.codes, self.lengths)
        profiles = self.encoder.searched_profiles(
            proteins.whole(), database, database.fingerprint(), context
        )
        return self.encoder.from_profiles(proteins, profiles)
