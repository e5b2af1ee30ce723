import gzip
import io
import zipfile

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import AfterPosition, BeforePosition, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord
from openpyxl import Workbook

import protloc
from protloc import UserError
from protloc.io.containers import unpacked_size

A, B = "MKTAYIAKQRQISFVKSHFSRQ", "LEERLGLIEVQAPILSRVGDGTQ"
FASTA = f">a first\n{A}\n>b second\n{B}\n"


def read(content):
    return protloc.read(io.BytesIO(content.encode() if isinstance(content, str) else content))


def pairs(proteins):
    return list(zip(proteins.ids, proteins.sequences(), strict=True))


def ends(proteins):
    return list(zip(proteins.trait("missing_start"), proteins.trait("missing_end"), strict=True))


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(**sheets):
    book, content = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def genome(form):
    def cds(start, end, strand, **said):
        said = {key: [value] for key, value in said.items()}
        return SeqFeature(SimpleLocation(start, end, strand), "CDS", qualifiers=said)

    features = [
        cds(0, 69, 1, protein_id="a", gene="cox4", product="oxidase", translation=A),
        cds(70, 90, 1, locus_tag="broken", pseudo=""),
        cds(91, AfterPosition(160), -1, locus_tag="b", translation=B),
    ]
    dna = Seq("ACGT" * 40)
    return SeqRecord(dna, "X1.1", "X1", "", [], features, {"molecule_type": "DNA"}).format(form)


@pytest.mark.parametrize(
    ("description", "sequence", "expected"),
    [
        ("ORF type:complete len:23", B, (False, False)),
        ("ORF type:5prime_partial", A, (True, False)),
        ("ORF type:3prime_partial", A, (False, True)),
        ("ORF type:internal", A, (True, True)),
        ("# 2 # 169 # 1 # ID=1_1;partial=10;start_type=Edge", A, (True, False)),
        ("# 2 # 169 # -1 # ID=1_1;partial=10;start_type=ATG", A, (False, True)),
        ("# 2 # 169 # -1 # ID=1_1;partial=00;start_type=ATG", A, (False, False)),
        ("Albumin (Fragment) OS=Mus", B, (True, False)),
        ("Albumin (Fragments) OS=Mus", A, (False, True)),
        ("kinase, partial [Mus musculus]", B, (True, False)),
        ("cytochrome b, partial (mitochondrion) [Mus musculus]", B, (True, False)),
        ("[gene=x] [partial=5'] [location=<1..90]", A, (True, False)),
        ("[gene=x] [location=complement(<1..90)]", A, (False, True)),
        ("DNA fragmentation factor; partially rescues it", B, (False, False)),
    ],
)
def test_a_header_says_which_end_is_missing(description, sequence, expected):
    proteins = read(f">a {description}\n{sequence}\n")
    assert (proteins.trait("description")[0], ends(proteins)[0]) == (description, expected)
    assert ("partial" in proteins.trait("note")[0]) == any(expected)


@pytest.mark.parametrize("form", ["genbank", "embl"])
def test_a_genome_gives_the_translations_of_its_genes(form):
    proteins = read(genome(form))
    assert pairs(proteins) == [("a", A), ("b", B)]
    assert (proteins.trait("description")[0], ends(proteins)[1]) == ("cox4 oxidase", (True, False))


def test_a_cut_off_entry_is_a_bad_record():
    whole = genome("genbank")
    proteins = read(whole + whole[:600])
    assert pairs(proteins) == [("a", A), ("b", B), ("X1", "")]
    assert f"line {whole.count(chr(10)) + 1}: the entry is cut off" in proteins.trait("note")[2]


def test_a_genome_without_genes_is_refused():
    with pytest.raises(UserError, match="without a translated CDS"):
        read(SeqRecord(Seq("ACGT" * 9), "X", annotations={"molecule_type": "DNA"}).format("gb"))


def test_genpept_gives_its_own_sequence():
    entry = SeqRecord(Seq(B), "NP_1.1", "NP_1", "kinase, partial [Mus]")
    entry.annotations["molecule_type"] = "protein"
    entry.features = [SeqFeature(SimpleLocation(BeforePosition(0), AfterPosition(23)), "Protein")]
    proteins = read(entry.format("genbank"))
    assert (pairs(proteins), ends(proteins)) == ([("NP_1.1", B)], [(True, True)])


def test_a_uniprot_entry_gives_its_names_and_locations():
    entry = f"""ID   KIN_MOUSE               Reviewed;          22 AA.
AC   P12345; Q00001;
DE   RecName: Full=Kinase {{ECO:0000305}};
DE   Flags: Fragment;
GN   Name=Kin1;
CC   -!- SUBCELLULAR LOCATION: Nucleus, nucleolus. Mitochondrion inner
CC       membrane; Peripheral membrane protein.
FT   NON_TER         1
SQ   SEQUENCE   22 AA;  2600 MW;  0000000000000000 CRC64;
     {A[:10]} {A[10:20]} {A[20:]}
//
"""
    data = protloc.read_labelled(io.StringIO(entry))
    assert (pairs(data.proteins), ends(data.proteins)) == ([("P12345", A)], [(True, False)])
    assert data.proteins.trait("description")[0] == "KIN_MOUSE Kinase Kin1"
    assert data.labels.names() == ["Mitochondrion;Nucleus"]


