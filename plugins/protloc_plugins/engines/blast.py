"""NCBI BLAST+ as a search engine."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from protloc import Context, Engine, Hits, Profile, Proteins, Search, param
from protloc_plugins.engines.databases import blast_name, prepared
from protloc_plugins.engines.hit_tables import Hit, as_hits, parse_hit
from protloc_plugins.engines.programs import numbered_fasta, run, scratch_folder
from protloc_plugins.profiles.pssm_files import read_pssm

_QUERIES_A_RUN = 32


@attrs.frozen
class Blast(Engine):
    """Runs blastp, or psiblast for profiles and for more than one round.

    It needs NCBI BLAST+ (Debian: ncbi-blast+). All but the E-value and the number of rounds are
    BLAST's defaults. A profile is that of psiblast -out_ascii_pssm: the one with which the last
    round searched. After a single round, it is built from that round's hits.
    """

    after_last_round: bool = param(False, "Build the profile from the last round's hits instead.")

    @classmethod
    def upgrade(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {"after_last_round": True, **fields}

    @property
    def external(self) -> bool:
        return True

    def version(self) -> str:
        return run("psiblast", "-version").partition("\n")[0]

    def hits(self, queries: Proteins, targets: Proteins, search: Search, context: Context) -> Hits:
        program = "blastp" if search.iterations == 1 else "psiblast"
        options = _rounds(search) if program == "psiblast" else ("-evalue", search.evalue)
        table = "-outfmt", "7 qseqid stitle evalue bitscore", "-max_hsps", 1

        def find(first: int, context: Context) -> list[Hit]:
            given = numbered_fasta(queries[first : first + _QUERIES_A_RUN], first)
            return _last_rounds(
                run(program, "-db", blast_name(path), *options, *table, given=given)
            )

        with prepared(targets, "blast", _index, context) as path:
            here = context.local  # other machines lack the temporary files
            found = here.map(find, range(0, len(queries), _QUERIES_A_RUN), "Searching with BLAST")
        return as_hits(hit for part in found for hit in part)

    def profiles(
        self, queries: Proteins, database: Proteins | Path, search: Search, context: Context
    ) -> Iterator[tuple[int, Profile | None]]:
        output = ["-out_ascii_pssm", "pssm", "-outfmt", "6 evalue"]
        if self.after_last_round or search.iterations == 1:
            output.append("-save_pssm_after_last_round")

        # psiblast keeps only its last query's PSSM, and writes none without hits.
        def build(row: int, context: Context) -> tuple[int, Profile | None]:
            arguments = "-db", blast_name(path), *_rounds(search), *output
            with scratch_folder() as folder:
                run("psiblast", *arguments, folder=folder, given=numbered_fasta(queries[row]))
                pssm = folder / "pssm"
                return row, read_pssm(pssm).scores if pssm.exists() else None

        with prepared(database, "blast", _index, context) as path:
            yield from context.local.stream(build, range(len(queries)))


def _index(folder: Path) -> None:
    # Version 4 is plain files, where version 5 maps a huge address range and takes locks.
    options = "-dbtype", "prot", "-blastdb_version", 4
    run("makeblastdb", "-in", "db.fasta", "-out", "db", *options, folder=folder)


def _rounds(search: Search) -> tuple[object, ...]:
    evalue = search.evalue
    return "-num_iterations", search.iterations, "-evalue", evalue, "-inclusion_ethresh", evalue


def _last_rounds(table: str) -> list[Hit]:
    """The hits of each query's last round, from a table with comment lines."""
    latest: dict[str, list[Hit]] = {}
    current: list[Hit] = []
    for line in table.splitlines():
        if line.startswith("# Query:"):
            current = latest[line] = []
        elif "\t" in line:
            current.append(parse_hit(line))
    return [hit for hits in latest.values() for hit in hits]
