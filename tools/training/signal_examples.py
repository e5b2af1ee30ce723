"""The rows from which `signals` learns peptides: the sets' own, and model-labelled ones."""

from pathlib import Path
from typing import Self

import attrs
import numpy as np
import pandas as pd

import protloc

from .annotated import align, carry_over, relatives
from .signal_sets import EUKARYOTES, KINDS, read_located, read_starts
from .signal_variants import chimeras, self_labelled

LETTERS = dict(zip(dict.fromkeys(KINDS.values()), ".SLTAPMCH", strict=True))
ORGANELLES = {"mitochondrial": "Mitochondrion", "plastid": "Plastid", "thylakoid": "Plastid"}
START = 200
"""Relatives are sought in this many residues, which is more than the network reads."""

_INSIDE = "(?:Nucleus|Cytoplasm|;)+"


@attrs.frozen(eq=False)
class PeptideExamples:
    """Tables by accession: `starts` are labelled, and `pool` has only locations."""

    starts: pd.DataFrame
    pool: pd.DataFrame
    hits: pd.DataFrame

    @classmethod
    def read(cls, data: Path) -> Self:
        starts = read_starts(data)
        pool = read_located(data).drop(starts.index, errors="ignore")
        pool = pool[~pool.location.str.fullmatch(_INSIDE) | (_guess(pool) != "")]
        pieces = pd.concat([starts.sequence, pool.sequence]).str[:START]
        return cls(starts, pool, align(pieces[starts.index], pieces))

    def relatives_of(self, test: pd.Index) -> pd.Index:
        return relatives(self.hits[self.hits.fident >= 0.3], test)

    def without(self, gone: pd.Index, first: protloc.Model | None = None) -> pd.DataFrame:
        """The rows to train on. No label comes from a protein that is `gone`.

        `first` is a fit to the rows that come without it, and labels more of the pool.
        """
        starts, pool = (one.drop(gone, errors="ignore") for one in (self.starts, self.pool))
        # In SignalP's set, "no signal peptide" may hide a transit peptide.
        doubtful = (starts.set == "signalp6") & (starts.signal == "none")
        doubtful &= starts.location.str.contains("Mitochondrion|Plastid")
        pool, starts = pd.concat([pool, starts[doubtful]]), starts[~doubtful]
        carried = _from_relatives(starts, pool, self.hits)
        guessed = pool.assign(signal=_guess(pool), cleavage=0).query("signal != ''")
        called = [self_labelled(first, pool).assign(trust=0.4)] if first else []
        parts = [starts.assign(trust=1), carried.assign(trust=0.5), *called]
        parts += [guessed.assign(trust=0.3), chimeras(starts).assign(trust=0.5), _stubs(starts)]
        rows = pd.concat(parts)
        rows = rows[~rows.index.duplicated()]
        # Most proteins without a peptide are easy, and need not be met in every pass.
        hard = rows.membrane | (rows.set.eq("signalp6") & ~rows.organism.isin(EUKARYOTES))
        often = np.where(rows.signal == "none", np.where(hard, 0.6, 0.25), 1)
        return rows.assign(weight=rows.trust * often, peptide=_by_residue(rows))


def _by_residue(rows: pd.DataFrame) -> list[str]:
    """The peptide's letter up to the site, and one for the residue after it; '' without a site."""

    def letters(kind: str, site: int, length: int) -> str:
        peptide = LETTERS[kind] * site + ("!" if "lipo" in kind else "^") * bool(site)
        return peptide.ljust(length, ".")[:length] if site or kind == "none" else ""

    return [*map(letters, rows.signal, rows.cleavage, rows.sequence.str.len())]


def _stubs(starts: pd.DataFrame) -> pd.DataFrame:
    """Proteins of a few residues, which no set has, and which must get no peptide."""
    rows = starts[starts.signal == "none"].sample(600, random_state=0)
    stubs = [sequence[: 2 + number % 24] for number, sequence in enumerate(rows.sequence)]
    return rows.assign(sequence=stubs, missing_end=False, trust=0.5).rename("{}-stub".format)


def _from_relatives(starts: pd.DataFrame, pool: pd.DataFrame, hits: pd.DataFrame) -> pd.DataFrame:
    """Each protein takes the label of its best relative, if as many residues precede the match."""
    hits = hits[hits["query"].isin(starts.index) & hits.target.isin(pool.index)]
    hits = hits.drop_duplicates("target").set_index("target")
    source, rows = starts.loc[hits["query"]].set_axis(hits.index), pool.loc[hits.index]
    organelle = source.signal.map(ORGANELLES).fillna("")
    alike = (hits.qstart - hits.tstart).abs() <= np.where(organelle == "", 10, 25)
    alike &= hits.fident >= 0.35
    alike &= organelle == rows.location.str.extract("(Mitochondrion|Plastid)")[0].fillna("")
    alike &= source.organism.isin(EUKARYOTES) == rows.organism.isin(EUKARYOTES)
    alike &= (source.signal != "none") | (hits.qstart <= 20)
    rows = rows[alike].assign(signal=source.signal, membrane=source.membrane)
    sites = [
        _aligned_site(source.loc[one], hits.loc[one], rows.sequence[one]) for one in rows.index
    ]
    return rows.assign(cleavage=sites)


def _aligned_site(source: pd.Series, hit: pd.Series, sequence: str) -> int:
    """The relative's cleavage site, if it is aligned without a gap and still looks like one."""
    marks = ("." * (source.cleavage - 3) + "321+").ljust(START, ".")
    site = carry_over(marks, hit, len(sequence), "?").find("321+") + 3
    if not source.cleavage or site < 3:
        return 0
    if "lipo" in source.signal:
        return site * (sequence[site] == "C")
    small = sequence[site - 1] in "AGSC" + source.sequence[source.cleavage - 1]
    return site * (small or source.signal in ("mitochondrial", "plastid"))


def _guess(pool: pd.DataFrame) -> pd.Series:
    """A label where the location and the composition of the start settle it, and else ''.

    Proteins of the nucleus and cytoplasm with the same composition are taken too, so that the
    network must find more than the rule.
    """
    start, place = pool.sequence.str[:30], pool.location
    eukaryotic, inside = pool.organism.isin(EUKARYOTES), place.str.fullmatch(_INSIDE)
    acidic = start.str[:20].str.count("[DE]")
    oily = pool.sequence.str[:40].str.contains("[^DEKRNQHP]{17}")
    core = pool.sequence.str[:35].str.contains("[^DEKRNQH]{10}")
    open_to_import = eukaryotic & ~oily & (pool.sequence.str.len() > 70)
    basic = open_to_import & (acidic == 0) & (start.str.count("[RK]") >= 3)
    basic &= start.str.count("R") >= 2
    small = open_to_import & (acidic <= 1) & (start.str.count("[SAT]") >= 9)
    polytopic = pool.membrane & (pool.sequence.str[40:].str.count("[^DEKR]{19,30}") >= 4)
    exported = place.isin(["Periplasm", "Outer membrane"]) & core
    sample = pd.util.hash_pandas_object(pool.sequence, index=False) % 100
    labels = [
        (eukaryotic & inside & (basic | small | core), "none"),
        (~eukaryotic & inside & (core | (sample < 6)), "none"),
        (~eukaryotic & (place == "Cell membrane") & polytopic & (sample < 40), "none"),
        (~eukaryotic & exported & ~pool.sequence.str[:35].str.contains("C|RR"), "sec"),
        (basic & (place == "Mitochondrion"), "mitochondrial"),
        (small & (place == "Plastid"), "plastid"),
    ]
    return pd.Series("", pool.index).case_when(labels)