def test_real_flat_files_agree_with_other_readings_of_them(shared):
    folder = shared / "inputs" / "formats"
    fasta = protloc.read(shared / "inputs" / "fasta_wild" / "uniprot_multi.fasta")
    assert protloc.read(folder / "uniprot.dat").sequences() == fasta.sequences()
    plasmid = SeqIO.read(folder / "plasmid.gbff", "genbank")
    genes = [one.extract(plasmid.seq) for one in plasmid.features if one.type == "CDS"]
    translated = [str(gene.translate(table=11, cds=True)) for gene in genes]
    assert protloc.read(folder / "plasmid.gbff").sequences() == translated
    assert sum(map(any, ends(protloc.read(folder / "transdecoder.pep.gz")))) == 170


@pytest.mark.parametrize(
    "content",
    [
        f"a\t{A}\nb\t{B}\n",
        f"a {A}\nb  {B}\n",
        f"{A},a\n{B},b\n",
        f",gene,sequence\n0,a,{A}\n1,b,{B}\n",
        f'"","sequence"\n"a","{A}"\n"b","{B}"\n',
        f"id\tsequence\n1\ta\t{A}\n2\tb\t{B}\n",
        f'"sequence" "size"\n"a" "{A}" 22\n"b" "{B}" 23\n',
        f"Export,,\ncode,dna,chain\na,{'ATGGCC' * 9},{A}\nb,{'ATGCCA' * 9},{B}\n",
        f"name,protein\na,{A}\nb,{B}\n",
        workbook(notes=[["Made in May"]], data=[[], ["ID", "Sequence"], ["a", A], ["b", B]]),
        workbook(pasted=[[line] for line in FASTA.splitlines()]),
        zipped({"proteins": FASTA, "__MACOSX/._proteins": "\0"}),
        zipped({"x/p.faa.gz": gzip.compress(FASTA.encode()), "README.txt": "Some proteins."}),
        zipped(
            {
                "README.md": "> NCBI Datasets",
                "md5sum.txt": "0cc175b9c0f1b6a831c399e269772661  protein.faa",
                "ncbi_dataset/data/GCF_1.1/protein.faa": FASTA,
                "ncbi_dataset/data/GCF_1.1/genomic.gbff": genome("genbank"),
                "ncbi_dataset/data/GCF_1.1/cds_from_genomic.fna": ">a\n" + "ACGT" * 20,
            }
        ),
    ],
    ids=range(14),
)
def test_tables_workbooks_and_zips_read_as_the_fasta_does(content):
    proteins = read(content)
    assert (pairs(proteins), "source" in proteins.traits) == ([("a", A), ("b", B)], False)


def test_two_columns_of_proteins_are_not_chosen_between():
    with pytest.raises(UserError, match="among: heavy, light"):
        read(f"id,heavy,light\na1,{A},{B}\n")


def test_a_folder_is_its_sequence_files_and_rows_name_theirs(tmp_path, caplog):
    files = {"a.faa": FASTA, "b.fa": "", "c/d.gbk": genome("gb"), "e.fasta": ">x\n" + "ACGT" * 20}
    for name, text in {**files, "run.log": "done", ".hidden.fa": FASTA}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    expected = [str(tmp_path / name) for name in ("a.faa", "a.faa", "c/d.gbk", "c/d.gbk")]
    assert protloc.read(tmp_path).trait("source").tolist() == expected
    assert "b.fa is empty" in caplog.text
    assert "e.fasta holds DNA" in caplog.text
    assert len(protloc.read([tmp_path / "b.fa", tmp_path / "a.faa"])) == 2
    with pytest.raises(UserError, match="holds DNA"):
        protloc.read([tmp_path / "a.faa", tmp_path / "e.fasta"])
    with pytest.raises(UserError, match="is empty"):
        protloc.read([tmp_path / "b.fa", tmp_path / "b.fa"])


def test_compression_is_told_by_content_and_the_callers_file_stays_open(tmp_path):
    packed, plain = tmp_path / "a.fasta.gz", tmp_path / "b.fasta.gz"
    packed.write_bytes(gzip.compress(FASTA.encode()))
    plain.write_text(FASTA)
    assert len(protloc.read(plain)) == 2
    for file in (gzip.open(packed), gzip.open(packed, "rt"), packed.open("rb")):  # noqa: SIM115
        with file:
            assert (len(protloc.read(file)), file.closed) == (2, False)


def test_the_unpacked_size_counts_archives_within_archives_and_stops():
    content = zipped({"a.fa.gz": gzip.compress(b"M" * 5000), "b.fa": "M" * 700})
    assert unpacked_size(io.BytesIO(content), 10_000) == 5700
    assert 1000 < unpacked_size(io.BytesIO(content), 1000) < 2000


def test_a_workbook_holds_labels_too():
    labels = io.BytesIO(workbook(sheet=[["id", "label"], ["b", 0], ["a", 1]]))
    assert protloc.read_labelled(io.StringIO(FASTA), labels).labels.names() == ["1", "0"]


def test_a_label_that_is_merged_down_holds_for_each_row(tmp_path):
    book = Workbook()
    for row in (["label", "sequence"], ["x", A], [None, B], ["y", A + B]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "book.xlsx")
    assert protloc.read_labelled(tmp_path / "book.xlsx").labels.names() == ["x", "x", "y"]


def test_a_stray_cell_far_out_is_refused_before_it_fills_memory(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["XFD90000"] = "sequence", "stray"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(UserError, match="Delete stray cells"):
        protloc.read(tmp_path / "book.xlsx")
