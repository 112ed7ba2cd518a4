import json
import os

import apache_beam as beam
import duckdb
import pyarrow.parquet as pq
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from pipelines import ExtractRelations, steps
from pipelines.dataset.lock import locked
from pipelines.storage import Folder
from tests.support import servers
from tests.support.commands import REPOSITORY, TABLES, claims, ids, rows, tables
from tests.support.medline import (
    CHEESE,
    COUGH,
    DENIED,
    HEPATITIS,
    NOTHING,
    article,
    deletion,
    many_articles,
    write_xml,
)


@pytest.fixture
def source(tmp_path):
    texts = [COUGH, f"𝛼 {NOTHING} {CHEESE}", DENIED, NOTHING, ""]
    return write_xml(
        tmp_path / "in" / "a.xml.gz", *(article(pmid, text) for pmid, text in enumerate(texts, 1))
    )


def test_the_dataset(jre, source, out):
    ran = jre("mine", source, "-o", out, "--json")
    assert ran.status == 0
    assert claims(out) == [("1", "captopril", "cough"), ("2", "Listeria innocua", "raw milk")]
    assert claims(out, "negated") == [("3", "Warfarin", "hepatitis")]
    texts = {row["doc_id"]: row["text"] for row in rows(out, "documents")}
    assert [text is None for text in texts.values()] == [False, False, False, True, True]
    for row in rows(out, "relations") + rows(out, "negated"):
        text = texts[row["doc_id"]]
        for role in "subject", "object":
            assert text[row[f"{role}_start"] : row[f"{role}_end"]] == row[f"{role}_text"]
        assert text[row["evidence_start"] :] == row["evidence"]

    assert sorted(os.listdir(out)) == sorted(["_state", *TABLES])
    assert duckdb.sql(
        f"select count(*) from '{out}/relations/*.parquet' join '{out}/documents/*.parquet' using (doc_id)"
    ).fetchall() == [(2,)]
    file = pq.ParquetFile(out / "relations" / "part-00.parquet")
    assert file.schema_arrow.metadata[b"jre.format_version"] == b"1"
    assert file.metadata.row_group(0).column(0).compression == "ZSTD"

    assert [ran.summary[key] for key in ("records", "relations", "negated", "rejected")] == [5, 2, 1, 0]
    assert {"Read", "Screen", "Parse", "Write", "Merge"} < set(ran.summary["step_seconds"])
    assert json.loads((out / "_state" / "history.jsonl").read_text()) == ran.summary
    assert ran.stderr.startswith(f"mined {source}: 5 records\nMined 5 records")
    assert "\x1b" not in ran.stderr


def test_every_interface_gives_the_same_rows(jre, extractor, tmp_path, out):
    text = f"{COUGH} {DENIED} {CHEESE}"
    record = {"pmid": 9, "title": "", "abstract": text}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    jre("mine", tmp_path / "a.jsonl", "-o", out)
    mined = {table: rows(out, table) for table in ("relations", "negated")}
    assert [len(found) for found in mined.values()] == [2, 1]

    from_record = {"doc_id": "9", "pmid": 9, "year": None, "retracted": False}
    printed, (result,) = jre("extract", text, "--json").summary, extractor.extract([text])
    for table, found in mined.items():
        assert [row | from_record for row in printed[table]] == found
        assert [relation.as_row() | from_record for relation in getattr(result, table)] == found
    with beam.Pipeline(FnApiRunner()) as pipeline:
        assert_that(pipeline | beam.Create([record]) | ExtractRelations(), equal_to(mined["relations"]))


def test_the_transform_takes_texts_and_pairs():
    with beam.Pipeline(FnApiRunner()) as pipeline:
        found = (
            pipeline | beam.Create([COUGH, ("mine", DENIED)]) | ExtractRelations("ade", include_negated=True)
        )
        summary = found | beam.Map(lambda row: (row["doc_id"], row["object_text"], row["negated"]))
        assert_that(summary, equal_to([(None, "cough", False), ("mine", "hepatitis", True)]))


def test_the_demo_file(jre, out):
    assert jre("mine", REPOSITORY / "examples" / "invented.xml", "-o", out).status == 0
    found = [claim[1:] for claim in claims(out)]
    assert {("amiodarone", "interstitial pneumonitis"), ("Campylobacter jejuni", "broiler chickens")} < set(
        found
    )
    assert not {"atrial fibrillation", "pneumonia", "thrombocytopenia", "drinking water"} & {
        o for _, o in found
    }


