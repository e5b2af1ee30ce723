"""The outcome of `explain`, as objects and as tables."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import attrs
import numpy as np

from protloc.contracts.tracks import Annotation
from protloc.data.arrays import Floats
from protloc.data.errors import UserError
from protloc.data.predictions import Predictions
from protloc.data.proteins import Proteins
from protloc.explanation.calls import calls_in_words
from protloc.explanation.masking import NEGLIGIBLE, Stretch
from protloc.explanation.plot import WIDE, sequence_plot
from protloc.io.drawing import Plot
from protloc.model.model import Model

_TEXT = ("id", "prediction", "class", "kind", "name", "start", "end")
_NUMBERS = ("effect", "score", "score_without")
_REMARKS = ("prediction_without", "motifs", "note", "description")


@attrs.frozen(eq=False, repr=False)
class Explanation:
    """Why one protein is, or is not, in the class `target`. Without a call there is no target.

    An effect is evidence lost: log-odds, or else the margin over the best other class.
    """

    protein: Proteins
    predictions: Predictions
    target: str | None = None
    effects: Floats = attrs.field(factory=lambda: np.empty(0))
    """One a residue."""
    stretches: tuple[Stretch, ...] = ()
    encoders: Mapping[str, float] = attrs.field(factory=dict)
    """Like the stretches, from the largest effect down, whether it is for or against."""
    tracks: tuple[Annotation, ...] = ()

    def __repr__(self) -> str:
        places = ", ".join(f"{one.start}-{one.end}" for one in self.stretches)
        return f"<Explanation of {self.id}: {self.target}; {places or self.note}>"

    @property
    def id(self) -> str:
        return self.predictions.ids[0]

    @property
    def description(self) -> str:
        return str(self.protein.trait("description")[0])

    @property
    def calls(self) -> str:
        """The peptide, membrane segments and anchor that the model calls, in words."""
        return calls_in_words(self.predictions.spans[0])

    @property
    def sequence(self) -> str:
        return self.protein.sequences()[0]

    @property
    def prediction(self) -> str:
        return self.predictions.labels[0]

    @property
    def score(self) -> float:
        """The target's probability, or its margin."""
        if self.target is None:
            return np.nan
        return float(self.predictions.scores[0, self.predictions.classes.index(self.target)])

    @property
    def unit(self) -> str:
        return "log-odds" if self.predictions.probabilities else "margin"

    @property
    def note(self) -> str:
        remarks = list(self.predictions.notes.values())
        if self.target is None:
            remarks = remarks or ["the model makes no call"]
        elif np.abs(self.effects).max() < NEGLIGIBLE:
            remarks.append("masking a window does not move this model's score")
        return "; ".join(remarks)

    def residues(self, stretch: Stretch) -> str:
        return self.sequence[stretch.start - 1 : stretch.end]

    def motifs(self, stretch: Stretch) -> list[str]:
        """The names of the tracks' spans that overlap a stretch."""
        spans = (span for track in self.tracks for span in track.spans)
        names = (s.name for s in spans if s.start <= stretch.end and s.end >= stretch.start)
        return list(dict.fromkeys(names))

    def plot(self, width: float = WIDE) -> Plot:
        if self.target is None:
            raise UserError(f"There is nothing to draw for {self.id}: {self.note}.")
        parts = self.effects, self.stretches, self.tracks
        return sequence_plot(self.id, self.target, self.unit, *parts, width)

    def save_plot(self, path: str | PathLike[str]) -> None:
        """Draw the effects and the tracks along the sequence, as .svg or .png."""
        self.plot().save(path)

    def rows(self) -> list[dict[str, Any]]:
        """The stretches and then the encoders. A protein with neither keeps one row."""
        stretches = [
            {"kind": "stretch", "name": self.residues(one), **attrs.asdict(one)}
            | {"motifs": "; ".join(self.motifs(one))}
            for one in self.stretches
        ]
        encoders = [{"kind": "encoder", "name": n, "effect": e} for n, e in self.encoders.items()]
        shared = {"id": self.id, "prediction": self.prediction, "class": self.target or ""}
        shared |= {"note": self.note, "description": self.description}
        return [{**shared, "score": self.score, **row} for row in stretches + encoders or [{}]]

    def as_dict(self) -> dict[str, Any]:
        """Everything, for JSON."""
        return {
            "id": self.id,
            "description": self.description,
            "sequence": self.sequence,
            "prediction": self.prediction,
            "calls": self.calls,
            "class": self.target,
            "score": self.score,
            "unit": self.unit,
            "effects": self.effects,
            "stretches": [attrs.asdict(s) | {"motifs": self.motifs(s)} for s in self.stretches],
            "encoders": self.encoders,
            "tracks": [attrs.asdict(track) for track in self.tracks],
            "note": self.note,
        }


@attrs.frozen(eq=False)
class Explanations:
    """One `Explanation` a protein, in input order."""

    model: Model
    items: Sequence[Explanation]
    options: Mapping[str, Any] = attrs.field(factory=dict)
    """The input files and the options that shaped them."""

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, row: int) -> Explanation:
        return self.items[row]

    def __iter__(self) -> Iterator[Explanation]:
        return iter(self.items)

    def columns(self) -> dict[str, Any]:
        """The table that `protloc explain` writes."""
        rows = [row for one in self for row in one.rows()]
        return {
            **{name: [str(row.get(name, "")) for row in rows] for name in _TEXT},
            **{name: np.array([row.get(name, np.nan) for row in rows]) for name in _NUMBERS},
            **{name: [row.get(name, "") for row in rows] for name in _REMARKS},
        }

    def residue_columns(self) -> dict[str, Any]:
        """The table of `--per-residue`: each residue's effect, and the tracks that are curves."""
        called = [one for one in self if one.target is not None]
        curves: dict[str, list[Floats]] = {"effect": [np.empty(0), *(e.effects for e in called)]}
        for track in (track for one in called for track in one.tracks):
            if track.values is not None:
                curves.setdefault(track.title.lower(), []).append(track.values)
        return {
            "id": [one.id for one in called for _ in one.effects],
            "class": [one.target for one in called for _ in one.effects],
            "position": [place + 1 for one in called for place in range(len(one.effects))],
            "residue": [residue for one in called for residue in one.sequence],
            **{name: np.concatenate(parts) for name, parts in curves.items()},
        }
