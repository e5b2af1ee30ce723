"""Counts of words of residues: k-mers, spaced pairs and conjoint triads."""

from functools import lru_cache
from typing import ClassVar, Literal

import attrs

from protloc import Context, Features, Promises, Proteins, UserError, param
from protloc.toolbox import check_feature_size
from protloc_plugins.constants import TableEncoder
from protloc_plugins.encoders.composition import ORDERLESS_SHARES
from protloc_plugins.kernels.alphabets import ALPHABET_DOC, Alphabet, AlphabetChoice
from protloc_plugins.kernels.counting import sparse_word_composition, too_short, word_composition

WIDEST_DENSE = 10_000


@attrs.frozen
class Kmer(TableEncoder):
    """The fraction of each word of k residues, in any reduced alphabet.

    groups^k features, AAA to YYY: the word's count divided by the number of words of known
    residues. Words overlap. In a reduced alphabet a name joins its groups, as in DE.KRH.DE. A
    protein without a word has all zeros.
    """

    constants_file: ClassVar[str] = "alphabets"

    k: int = param(3, "Residues in a word.", at_least=1, at_most=62)
    alphabet: AlphabetChoice = param("residues", ALPHABET_DOC)
    sparse: bool | Literal["auto"] = param(
        "auto", f"Whether the matrix is a SciPy CSR array. auto: past {WIDEST_DENSE:,} features."
    )

    def __attrs_post_init__(self) -> None:
        if self.width >= 2**63:
            raise UserError(
                f"'k' of {self.k} gives {self.width:.1e} features, more than can be numbered. "
                "Lower k, or choose a smaller alphabet."
            )
        self._check_size(1)

    @property
    def width(self) -> int:
        return int(len(Alphabet.of(self.alphabet, self.tables)) ** self.k)

    @property
    def dense(self) -> bool:
        return self.width <= WIDEST_DENSE if self.sparse == "auto" else not self.sparse

    def encode(self, proteins: Proteins, context: Context) -> Features:
        self._check_size(len(proteins))
        alphabet = Alphabet.of(self.alphabet, self.tables)
        if self.dense:
            values, _ = word_composition(proteins, self.k, (0,), alphabet.codes, len(alphabet))
        else:
            values = sparse_word_composition(proteins, self.k, alphabet.codes, len(alphabet))
        notes = too_short(proteins, self.k, f"words of {self.k}", lambda n: f"k={n}" if n else None)
        return Features(values, alphabet.words(self.k), notes)

    def promises(self) -> Promises:
        return ORDERLESS_SHARES if self.k == 1 else Promises(sums_to_one=True, bounds=(0, 1))

    def _check_size(self, rows: int) -> None:
        try:
            if self.dense:
                check_feature_size(rows, self.width)
        except UserError as error:
            raise UserError(
                f"'k' of {self.k} is too wide for a dense matrix. {error} Or set sparse = true."
            ) from None


@attrs.frozen
class GroupedComposition(Kmer):
    """The fraction of residues, or of words of k, in each physico-chemical group.

    `kmer` with other defaults: 5 features, for the aliphatic (GAVLMI), aromatic (FYW), positive
    (KRH), negative (DE) and uncharged (STCPNQ) residues. k = 2 gives 25 and k = 3 gives 125. These
    are iFeature's GAAC, GDPC and GTPC.
    """

    k: int = param(1, "Residues in a word.", at_least=1, at_most=62)
    alphabet: AlphabetChoice = param("physicochemical", ALPHABET_DOC)


@attrs.frozen
class Cksaap(TableEncoder):
    """The composition of pairs of residues with 0 to max_gap others between them (CKSAAP).

    400 features a gap, AA.gap0 to YY.gap3, or groups^2 in a reduced alphabet: the pair's count
    divided by the number of known pairs at that gap. A gap without a pair has zeros. From Chen et
    al. (2007).
    """

    constants_file: ClassVar[str] = "alphabets"

    max_gap: int = param(3, "The most residues between the two.", at_least=0, at_most=2000)
    alphabet: AlphabetChoice = param("residues", ALPHABET_DOC)

    def __attrs_post_init__(self) -> None:
        Alphabet.of(self.alphabet, self.tables)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return _spaced_words(
            proteins, Alphabet.of(self.alphabet, self.tables), 2, self.max_gap, by_peak=False
        )

    def promises(self) -> Promises:
        return Promises(sums_to_one=self.max_gap == 0, bounds=(0, 1))


@attrs.frozen
class ConjointTriad(TableEncoder):
    """Counts of three consecutive residues in seven groups, scaled by the commonest triad.

    343 features a gap, AGV.AGV.AGV.gap0 to C.C.C.gap0: (count - min) / max, with min and max over
    the protein's 343 counts. A protein without a triad has all zeros. From Shen et al. (2007).
    """

    constants_file: ClassVar[str] = "alphabets"

    max_gap: int = param(
        0, "Also count triads with up to this many residues between.", at_least=0, at_most=2000
    )

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return _spaced_words(
            proteins, Alphabet.of("conjoint", self.tables), 3, self.max_gap, by_peak=True
        )

    def promises(self) -> Promises:
        return Promises(bounds=(0, 1))


def _spaced_words(
    proteins: Proteins, alphabet: Alphabet, k: int, max_gap: int, by_peak: bool
) -> Features:
    gaps = range(max_gap + 1)
    values, _ = word_composition(proteins, k, gaps, alphabet.codes, len(alphabet), by_peak)
    what = f"a gap of {max_gap}" if max_gap else f"words of {k}"

    def remedy(length: int) -> str | None:
        return f"max_gap={(length - k) // (k - 1)}" if length >= k else None

    notes = too_short(proteins, k + (k - 1) * max_gap, what, remedy)
    return Features(values, _spaced_names(alphabet, k, gaps), notes)


@lru_cache(maxsize=8)
def _spaced_names(alphabet: Alphabet, k: int, gaps: range) -> tuple[str, ...]:
    return tuple(f"{word}.gap{gap}" for gap in gaps for word in alphabet.words(k))