def test_entities(jre, tmp_path, out):
    source = write_xml(tmp_path / "a.xml", article(1, "The price of metformin rose."))
    jre("mine", source, "-o", out, "--entities", "-m", "ade")
    assert [(row["text"], row["type"], row["start"]) for row in rows(out, "entities")] == [
        ("metformin", "Drug", 21)
    ]
    assert rows(out, "documents")[0]["text"][21:30] == "metformin"
    jre("mine", source, "-o", out, "--rebuild")
    assert not (out / "entities").exists()


def test_later_files_revise_and_delete_whatever_the_order(jre, tmp_path):
    old = write_xml(
        tmp_path / "pubmed26n0009.xml", article(1, COUGH), article(2, COUGH), article(3, COUGH, version=2)
    )
    new = write_xml(
        tmp_path / "pubmed26n0010.xml", article(1), article(3), article(4), article(4, HEPATITIS), deletion(2)
    )
    jre("mine", new, old, "-o", tmp_path / "one", "--workers", 3)
    for path in new, old:
        ran = jre("mine", path, "-o", tmp_path / "two")
    assert "replaced by a later record with the same id: 3." in ran.stderr
    assert tables(tmp_path / "one") == tables(tmp_path / "two")
    assert ids(tmp_path / "one") == ["1", "3", "4"]
    assert claims(tmp_path / "one") == [("3", "captopril", "cough"), ("4", "isoniazid", "hepatitis")]


def test_the_rows_do_not_depend_on_workers_or_repeated_bundles(jre, tmp_path):
    source = write_xml(tmp_path / "big.xml", *many_articles(1100))
    jre("mine", source, "-o", tmp_path / "one")
    jre("mine", source, "-o", tmp_path / "three", "--workers", 3, "--direct_runner_bundle_repeat", 1)
    assert tables(tmp_path / "one") == tables(tmp_path / "three")
    assert len(claims(tmp_path / "one")) == 22


def test_only_changed_content_is_mined_again(jre, source, out):
    jre("mine", source, "-o", out)
    source.touch()
    assert jre("mine", source.parent, "-o", out, "--json").summary["files_unchanged"] == 1
    write_xml(source, article(1, HEPATITIS))
    assert jre("mine", f"{source.parent}/*.gz", "-o", out).status == 0
    assert (ids(out), claims(out), claims(out, "negated")) == (["1"], [("1", "isoniazid", "hepatitis")], [])


def test_a_broken_file_is_named_and_the_rest_is_mined(jre, source, out):
    broken = write_xml(source.with_name("b.xml.gz"), *many_articles(1100, first=100))
    whole = broken.read_bytes()
    broken.write_bytes(whole[:-50])
    source.with_name("README.txt").write_text("Not input.")
    ran = jre("mine", source.parent, "-o", out)
    assert (ran.status, len(ids(out))) == (1, 5)
    assert f"not mined: {broken}: the compressed data is cut off" in ran.stderr
    assert [row["source"] for row in rows(out, "rejected")] == [str(broken)]

    broken.write_bytes(whole)
    assert (jre("mine", source.parent, "-o", out).status, len(ids(out)), rows(out, "rejected")) == (
        0,
        1105,
        [],
    )
    broken.write_bytes(b"")
    assert (jre("mine", source.parent, "-o", out).status, len(ids(out))) == (1, 1105)


def test_every_table_exists_when_nothing_could_be_mined(jre, tmp_path, out):
    (tmp_path / "a.xml").write_text("<html>")
    assert jre("mine", tmp_path / "a.xml", "-o", out).status == 1
    assert [len(found) for found in tables(out).values()] == [0, 0, 0, 1]


def break_on(monkeypatch, word, error):
    tokenize = steps.tokenize

    def failing(sentences):
        if any(word in text for text in sentences.texts):
            raise error
        return tokenize(sentences)

    monkeypatch.setattr(steps, "tokenize", failing)


def test_a_record_that_breaks_a_step_leaves_its_batch_unharmed(jre, source, out, monkeypatch):
    break_on(monkeypatch, "Listeria", IndexError("boom"))
    assert jre("mine", source, "-o", out).status == 1
    assert (ids(out), len(claims(out))) == (["1", "3", "4", "5"], 1)
    assert [(row["doc_id"], "boom" in row["reason"]) for row in rows(out, "rejected")] == [("2", True)]
    assert jre("mine", source, "-o", out).status == 1


@pytest.mark.parametrize(
    ("word", "error"), [("study", IndexError("boom")), ("Listeria", MemoryError("boom"))]
)
def test_a_fault_that_is_no_records_fails_the_run(jre, source, out, monkeypatch, word, error):
    break_on(monkeypatch, word, error)
    ran = jre("mine", source, "-o", out, "--json")
    assert (ran.status, ran.stderr.count("\n")) == (1, 1)
    assert "boom" in ran.summary["error"]


