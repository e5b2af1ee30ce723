"""How amino acid indices correlate with themselves and each other along the protein."""

from itertools import permutations
from typing import Literal, get_args

import attrs
import numpy as np

from protloc import ALPHABET, Context, Features, Promises, Proteins, UserError, param
from protloc.toolbox import check_feature_size
from protloc_plugins.encoders.column_lists import check_distinct
from protloc_plugins.encoders.sequence_order import lag_names, shorter_than_lag
from protloc_plugins.indices import INDICES_DOC, NORMALISE_DOC, IndexEncoder, Normalise
from protloc_plugins.kernels.counting import composition, pair_composition
from protloc_plugins.kernels.lagged import LAG_DOC, MOST_LAGS, autocorrelations

Method = Literal["moran", "geary", "moreau-broto", "covariance"]

USUAL_INDICES = (
    *("CIDH920105", "BHAR880101", "CHAM820101", "CHAM820102"),
    *("CHOC760101", "BIGC670101", "CHAM810101", "DAYM780201"),
)


@attrs.frozen
class Autocorrelation(IndexEncoder):
    """Moran, Geary and Moreau-Broto autocorrelation of amino acid indices.

    One feature for each method, index and lag d: moran.CIDH920105.lag1 and so on. With means over
    the pairs of known residues d apart, Moreau-Broto (normalised) is the mean product of their
    values. Covariance is the mean product of their deviations from the protein's mean, and Moran
    is that divided by the protein's population variance. Geary is half their mean squared
    difference, divided by the sample variance. Moran and Geary are 0 for a protein whose residues
    all have one value.
    """

    indices: tuple[str, ...] = param(USUAL_INDICES, INDICES_DOC)
    normalise: Normalise = param("standard", NORMALISE_DOC)
    methods: tuple[Method, ...] = param(("moran", "geary", "moreau-broto"), "In column order.")
    lag: int = param(30, LAG_DOC, at_least=1, at_most=MOST_LAGS)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        check_distinct(methods=self.methods)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        methods = np.array([get_args(Method).index(method) for method in self.methods])
        values = autocorrelations(proteins, self.index_values(), methods, self.lag)
        lags = lag_names(self.lag)
        names = [
            f"{m}.{index}.{lag}" for m in self.methods for index in self.indices for lag in lags
        ]
        notes = shorter_than_lag(proteins, self.lag)
        return Features(values.reshape(len(proteins), len(names)), names, notes)

    def promises(self) -> Promises:
        return Promises(unchanged_by=("reversal",))


@attrs.frozen
class CrossCovariance(IndexEncoder):
    """The covariance of one amino acid index with another, further along the protein.

    One feature for each ordered pair of different indices and each lag d, such as
    CIDH920105.BHAR880101.lag1: the mean, over the pairs of known residues d apart, of the earlier
    one's deviation from the protein's mean in the first index times the later one's in the second.
    """

    indices: tuple[str, ...] = param(USUAL_INDICES, INDICES_DOC)
    normalise: Normalise = param("standard", NORMALISE_DOC)
    lag: int = param(30, LAG_DOC, at_least=1, at_most=MOST_LAGS)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if len(self.indices) < 2:
            raise UserError("'indices' needs at least two. For one, use autocorrelation.")

    def encode(self, proteins: Proteins, context: Context) -> Features:
        first, second = np.nonzero(~np.eye(len(self.indices), dtype=bool))
        check_feature_size(len(proteins), len(first) * self.lag)
        values, scales = np.empty((len(proteins), len(first), self.lag)), self.index_values()
        for start in range(0, len(proteins), 64):  # a few at a time stay in the processor's cache
            some = proteins[start : start + 64]
            deviations = scales - scales @ composition(some)[:, :, None]
            for gap in range(self.lag):
                pairs = pair_composition(some, (gap,)).reshape(-1, len(ALPHABET), len(ALPHABET))
                products = deviations @ pairs @ deviations.swapaxes(1, 2)
                values[start : start + 64, :, gap] = products[:, first, second]
        lags = lag_names(self.lag)
        names = [f"{a}.{b}.{lag}" for a, b in permutations(self.indices, 2) for lag in lags]
        notes = shorter_than_lag(proteins, self.lag)
        return Features(values.reshape(len(proteins), len(names)), names, notes)
