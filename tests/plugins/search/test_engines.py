import gzip
import subprocess

import numpy as np
import pytest

import protloc
from families import family, fasta, protein, relative
from protloc import Context, Search, UserError
from protloc_plugins.engines.databases import Database
from protloc_plugins.engines.programs import run
from protloc_plugins.profiles.log_odds import single_sequence_profile
from protloc_plugins.profiles.pssm_files import read_pssm

ENGINES = "embedded", "hmmer", "blast", "mmseqs"
TARGETS = [*family(1), *family(2), *(protein(n) for n in range(10, 30))]
LONG_ID = "sp|P1|" + "a::b/(+)" * 40


def stepping_stones():
    """A protein that shares no residue with protein(1), and then relatives of both."""
    step = relative(protein(1), 0.45, 7)
    far = "".join(s if s != q else "A" for q, s in zip(protein(1), step, strict=True))
    return [far, step, *(relative(step, 0.8, n) for n in range(4))]


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "my databases" / "small one.fasta.gz"
    path.parent.mkdir()
    path.write_bytes(gzip.compress(fasta(TARGETS, LONG_ID).encode()))
    return path


@pytest.mark.parametrize("engine", ENGINES)
def test_each_query_finds_its_family_and_nothing_else(engine, need):
    queries = protloc.read({LONG_ID: protein(2), "none": protein(99), "-x": protein(1), "m": "M"})
    hits = need(engine).hits(queries, protloc.read(TARGETS), Search(0.001, 2), Context(jobs=2))
    expected = [(0, n) for n in range(4, 8)] + [(2, n) for n in range(4)]
    assert sorted(zip(hits.queries.tolist(), hits.targets.tolist(), strict=True)) == expected
    assert hits.evalues.max() < 1e-20 and hits.bits.min() > 100


@pytest.mark.parametrize("engine", ENGINES)
def test_profiles_take_long_ids_spaces_and_a_query_without_hits(
    engine, need, database, fresh_cache, monkeypatch
):
    need(engine)
    (temporary := database.parent / "temporary files").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    with_unknown = protein(1)[:70] + "X" + protein(1)[71:]
    queries = {LONG_ID: protein(2), "none": protein(99), "x": with_unknown, "again": protein(2)}
    settings = {"engine": engine, "database": database, "scaling": "raw", "iterations": 1}
    found = protloc.encode("pssm-composition", queries, **settings)
    assert found.ids == list(queries)
    assert found.notes == {1: "no hits, so a BLOSUM62 profile"}
    assert np.array_equal(found.values[0], found.values[3])
    by_residue = found.values.reshape(4, 20, 20)
    assert (by_residue.argmax(axis=2) == np.arange(20)).all(), "each residue likes itself best"
    share_of_w = protein(99).count("W") / 150
    assert by_residue[1, 18, 18] == pytest.approx(11 * share_of_w)
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("engine", ENGINES)
def test_a_profile_learns_what_the_family_has_at_a_position(engine, need):
    query = protein(1)[:75] + "G" + protein(1)[76:]
    relatives = [one[:75] + "W" + one[76:] for one in family(1, 12, 0.6)]
    built = need(engine).profiles(
        protloc.read([protein(99), query]), protloc.read(relatives), Search(), Context()
    )
    profiles = dict(built)
    assert profiles[0] is None
    assert profiles[1].shape == (150, 20)
    assert protloc.ALPHABET[profiles[1][75].argmax()] == "W"


@pytest.mark.parametrize("engine", ["embedded", "hmmer", "blast"])
def test_a_second_round_reaches_a_relative_of_the_relatives(engine, need):
    arguments = protloc.read([protein(1)]), protloc.read(stepping_stones())
    assert 0 not in need(engine).hits(*arguments, Search(0.001, 1), Context()).targets
    assert 0 in need(engine).hits(*arguments, Search(0.001, 3), Context()).targets


def test_the_prefilter_keeps_the_hits_and_their_evalues():
    queries, targets = protloc.read([protein(1), protein(99), protein(2)]), protloc.read(TARGETS)
    whole, filtered = (
        protloc.create("hmmer", prefilter=on).hits(queries, targets, Search(), Context())
        for on in (False, True)
    )
    assert np.array_equal(whole.targets, filtered.targets) and len(whole.targets) == 8
    assert np.array_equal(whole.evalues, filtered.evalues)


def test_hmmer_searches_a_long_protein_in_pieces():
    long = protein(1, 4500)
    queries, targets = protloc.read([long]), protloc.read([relative(long[:1000], 0.7)])
    [(_, profile)] = protloc.create("hmmer").profiles(queries, targets, Search(), Context())
    alone = single_sequence_profile(queries.codes[:4500])
    assert np.array_equal(profile[1000:], alone[1000:])
    assert not np.array_equal(profile[:1000], alone[:1000])


def prepare(format, folder):
    (folder / "in.fasta").write_text(fasta(TARGETS))
    command = {
        "blast": ["makeblastdb", "-in", "in.fasta", "-dbtype", "prot", "-out", "db"],
        "mmseqs": ["mmseqs", "createdb", "in.fasta", "db", "--shuffle", "0"],
    }[format]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "db"


