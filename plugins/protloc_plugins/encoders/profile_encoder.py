"""What the PSSM encoders share: where profiles come from, and how their scores are scaled."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Literal

import attrs
import numpy as np

from protloc import (
    UNKNOWN,
    Codes,
    Context,
    Encoder,
    Engine,
    Features,
    Floats,
    Ints,
    Profile,
    Proteins,
    ResidueEncoder,
    Training,
    UserError,
    create,
    param,
    stored,
)
from protloc.toolbox import Notes, fingerprint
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
    """An encoder of profiles, wherever they come from."""

    movable: ClassVar[tuple[str, ...]] = ("database", "fingerprint", "pssms", "alignments")

    engine: Engine = param(
        attrs.Factory(lambda: create("embedded")), "embedded (the default), blast, mmseqs or hmmer."
    )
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
            found = Database.at(self.database).fingerprint()
            object.__setattr__(self, "fingerprint", found)

    @abstractmethod
    def from_profiles(
        self, proteins: Proteins, profiles: list[Profile | None], notes: Notes
    ) -> Features:
        """Features from the profile of each whole protein, through `scaled_rows`."""

    @property
    def learns(self) -> bool:
        return not self.external

    @property
    def external(self) -> bool:
        return any(isinstance(one, Path) for one in (self.database, self.pssms, self.alignments))

    def depends_on(self) -> Any:
        with suppress(UserError):  # a search says so, if it comes to one
            if isinstance(self.database, Path):
                database = Database.at(self.database)
                return super().depends_on(), database.files, database.selection
        return super().depends_on()

    def fit(self, training: Training, context: Context) -> tuple[Encoder, Features]:
        if not self.learns:
            return super().fit(training, context)
        whole = training.proteins.parents()[0] if self.by_residue else training.proteins.whole()
        holder = RowsWithTrainingDatabase if self.by_residue else WithTrainingDatabase
        fitted = holder(self, *packed(whole[np.unique(whole.identical())]))
        return fitted, fitted.encode(training.proteins, context)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return self.described(proteins, None, context)

    def described(self, proteins: Proteins, held: Proteins | None, context: Context) -> Features:
        """The features, from a search of the `held` training proteins or from the source named."""
        whole, note = proteins.whole(), NO_HITS
        if held is not None:
            if self.external:
                raise UserError(
                    "This model searches its own training proteins. Train it again to take "
                    "profiles from elsewhere."
                )
            profiles = self.searched_profiles(whole, held, fingerprint(packed(held)), context)
        elif isinstance(self.database, Path):
            content = self._check_database(self.database, context)
            profiles = self.searched_profiles(whole, self.database, content, context)
        elif path := self.pssms or self.alignments:
            key, note = "pssms" if self.pssms else "alignments", NO_FILE
            profiles = profiles_from_files(key, path, whole, context)
        else:
            raise UserError("Profiles need a source: set 'database', 'pssms' or 'alignments'.")
        notes = {row: note for row, profile in enumerate(profiles) if profile is None}
        return self.from_profiles(proteins, profiles, notes)

    def scaled_rows(
        self, proteins: Proteins, profiles: list[Profile | None]
    ) -> Iterator[tuple[int, Floats, Codes]]:
        """The row, scaled scores and residues of each protein that has a known residue.

        A segment gets its rows of the whole protein's profile, and BLOSUM62 stands in for None.
        The scores of unknown residues are zero.
        """
        offsets = proteins.offsets
        for row in np.flatnonzero(proteins.has_known_residue()).tolist():
            residues = proteins.codes[proteins.starts[row] : proteins.ends[row]]
            if (profile := profiles[row]) is None:
                scores = self._scaled(single_sequence_profile(residues))
            else:
                scores = self._scaled(profile[offsets[row] : offsets[row] + len(residues)])
            scores[residues == UNKNOWN] = 0
            yield row, scores, residues

    def _scaled(self, profile: Profile) -> Floats:
        if self.scaling == "logistic":
            return _LOGISTIC.take(profile.view(np.uint8))
        scores = profile.astype(np.float64)
        if self.scaling == "standard":
            scores -= scores.mean(axis=1, keepdims=True)
            scores /= np.maximum(scores.std(axis=1, keepdims=True), 1e-9)
        return scores

    def _check_database(self, path: Path, context: Context) -> str:
        database = Database.at(path)
        found = database.fingerprint()
        if self.fingerprint == "any":
            context.warn(f"{path} is not checked against the database that was used in training.")
        elif found != self.fingerprint != database.first_release_fingerprint(context):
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
        return self.encoder.described(proteins, unpacked(self.codes, self.lengths), context)


@stored("pssm.with-training-database")
@attrs.frozen(eq=False)
class RowsWithTrainingDatabase(ResidueEncoder, WithTrainingDatabase):
    """The same for an encoder of residues."""

    def encode_residues(self, proteins: Proteins, context: Context) -> Features:
        return WithTrainingDatabase.encode(self, proteins, context)
