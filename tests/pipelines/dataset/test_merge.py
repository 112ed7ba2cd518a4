"""Currency, checked against a plain replay of the files in order."""

import tempfile

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from jre_core import Mention, Passage, Relation
from pipelines.dataset.merge import Merge
from pipelines.dataset.rows import deletion_bundle, record_bundle
from pipelines.dataset.schema import STAGED, TABLES, from_parquet
from pipelines.records import Record
from pipelines.sources.order import source_order
from pipelines.storage import Folder

SOURCES = [
    "/x/batch2.jsonl",
    "/a/batch10.jsonl",
    "pubmed25n1400.xml.gz",
    "pubmed26n0009.xml.gz",
    "pubmed26n0010.xml.gz",
]
# An id, its version (0 deletes it), and how many relations it holds.
ENTRY = st.tuples(st.sampled_from(["1", "2", "3000001", "own"]), st.integers(0, 2), st.integers(0, 2))
RUN = st.dictionaries(st.sampled_from(SOURCES), st.lists(ENTRY, max_size=5), min_size=1)


def bundle(source, position, doc_id, version, n_relations):
    if not version:
        return deletion_bundle(doc_id, source)
    mention = Mention("m", "T", 0, 1, 1.0, "model")
    relations = [
        Relation("p", mention, mention, 0.5, False, False, f"{source} {position}", n, None, "model")
        for n in range(n_relations)
    ]
    record = Record(
        doc_id, int(doc_id) if doc_id.isdigit() else None, Passage("text"), version, year=position
    )
    return record_bundle(record, source, relations, [])


def replay(files):
    current = {}
    for source in SOURCES:
        for position, (doc_id, version, n_relations) in enumerate(files.get(source, ())):
            if not version:
                current.pop(doc_id, None)
            elif version >= current.get(doc_id, (0,))[0]:
                current[doc_id] = version, source, position, n_relations
    return current


def column_values(out, table, *columns):
    parts = [from_parquet(out.read(f"{table}/{name}"), TABLES[table]) for name in (out / table).entries()]
    return sorted(tuple(row[column] for column in columns) for part in parts for row in part.to_pylist())


def test_inputs_are_ordered_by_name_and_number():
    assert sorted(SOURCES[2:] + SOURCES[1::-1], key=source_order) == SOURCES


@settings(max_examples=120)
@given(st.lists(RUN, min_size=1, max_size=4), st.integers(1, 3))
def test_the_tables_depend_only_on_each_files_latest_content(runs, n_shares):
    with tempfile.TemporaryDirectory() as folder:
        out, files = Folder(folder), {}
        for run in runs:
            staged = [
                pa.Table.from_pylist([bundle(source, position, *entry)], STAGED)
                for source, entries in run.items()
                for position, entry in enumerate(entries)
            ]
            merge = Merge(out, out / "next", set(out.files()), run.keys() & files.keys(), rebuild=False)
            for name in [name for share in range(n_shares) for name in merge.run(staged, share, n_shares)]:
                out.move(f"next/{name}", name)
            files |= run

            current = replay(files)
            assert column_values(out, "documents", "doc_id", "version", "source", "year") == sorted(
                (doc_id, *winner[:3]) for doc_id, winner in current.items()
            )
            assert column_values(out, "relations", "doc_id", "evidence", "evidence_start") == sorted(
                (doc_id, f"{source} {position}", n)
                for doc_id, (_, source, position, n_relations) in current.items()
                for n in range(n_relations)
            )
