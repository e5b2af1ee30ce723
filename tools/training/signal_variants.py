"""Further rows for `signals`: those that a first fit labels, and chimeras of labelled ones."""

import numpy as np
import pandas as pd

import protloc

from .signal_sets import EUKARYOTES

_SECRETORY = "Extracellular|Cell membrane|Cell wall|Endoplasmic|Golgi|Vacuole|Periplasm|Outer"
_EXPORTED = ["sec", "lipoprotein", "tat", "tat-lipoprotein"]


def self_labelled(first: protloc.Model, pool: pd.DataFrame) -> pd.DataFrame:
    """The proteins for which the `first` fit makes a call that their known location bears out."""
    organisms = pool.organism.mask(pool.location == "Plastid", "plant")
    proteins = protloc.read(pool.sequence).with_traits(organism=organisms.tolist())
    found = first.predict(proteins, jobs=1)
    rows = pool.assign(
        signal=found.labels, cleavage=[spans[0].end if spans else 0 for spans in found.spans]
    )
    place, call, sure = rows.location, rows.signal, found.confidence
    exported, free = call.isin(_EXPORTED), place.isin(["Extracellular", "Periplasm"])
    # Most secreted proteins have a peptide, so a hint of one will do. These teach the odd ones.
    hinted = free & (call == "none") & (found.scores[:, found.classes.index("sec")] >= 0.05)
    borne_out = (
        (exported & free)
        | (exported & place.str.contains(_SECRETORY) & (sure >= 0.9))
        | ((call == "mitochondrial") & (place == "Mitochondrion") & (sure >= 0.7))
        | ((call == "plastid") & (place == "Plastid") & (sure >= 0.7))
    )
    # A helix near the start that stays uncut is what a signal peptide is mistaken for.
    anchor = rows.membrane & rows.sequence.str[:50].str.contains("[^DEKR]{17}")
    anchor &= (call == "none") & place.str.contains(_SECRETORY) & (sure >= 0.9)
    anchors = rows[anchor].sample(frac=0.4, random_state=0)
    return pd.concat([rows[borne_out], rows[hinted].assign(signal="sec"), anchors])


def chimeras(starts: pd.DataFrame) -> pd.DataFrame:
    """Two proteins with the same kind of peptide, joined at the site or within the oily core.

    The site then moves, and the body changes, so that neither can be learned by heart.
    """
    random, made = np.random.default_rng(0), []
    donors = starts[starts.signal.isin(_EXPORTED) & (starts.cleavage >= 15)]
    for _, kin in donors.groupby(["signal", donors.organism.isin(EUKARYOTES)]):
        heads = kin.sample(frac=1, replace=True, random_state=random)
        tails = kin.sample(len(heads), replace=True, random_state=random)
        for head, tail in zip(heads.itertuples(), tails.itertuples(), strict=True):
            shift = random.choice([random.integers(1, 4), -random.integers(7, 12)])
            sequence = (
                head.sequence[: head.cleavage + shift] + tail.sequence[tail.cleavage + shift :]
            )
            made.append(head._replace(sequence=sequence, missing_end=tail.missing_end))
    rows = pd.DataFrame(made).drop(columns="Index")
    return rows.rename("chimera{}".format)
