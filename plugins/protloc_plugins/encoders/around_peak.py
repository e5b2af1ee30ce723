"""Any encoders, on the most hydrophobic stretch of a protein and on its flanks."""

import attrs
import numpy as np

from protloc import Context, Features, Proteins, UserError, param, run_encoders
from protloc_plugins.encoders.windows import WindowExtremes
from protloc_plugins.encoders.wrapping import WrappingEncoder
from protloc_plugins.kernels.probabilities import sigmoid


@attrs.frozen
class AroundPeak(WrappingEncoder):
    """Applies encoders to the most hydrophobic window, and to the residues on either side of it.

    That window is a protein's likeliest membrane span or signal peptide, and its make-up and the
    charges beside it differ from one membrane to another. The features are before.NAME, peak.NAME
    and after.NAME. All are multiplied by 1 / (1 + exp(-4 (h - threshold))), for the window's mean
    Kyte-Doolittle hydropathy h, so that they fade away in a protein without such a stretch.
    """

    window: int = param(17, "Residues in the window.", at_least=1, at_most=10**6)
    flank: int = param(12, "Residues on each side.", at_least=1, at_most=10**6)
    threshold: float = param(1.6, "The hydropathy at which the features count half.")

    def __attrs_post_init__(self) -> None:
        WrappingEncoder.__attrs_post_init__(self)
        if any(encoder.learns for encoder in self.encoders):
            raise UserError("'encoders' must name none that needs training.")

    def encode(self, proteins: Proteins, context: Context) -> Features:
        scan = WindowExtremes(windows=(self.window,), statistics=("max", "max-start"))
        height, log_start = scan.encode(proteins, context).values.T
        start = np.rint(np.expm1(log_start)).astype(np.int64)
        end = start + self.window
        weight = sigmoid(4 * (height - self.threshold))[:, None]
        spans = (start - self.flank, start), (start, end), (end, end + self.flank)
        parts = []
        for place, span in zip(("before", "peak", "after"), spans, strict=True):
            features = run_encoders(self.encoders, proteins.segment(*span), context)
            names = [f"{place}.{name}" for name in features.names]
            parts.append(Features(features.dense() * weight, names, features.notes))
        return attrs.evolve(Features.join(parts, len(proteins)), blocks=())