@pytest.mark.parametrize("format", ["blast", "mmseqs"])
def test_a_prepared_database_serves_other_engines_as_its_fasta_does(format, need, database):
    need(format), need("blast")
    path = prepare(format, database.parent)
    assert Database.at(path).format == format
    for engine in ("hmmer", "blast"):
        prepared, plain = (
            protloc.encode("pssm-mean", [protein(1)], engine=engine, database=source)
            for source in (path, database)
        )
        assert np.array_equal(prepared.values, plain.values) and not prepared.notes


def test_a_blast_alias_is_known_by_its_volumes(need, database):
    need("blast")
    volume = prepare("blast", database.parent)
    volume.with_name("all.pal").write_text('TITLE all\nDBLIST "db"\n')
    alias = Database.at(volume.with_name("all"))
    assert [file.name for file in alias.files] == ["all.pal", "db.psq"]
    assert sum(map(len, alias.blocks())) == len(TARGETS)


@pytest.mark.parametrize(("engine", "package"), [("blast", "ncbi-blast"), ("mmseqs", "mmseqs2")])
def test_a_missing_program_is_named_with_its_package(engine, package, database, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UserError, match=f"apt install {package}"):
        protloc.encode("pssm-mean", [protein(1)], engine=engine, database=database)


def test_a_blast_database_beside_a_fasta_file_is_used_until_the_file_changes(
    need, tmp_path, fresh_cache
):
    need("blast")
    path = prepare("blast", tmp_path)
    path.write_text(fasta(family(99)))
    assert not protloc.encode("pssm-mean", [protein(99)], engine="blast", database=path).notes
    path.write_text(fasta(TARGETS))
    prepare("blast", tmp_path)
    assert not protloc.encode("pssm-mean", [protein(1)], engine="blast", database=path).notes
    assert len(list((fresh_cache / "databases").iterdir())) == 1


def test_a_blast_alias_is_known_by_its_list_of_ids_too(need, tmp_path, fresh_cache):
    need("blast")
    (tmp_path / "in.fasta").write_text(fasta(TARGETS, "id"))
    make = ["makeblastdb", "-in", "in.fasta", "-dbtype", "prot", "-parse_seqids", "-out", "db"]
    subprocess.run(make, cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "some.pal").write_text("TITLE some\nDBLIST db\nSEQIDLIST ids.txt\n")
    settings = {"engine": "blast", "database": tmp_path / "some"}
    (tmp_path / "ids.txt").write_text("id0\nid1\n")
    trained = protloc.create("pssm-mean", **settings)
    assert not trained.encode(protloc.read([protein(1)]), Context()).notes
    (tmp_path / "ids.txt").write_text("id4\nid5\n")
    assert protloc.encode("pssm-mean", [protein(1)], **settings).notes
    with pytest.raises(UserError, match="not the database that was used in training"):
        trained.encode(protloc.read([protein(1)]), Context())


def test_a_database_and_an_aliass_volumes_are_found_through_blastdb(need, database, monkeypatch):
    need("blast")
    volume = prepare("blast", database.parent)
    monkeypatch.chdir(database.parents[1])
    (database.parents[1] / "all.pal").write_text("TITLE all\nDBLIST db\n")
    monkeypatch.setenv("BLASTDB", f"/absent:{volume.parent}")
    for engine in ("blast", "hmmer"):
        assert not protloc.encode("pssm-mean", [protein(1)], engine=engine, database="db").notes
    assert Database.at(database.parents[1] / "all").files[1] == volume.with_suffix(".psq")


def test_blast_profiles_are_those_of_plain_psiblast(need, tmp_path):
    engine, path = need("blast"), tmp_path / "in.fasta"
    path.write_text(fasta(stepping_stones()))
    run("makeblastdb", "-in", path, "-dbtype", "prot", folder=tmp_path)
    plain = "-db", path, "-num_iterations", 2, "-out_ascii_pssm", "pssm"
    run("psiblast", *plain, folder=tmp_path, given=fasta([protein(1)]))
    arguments = protloc.read([protein(1)]), path, Search(0.001, 2), Context()
    [(_, profile)] = engine.profiles(*arguments)
    assert np.array_equal(profile, read_pssm(tmp_path / "pssm").scores)
    [(_, later)] = protloc.create("blast", after_last_round=True).profiles(*arguments)
    assert not np.array_equal(profile, later)


def test_the_embedded_engine_gives_blasts_bits_and_leaves_the_rest_to_blosum62(need, labelled):
    query = next(one for one in labelled.proteins.sequences() if len(one) >= 400)[:400]
    queries, targets = protloc.read([query]), protloc.read([relative(query[:200], 0.6), *TARGETS])
    ours, theirs = (
        need(name).hits(queries, targets, Search(), Context()) for name in ("embedded", "blast")
    )
    assert ours.targets.tolist() == theirs.targets.tolist() == [0]
    assert ours.bits == pytest.approx(theirs.bits, rel=0.1)
    [(_, profile)] = need("embedded").profiles(queries, targets, Search(), Context())
    alone = single_sequence_profile(queries.codes[:400])
    assert np.array_equal(profile[210:], alone[210:])
    assert not np.array_equal(profile[:200], alone[:200])