@pytest.mark.parametrize("option", [["-m", "ade"], ["--min-score", "0.99"], ["--entities"], ["--no-screen"]])
def test_other_settings_are_refused(jre, source, out, option):
    jre("mine", source, "-o", out)
    before = tables(out)
    ran = jre("mine", source, "-o", out, *option)
    assert (ran.status, "--rebuild" in ran.stderr, tables(out)) == (2, True, before)


def test_rebuild_replaces_the_tables(jre, source, tmp_path, out):
    jre("mine", source, write_xml(tmp_path / "b.xml", article(7_000_000, COUGH), deletion(2)), "-o", out)
    assert jre("mine", source, "-o", out, "-m", "bb", "--rebuild").status == 0
    jre("mine", source, "-o", tmp_path / "clean", "-m", "bb")
    assert tables(out) == tables(tmp_path / "clean")
    assert claims(out) == [("2", "Listeria innocua", "raw milk")]


def test_a_missing_file_of_the_dataset_is_noticed(jre, source, out):
    jre("mine", source, "-o", out)
    (out / "relations" / "part-00.parquet").unlink()
    assert "relations/part-00.parquet is gone" in jre("mine", source, "-o", out).stderr
    assert (jre("mine", source, "-o", out, "--rebuild").status, len(claims(out))) == (0, 2)


@pytest.mark.parametrize("name", ["thesis.docx", "relations/mine.parquet", "_state/other"])
def test_a_foreign_folder_is_left_alone(jre, source, out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("precious")
    ran = jre("mine", source, "-o", out, "--rebuild")
    assert (ran.status, "not a jre dataset" in ran.stderr) == (2, True)
    assert [path for path in out.rglob("*") if path.is_file()] == [out / name]


def test_output_inside_the_input_folder_is_not_input(jre, source):
    for _ in range(2):
        assert jre("mine", source.parent, "-o", source.parent / "out").status == 0
    assert len(ids(source.parent / "out")) == 5


def test_a_second_run_is_refused_while_the_first_lives(jre, source, out):
    with locked(Folder.at(str(out))):
        ran = jre("mine", source, "-o", out)
    assert (ran.status, "another run" in ran.stderr) == (1, True)
    assert jre("mine", source, "-o", out).status == 0


def test_urls_are_retried_and_keep_no_secret(jre, source, out):
    with servers.serving(servers.Mirror(source.parent)) as site:
        site.faults["a.xml.gz"] = [503, "cut"]
        url = site.url.replace("//", "//user:hunter2@")
        ran = jre("mine", f"{url}/a.xml.gz?token=hunter2", f"{url}/absent.xml", "-o", out, "--json")
        assert (ran.status, len(ids(out))) == (1, 5)
        assert "absent.xml: the server answered HTTP 404" in ran.stderr
        assert (
            jre("mine", f"{url}/a.xml.gz?token=hunter2", "-o", out, "--json").summary["files_unchanged"] == 1
        )
    assert "hunter2" not in ran.stderr + str(tables(out)) + (out / "_state" / "manifest.json").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one of"),
        (["absent.xml"], "absent.xml: no such file"),
        (["{source}", "--query", "x"], "give one of"),
        (["{source}", "--worker", "2"], "--worker is neither"),
        (["{source}", "--min-score", "50"], "from 0 to 1"),
        (["{source}", "-m", "nonesuch"], "not a shipped model"),
        (["{source}", "--runner", "Nonesuch"], "--runner Nonesuch"),
        (["{source}", "--runner", "FlinkRunner"], "--flink_master"),
    ],
)
def test_wrong_usage(jre, source, out, arguments, message):
    ran = jre("mine", *(argument.format(source=source) for argument in arguments), "-o", out)
    assert (ran.status, message in ran.stderr) == (2, True)


def test_a_missing_gpu_is_an_error(jre, source, out):
    ran = jre("mine", source, "-o", out, "--device", "cuda:99")
    assert (ran.status, ran.stderr.count("\n"), "CUDA GPUs" in ran.stderr) == (1, 1, True)


def test_extract_prints_users_text_as_text(jre):
    assert jre("extract", NOTHING).stdout == "No relation found.\n"
    lines = jre("extract", f"[bold]\x1b[2J\n\n{COUGH} {DENIED}").stdout.splitlines()
    assert [line.split()[:3] + line.split()[4:] for line in lines[1:]] == [
        ["captopril", "adverse_effect", "cough", "stated"],
        ["Warfarin", "adverse_effect", "hepatitis", "denied"],
    ]
