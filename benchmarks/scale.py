"""A daily update to a dataset the size of MEDLINE, and an input file ten times the usual size."""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from measuring import OLD, RECENT, mine, texts_of, write_renumbered

from pipelines.dataset.manifest import MANIFEST, Manifest
from pipelines.dataset.schema import bucket_file, to_parquet
from pipelines.storage import Folder

N_BUCKETS, RECORDS_IN_BUCKET, RELATIONS_IN_BUCKET = 40, 1_000_000, 125_000


def replaced(table, **columns):
    return pa.table([columns.get(name, table[name]) for name in table.column_names], table.schema)


def inflate(out):
    """Replace a small dataset's rows with 40 million records and 5 million relations drawn from them."""
    documents, relations = (ds.dataset(out.path(name)).to_table() for name in ("documents", "relations"))
    documents = replaced(documents, text=pa.nulls(len(documents), pa.string()))
    texts, random, manifest = pa.array(texts_of(RECENT)), np.random.default_rng(0), Manifest.read(out)
    for bucket in range(N_BUCKETS):
        pmids = np.arange(RECORDS_IN_BUCKET) + bucket * RECORDS_IN_BUCKET
        ids, has_relations = pa.array(pmids).cast(pa.string()), pmids % 16 == 0
        owners = np.repeat(np.flatnonzero(has_relations), 2)
        drawn = documents.take(random.integers(len(documents), size=RECORDS_IN_BUCKET))
        tables = {
            "documents": replaced(
                drawn,
                doc_id=ids,
                pmid=pa.array(pmids),
                doi=pc.binary_join_element_wise(drawn["doi"], ids, "."),
                source=pa.repeat(f"pubmed21n{bucket + 1:04d}.xml.gz", RECORDS_IN_BUCKET),
                text=texts.take(
                    pa.array(random.integers(len(texts), size=RECORDS_IN_BUCKET), mask=~has_relations)
                ),
            ),
            "relations": replaced(
                relations.take(random.integers(len(relations), size=RELATIONS_IN_BUCKET)),
                doc_id=ids.take(owners),
                pmid=pa.array(pmids[owners]),
            ),
        }
        for name, table in tables.items():
            out.write(bucket_file(name, bucket), to_parquet(table), durable=False)
            manifest.n_rows[bucket_file(name, bucket)] = len(table)
    for name in [name for name in manifest.n_rows if name.startswith("negated/part")]:
        out.delete(name)
        del manifest.n_rows[name]
    out.write(MANIFEST, manifest.to_json())


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    out = Folder.at(str(folder / "medline"))
    mine(RECENT[0], "-o", out.uri)
    inflate(out)
    # The update revises records in every file of the dataset, which is the worst case.
    update = write_renumbered(folder / "pubmed21n1300.xml.gz", RECENT, itertools.count(16, 2400))
    run = mine(update, "-o", out.uri)
    files = out.files().values()
    print(
        f"A daily update, mining included: {run}; {run.summary['step_seconds']['Merge']} core-seconds merging"
    )
    print(f"  {run.summary['tables']} in {len(files)} files, {sum(file.size for file in files) / 1e9:.1f} GB")

    for n_copies in 1, 10:
        source = write_renumbered(folder / f"{n_copies}.xml.gz", [OLD] * n_copies, itertools.count(1))
        run = mine(source, "-o", folder / f"out{n_copies}")
        print(f"One file of {run.summary['records']:,} records: {run}")
