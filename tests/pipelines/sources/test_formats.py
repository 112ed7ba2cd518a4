import json
import lzma

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipelines.errors import InputError, UsageError
from pipelines.records import Record
from pipelines.sources.pmid_lists import read_pmids
from pipelines.sources.reading import read_entries

TITLE, ABSTRACT = "Café study", "One, two; three."
ROW = {"pmid": 12, "title": TITLE, "abstract": ABSTRACT}
BIOC = {"id": "12", "passages": [{"infons": {}, "text": TITLE}, {"sentences": [{"text": ABSTRACT}]}]}


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_entries(str(tmp_path / name), name))

    return read


def parquet(**columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue().to_pybytes()


SAME_RECORD = {
    "plain.jsonl": json.dumps(ROW),
    "windows.jsonl": "\ufeff\r\n"
    + json.dumps({"PMID": "12", "Title": TITLE, "Abstract": ABSTRACT})
    + "\r\n\r\n",
    "packed.JSONL.XZ": lzma.compress(json.dumps(ROW).encode()),
    "array.json": json.dumps([ROW]),
    "indented.json": json.dumps(ROW, indent=2),
    "plain.csv": f'pmid,title,abstract\n12,{TITLE},"{ABSTRACT}"\n',
    "excel.csv": f'\ufeffMy search;;\r\n;;\r\nAbstract; PubMed ID ;TITLE\r\n"{ABSTRACT}";12.0;{TITLE}\r\n;;\r\n',
    "tabs.txt": f"PMID\tTitle\tAbstract\t\n12\t{TITLE}\t{ABSTRACT}\t\n",
    "table.parquet": parquet(PMID=[12.0], Title=[TITLE], abstract=[ABSTRACT], other=[1]),
    "export.nbib": f"\r\nPMID- 12\r\nTI  - {TITLE}\r\nAB  - BACKGROUND AND AIMS: One, \r\n      two; three.\r\n",
    "medline.txt": f"PMID- 12\nTI  - {TITLE}\n\nAB  - {ABSTRACT}\n",
    "old mac.txt": f"\rPMID- 12\rTI  - {TITLE}\rAB  - {ABSTRACT}\r",
    "pubtator.txt": f"12|t|{TITLE}\n12|a|{ABSTRACT}\n12\t0\t4\tCafé\tChemical\t-\n",
    "bioc.json": json.dumps({"documents": [BIOC]}, indent=1),
    "pubtator3.json": json.dumps({"PubTator3": [BIOC]}),
    "bioc.xml": f"<collection><document><id>12</id><passage><text>{TITLE}</text><annotation><text>x</text>"
    f"</annotation></passage><passage><text>{ABSTRACT}</text></passage></document></collection>",
}


@pytest.mark.parametrize("name", SAME_RECORD)
def test_every_format_gives_the_same_record(read, name):
    (record,) = read(name, SAME_RECORD[name])
    assert (record.doc_id, record.pmid, record.passage.text) == ("12", 12, f"{TITLE} {ABSTRACT}")
    assert record.passage.section_ends[0] == len(TITLE)


def test_pmids_as_spreadsheets_write_them(read):
    *records, ambiguous = read(
        "a.csv", "pmid;text\n3,456,789;A\n3.456.789;A\n3\u00a0456\u00a0789;A\n12.000;A\n"
    )
    assert ([record.pmid for record in records], ambiguous.location) == ([3456789] * 3, "line 5")


def test_medline_fields(read):
    (record,) = read(
        "a.nbib",
        "PMID- 3\nDP  - 1998 Dec\nTI  - T\nLID - S1 [pii]\nLID - 10.1/x [doi]\n"
        "AB  - AIM: See. COPD: a cause. RESULTS: Saw.\nPT  - Retracted Publication\nJT  - Gut\n",
    )
    assert (record.year, record.doi, record.journal, record.retracted) == (1998, "10.1/x", "Gut", True)
    assert record.passage.text == "T See. COPD: a cause. Saw."


def test_prose_is_one_record(read):
    (record,) = read("notes.txt", "Title, abstract\n\nSome prose.\n")
    assert (record.doc_id, record.pmid, record.passage.text) == (
        "notes.txt",
        None,
        "Title, abstract\n\nSome prose.",
    )


def test_own_ids_have_no_pmid(read):
    records = read(
        "a.jsonl", '{"id": 7, "text": "A."}\n{"pmid": null, "id": "007", "title": "B", "abstract": null}'
    )
    assert [(r.doc_id, r.pmid, r.passage.text) for r in records] == [("7", None, "A."), ("007", None, "B")]


def test_bad_lines_are_rejected_one_by_one(read):
    bad = [
        '{"pmid": 1, "ti',
        "[1]",
        '{"title": "x"}',
        '{"pmid": "PMC1", "title": "x"}',
        '{"id": "a", "abstract": 5}',
    ]
    bad += ['{"id": "b", "body": "x"}', "[" * 100_000, '{"id": "c", "title": "\\ud800"}']
    first, *rejected, last = read("a.jsonl", "\n".join([json.dumps(ROW), *bad, json.dumps(ROW)]))
    assert first == last
    assert [entry.location for entry in rejected] == [f"line {n}" for n in range(2, 2 + len(bad))]


def test_a_row_with_unquoted_commas_is_rejected(read):
    rejected, record = read("a.csv", 'id,title,abstract\n1,A,one, two\n2,B,"one,\ntwo"\n')
    assert (rejected.location, record.passage.text) == ("line 2", "B one,\ntwo")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("site.csv", "\ufeffPMID,Title,Authors\n1,A,B\n", "--pmids"),
        ("site.txt", "1. Gut. 2016.\n\nTitle.\n\nText.\n\nPMID: 5 [Indexed for MEDLINE]\n", "--pmids"),
        ("list.txt", "123\n456\n", "--pmids"),
        ("a.csv", "title,abstract\nA,B\n", "no pmid or id"),
        ("a.csv", "id,abstract,Abstract\n1,A,B\n", "several columns"),
        ("a.csv", 'id,abstract\n1,"never closed\n2,B\n', "line 2"),
        ("a.csv", "id,abstract\n1,café\n".encode("latin-1"), "UTF-8"),
        ("a.txt", "Some text".encode("utf-16"), "UTF-8"),
        ("a.json", '[{"id": 1,', "malformed JSON"),
        ("a.parquet", parquet(id=[1], name=["x"]), "no abstract"),
        ("a.parquet", parquet(id=[1], text=["x"])[:-9], "can't be read"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_unusable_files_give_their_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    "content",
    [
        "5\n12\n\n5\n",
        "PMID: 12, 5 # mine\n",
        '\ufeffPMID,Title\r\n"12","A, 77"\r\n5,B\r\n',
        "Search of 2020\nTitle;pmid\nA;12\nB;5\n;\n",
        "1. Gut. 2016.\n\nPMID: 12 [Indexed for MEDLINE]\n\n2. Gut.\nPMID: 5\n",
        "https://pubmed.ncbi.nlm.nih.gov/12/\n5",
    ],
)
def test_pmid_lists(tmp_path, content):
    (tmp_path / "ids").write_bytes(content.encode())
    assert read_pmids(str(tmp_path / "ids")) == [5, 12]


def test_a_bad_pmid_names_its_line(tmp_path):
    (tmp_path / "ids").write_text("5\nPMC77\n")
    with pytest.raises(UsageError, match="line 2: 'PMC77'"):
        read_pmids(str(tmp_path / "ids"))


REAL_COUNTS = {
    "pubmed20n0014.xml.gz": 30_000,
    "pubmed21n1298_part1.xml.gz": 7_567,
    "pubmed21n1298_part2.xml.gz": 9_032,
    "pubmed20n1015.xml.gz": 756,
    "pubmed22n1114.xml.gz": 33,
    **{f"pubmed{n}.xml.gz": 30 for n in ("22n1115", "24n1219", "24n1220", "26n1334", "26n1335")},
    "pubmedsample18n0001.xml.gz": 177,
    "medsamp2017.xml.gz": 95,
    "medline16n0902.xml.gz": 604,
    **dict.fromkeys(["alzheimer_2025_a.xml.gz", "alzheimer_2025_b.xml.gz", "no_doctype_100.xml.gz"], 100),
    "web_2018_with_books.xml.gz": 214,
    "web_2019_orthopaedics.xml.gz": 292,
    "covid_2020.xml.gz": 180,
    "web_2015.xml.gz": 176,
    **dict.fromkeys(["book_20301577.xml", "biopython_result1.txt", "biopython_result3.txt"], 1),
    **dict.fromkeys(["pubtator3_20516115.bioc.json", "pubtator3_22663011.bioc.json"], 1),
    **dict.fromkeys(["pubtator_central_2020.bioc.xml.gz", "pubtator_central_2020.txt.gz"], 132),
    "biopython_result2.txt": 4,
    "citations_2019.nbib": 92,
    "pubmed-butyrylcho-set.txt": 100,
    "pubmed-immunopsyc-set.nbib": 131,
    "bioconcepts2pubtator_offsets.sample.gz": 651,
}


@pytest.mark.parametrize("name", REAL_COUNTS)
def test_real_files_give_their_record_counts(data, name):
    (path,) = (data / "pubmed").rglob(name)
    kinds = [type(entry).__name__ for entry in read_entries(str(path), name)]
    assert (kinds.count(Record.__name__), kinds.count("Rejection")) == (REAL_COUNTS[name], 0)


@pytest.mark.parametrize(
    ("name", "count"),
    [("asreview_pubmed.csv", 10), ("csv-butyrylcho-set.csv", 50), ("abstract-butyrylcho-set.txt", 100)],
)
def test_real_exports_without_usable_abstracts_go_to_pmids(data, name, count):
    (path,) = (data / "pubmed").rglob(name)
    with pytest.raises(InputError, match="--pmids"):
        list(read_entries(str(path), name))
    assert len(read_pmids(str(path))) == count
