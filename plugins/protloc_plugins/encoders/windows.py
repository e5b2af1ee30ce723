"""The most extreme stretch of a protein, by an amino acid index."""

from collections.abc import Sequence
from typing import Literal, get_args

import attrs
import numpy as np

from protloc import UNKNOWN, Codes, Context, Features, Floats, Ints, Proteins, kernel, param
from protloc.toolbox import check_feature_size
from protloc_plugins.constants import constants
from protloc_plugins.encoders.column_lists import check_distinct
from protloc_plugins.indices import INDICES_DOC, NORMALISE_DOC, IndexEncoder, Normalise
from protloc_plugins.kernels.counting import longest

Statistic = Literal["max", "min", "mean", "max-at", "min-at", "max-start", "runs"]
STATISTICS_DOC = (
    "max, min, mean: over the windows. max-at, min-at: the centre of the first such window, as a "
    "share of the length. max-start: ln(1 + residues before it). runs: the number of windows that "
    "reach `threshold` without overlapping."
)


@attrs.frozen
class WindowExtremes(IndexEncoder):
    """The highest and lowest mean of an amino acid index in a sliding window, and where they are.

    One feature for each index, window and statistic: KYTJ820101.w19.max and so on. A mean is over
    the window's known residues. Windows that are more than half unknown are passed over, and a
    protein without any other, or shorter than the window, is one window. With the default
    hydropathy, runs of 19 at 1.6 are the membrane spans of Kyte and Doolittle (1982).
    """

    normalise: Normalise = param("none", NORMALISE_DOC)
    windows: tuple[int, ...] = param((7, 19), "Residues in a window.", at_least=1, at_most=10**6)
    statistics: tuple[Statistic, ...] = param(("max", "min"), STATISTICS_DOC)
    threshold: float = param(1.6, "The least value of a window that counts in `runs`.")

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        check_distinct(windows=self.windows, statistics=self.statistics)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return self._scan(proteins, [(0.0, "")])

    def _scan(self, proteins: Proteins, turns: Sequence[tuple[float, str]]) -> Features:
        """`turns` are the angles between residues, each with its part of a column's name."""
        shape = len(turns), len(self.indices), len(self.windows)
        check_feature_size(len(proteins), int(np.prod(shape)) * len(get_args(Statistic)))
        found = np.zeros((shape[0], len(proteins), *shape[1:], len(get_args(Statistic))))
        scales = np.pad(self.index_values(), ((0, 0), (0, 1)))
        spans = proteins.codes, proteins.starts, proteins.ends
        for (angle, _), values in zip(turns, found, strict=True):
            phases = np.radians(angle) * np.arange(longest(proteins) if angle else 0)
            circle = np.array([np.cos(phases), np.sin(phases)])
            windows = np.array(self.windows, dtype=np.int64)
            _scan(*spans, longest(proteins), scales, circle, windows, self.threshold, values)
        names = [
            f"{index}.{turn}w{window}.{statistic}"
            for _, turn in turns
            for index in self.indices
            for window in self.windows
            for statistic in self.statistics
        ]
        chosen = found[..., [get_args(Statistic).index(name) for name in self.statistics]]
        return Features(chosen.swapaxes(0, 1).reshape(len(proteins), len(names)), names)


@attrs.frozen
class HydrophobicMoment(WindowExtremes):
    """How amphipathic the protein's most amphipathic stretch is.

    The moment of a window is |sum of h(n) exp(i n angle)| divided by its known residues, from
    Eisenberg et al. (1984). One feature for each angle, index, window and statistic:
    eisenberg.moment100.w11.max and so on. Windows are those of `window-extremes`.
    """

    indices: tuple[str, ...] = param(("eisenberg",), f"eisenberg: his consensus. {INDICES_DOC}")
    windows: tuple[int, ...] = param((11,), "Residues in a window.", at_least=1, at_most=10**6)
    statistics: tuple[Statistic, ...] = param(("max", "mean"), STATISTICS_DOC)
    threshold: float = param(0.6, "The least value of a window that counts in `runs`.")
    angles: tuple[float, ...] = param(
        (100.0,), "Degrees a residue: 100 in a helix, 160 in a strand.", above=0, at_most=180
    )

    def __attrs_post_init__(self) -> None:
        consensus = tuple(map(float, constants("pseudo_scales")["hydrophobicity"]))
        if "eisenberg" in self.indices:
            object.__setattr__(self, "scales", {"eisenberg": consensus, **self.scales})
        super().__attrs_post_init__()
        check_distinct(angles=[f"{angle:g}" for angle in self.angles])

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return self._scan(proteins, [(angle, f"moment{angle:g}.") for angle in self.angles])


@kernel
def _scan(
    codes: Codes,
    starts: Ints,
    ends: Ints,
    room: int,
    scales: Floats,
    circle: Floats,
    windows: Ints,
    threshold: float,
    values: Floats,
) -> None:
    """Each Statistic of the window means or, if `circle` has points, of the moments."""
    turning = circle.shape[1] > 0
    known, across, up = np.zeros(room + 1), np.zeros(room + 1), np.zeros(room + 1)
    levels = np.empty(room + 1)
    for row in range(len(starts)):
        protein = codes[starts[row] : ends[row]]
        length = len(protein)
        for index in range(len(scales)):
            count, x, y = 0, 0.0, 0.0
            for place in range(length):
                value = scales[index, protein[place]]
                count += protein[place] != UNKNOWN
                if turning:
                    y += value * circle[1, place]
                    value *= circle[0, place]
                x += value
                known[place + 1], across[place + 1], up[place + 1] = count, x, y
            for column in range(len(windows) if count else 0):
                for width in (min(windows[column], length), length):
                    least = 0.0 if width == length else width / 2
                    known_to, across_to, up_to = known[width:], across[width:], up[width:]
                    for place in range(length - width + 1):
                        held, level = (
                            known_to[place] - known[place],
                            across_to[place] - across[place],
                        )
                        if turning:
                            level = np.sqrt(level**2 + (up_to[place] - up[place]) ** 2)
                        levels[place] = level / held if held >= least else np.nan
                    out = values[row, index, column]
                    if _summarise(levels[: length - width + 1], width, threshold, out):
                        break


@kernel
def _summarise(levels: Floats, width: int, threshold: float, out: Floats) -> bool:
    """Each Statistic of the windows that are not NaN, if there are any."""
    slack = 1e-9  # rounding error must not choose between equal windows
    high, low, total, count = -np.inf, np.inf, 0.0, 0
    high_at = low_at = runs = free = 0
    for place, level in enumerate(levels):
        if not np.isnan(level):
            total, count = total + level, count + 1
            if level > high + slack:
                high, high_at = level, place
            if level < low - slack:
                low, low_at = level, place
            if level >= threshold - slack and place >= free:
                runs, free = runs + 1, place + width
    if count:
        length = len(levels) + width - 1
        out[0], out[1], out[2] = high, low, total / count
        out[3], out[4] = (high_at + width / 2) / length, (low_at + width / 2) / length
        out[5], out[6] = np.log1p(high_at), runs
    return count > 0
