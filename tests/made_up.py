"""A quick stand-in with the columns of the default model, whose calls are planted in its input."""

import re
import threading

import attrs
import numpy as np

import protloc
from protloc.data.columns import objects

PLANTED = {"sec": "MKWVTFISLLLLFSSAYS", "helix": "LLIVLLIVLLIVLLIVLLIV", "gpi-anchor": "SGAWWLLPWW"}


@attrs.frozen(eq=False, repr=False)
class MadeUp(protloc.Model):
    """Scores an input of 100 proteins or more only while `flowing` is set."""

    flowing: threading.Event = attrs.field(factory=threading.Event)

    @classmethod
    def around(cls, model):
        made = cls(**attrs.asdict(model, recurse=False) | {"recipe": {"name": "made-up"}})
        made.flowing.set()
        return made

    def score(self, proteins, context):
        assert len(proteins) < 100 or self.flowing.wait(60)
        return super().score(proteins, context)

    def decide(self, proteins, *others):
        found = super().decide(proteins, *others)
        spans = [
            tuple(
                protloc.Span(name, hit.start() + 1, hit.end())
                for name, motif in PLANTED.items()
                for hit in re.finditer(motif, sequence)
            )
            for sequence in proteins.sequences()
        ]
        count = {
            n: np.array([sum(s.name == n for s in own) for own in spans], int) for n in PLANTED
        }
        secreted = count["sec"] > 0
        extras = {
            "organism": np.full(len(spans), "fungi", dtype=object),
            "signal": np.where(secreted, "sec", "none").astype(object),
            "cleavage": np.ma.array(np.full(len(spans), len(PLANTED["sec"])), mask=~secreted),
            "helices": np.ma.array(count["helix"]),
            "p_gpi": count["gpi-anchor"].astype(float),
            "relative": np.where(secreted, "P02768", "").astype(object),
            "relative_identity": np.where(secreted, 0.63, np.nan),
            "relative_location": np.where(secreted, "Extracellular", "").astype(object),
        }
        outputs = {"parts": attrs.evolve(found, own_spans=objects(spans))}
        return attrs.evolve(found, extras=extras, outputs=outputs)


def proteome(labelled, count):
    """FASTA: every 3rd protein has a peptide, every 4th two helices, every 10th an anchor."""
    bodies, records = labelled.proteins.sequences(), []
    for n in range(count):
        sequence = PLANTED["sec"] * (n % 3 == 0) + bodies[7 * n % len(bodies)]
        sequence += f"{PLANTED['helix']}DE" * 2 * (n % 4 == 0) + PLANTED["gpi-anchor"] * (
            n % 10 == 0
        )
        about = f"GEN{n} {'protein kinase' if n % 5 == 0 else 'transporter'}, partner of GEN1"
        records.append(f">Y{n:03}C {about}\n{sequence}\n")
    return "".join(records)
