"""MMseqs2 as a search engine."""

import glob
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from protloc import ALPHABET, Context, Engine, Hits, Profile, Proteins, Search, param
from protloc_plugins.engines.databases import prepared
from protloc_plugins.engines.hit_tables import as_hits, parse_hit
from protloc_plugins.engines.programs import number_of, run, scratch_folder, write_numbered_fasta

_QUERIES_A_RUN = 2048
"""Each run indexes the database anew, but an interrupted job keeps only its finished runs."""


@attrs.frozen
class Mmseqs(Engine):
    """Runs `mmseqs search`, the quickest engine for many queries against a large database.

    It needs MMseqs2 (Debian: mmseqs2). Each search has a fixed cost of a few seconds.
    """

    sensitivity: float = param(5.7, "MMseqs2's -s: 1 is fast, 7.5 thorough.", at_least=1, at_most=9)

    @property
    def external(self) -> bool:
        return True

    def version(self) -> str:
        return run("mmseqs", "version").strip()

    def hits(self, queries: Proteins, targets: Proteins, search: Search, context: Context) -> Hits:
        with prepared(targets, "mmseqs", _index, context) as path, scratch_folder() as folder:
            return as_hits(map(parse_hit, self._search(queries, path, search, folder, context)))

    def profiles(
        self, queries: Proteins, database: Proteins | Path, search: Search, context: Context
    ) -> Iterator[tuple[int, Profile | None]]:
        with prepared(database, "mmseqs", _index, context) as path:
            for first in range(0, len(queries), _QUERIES_A_RUN):
                batch = queries[first : first + _QUERIES_A_RUN]
                found = self._profiles(batch, path, search, context)
                yield from ((first + row, found.get(row)) for row in range(len(batch)))

    def _profiles(
        self, queries: Proteins, database: Path, search: Search, context: Context
    ) -> dict[int, Profile]:
        with scratch_folder() as folder:
            lines = self._search(queries, database, search, folder, context)
            matched = {number_of(line.partition("\t")[0]) for line in lines}
            if not matched:
                return {}
            # Masking and bias correction serve a further search, but would distort features.
            plain = "--comp-bias-corr", 0, "--threads", context.jobs
            limits = "-e", search.evalue, "--e-profile", search.evalue, "--mask-profile", 0
            files = "db", "target", "result", "profile"
            run("mmseqs", "result2profile", *files, *limits, *plain, folder=folder)
            run("mmseqs", "profile2pssm", "profile", "pssm", *plain, *_room(queries), folder=folder)
            found = _parse_profiles((folder / "pssm").read_text(encoding="ascii"))
        return {row: found[row] for row in matched}

    def _search(
        self, queries: Proteins, database: Path, search: Search, folder: Path, context: Context
    ) -> list[str]:
        """Make the databases `db` of queries and `result` in `folder`, and list the hits."""
        # MMseqs2 passes paths through shell scripts unquoted, so it sees only plain links.
        for ending in ("", ".*", "_h", "_h.*"):
            for file in database.parent.glob(glob.escape(database.name) + ending):
                (folder / f"target{file.name.removeprefix(database.name)}").symlink_to(file)
        write_numbered_fasta([queries], folder / "db.fasta")
        _index(folder)
        files, sizes = ("db", "target", "result"), ("--threads", context.jobs, *_room(queries))
        rounds = "--num-iterations", search.iterations, "-s", self.sensitivity, "-a"
        limits = "-e", search.evalue, "--e-profile", search.evalue
        run("mmseqs", "search", *files, "work", *rounds, *limits, *sizes, folder=folder)
        columns = "--format-output", "query,target,evalue,bits", "--threads", 1
        run("mmseqs", "convertalis", *files, "hits", *columns, folder=folder)
        return (folder / "hits").read_text(encoding="utf-8", errors="replace").splitlines()


def _index(folder: Path) -> None:
    run("mmseqs", "createdb", "db.fasta", "db", "--dbtype", 1, "--shuffle", 0, folder=folder)


def _room(queries: Proteins) -> tuple[object, ...]:
    return "--max-seq-len", max(65535, int(queries.lengths.max()) + 2)


def _parse_profiles(text: str) -> dict[int, Profile]:
    """Profiles by the query's row: they come in any order, under the consensus residues."""
    profiles = {}
    for record in text.split("Query profile of sequence ")[1:]:
        row, header, *lines = record.splitlines()
        columns = [header.split().index(residue) for residue in ALPHABET]
        profiles[int(row)] = np.loadtxt(lines, np.int8, usecols=columns, ndmin=2)
    return profiles
