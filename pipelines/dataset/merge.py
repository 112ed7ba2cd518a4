"""Building the next version of the tables' files, one bucket at a time.

Superseded records and deletions are kept in `_state/superseded`. They make the result independent
of the order in which inputs arrive, and come back if the input that replaced them is withdrawn.
"""

import tempfile
from collections.abc import Iterable, Iterator, Set
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jre_core.arrays import bounds_of
from pipelines.dataset.currency import is_current, settle_within_sources
from pipelines.dataset.schema import BUNDLES, DOCUMENTS, FINDINGS, bucket_file, from_parquet, to_parquet
from pipelines.storage import Folder

SUPERSEDED = "_state/superseded"
_SCHEMAS = {"documents": DOCUMENTS, **FINDINGS, SUPERSEDED: BUNDLES}


@dataclass(frozen=True)
class Merge:
    out: Folder
    next: Folder
    existing_files: Set[str]
    withdrawn: Set[str]  # the sources whose earlier records go
    rebuild: bool

    def run(self, staged: Iterable[pa.Table], share: int, n_shares: int) -> dict[str, int]:
        """Write this share of the buckets to `next`, and count each new file's rows."""
        untouched = set()
        if self.withdrawn or self.rebuild:
            untouched = {bucket for name in self.existing_files if (bucket := bucket_in(name)) is not None}
        n_rows: dict[str, int] = {}
        for bucket, new in _by_bucket(staged, share, n_shares):
            untouched.discard(bucket)
            n_rows |= self._write_bucket(bucket, new)
        for bucket in sorted(untouched):
            if bucket % n_shares == share:
                n_rows |= self._write_bucket(bucket, BUNDLES.empty_table())
        return n_rows

    def _write_bucket(self, bucket: int, new: pa.Table) -> dict[str, int]:
        n_rows = {}
        for table, rows in self._merged(bucket, new):
            name = bucket_file(table, bucket)
            if len(rows) or name in self.existing_files:
                self.next.write(name, to_parquet(rows))
                n_rows[name] = len(rows)
        return n_rows

    def _merged(self, bucket: int, new: pa.Table) -> Iterator[tuple[str, pa.Table]]:
        """The tables of this bucket that change."""
        old = {table: self._read(table, bucket) for table in _SCHEMAS}
        withdrawn = pa.array(sorted(self.withdrawn), pa.string())
        leaving = [
            old[t]["doc_id"].filter(pc.is_in(old[t]["source"], withdrawn)) for t in ("documents", SUPERSEDED)
        ]
        chunks = [chunk for ids in (new["doc_id"], *leaving) for chunk in ids.chunks]
        contested = pc.unique(pa.chunked_array(chunks, pa.string()))

        is_contested = {table: pc.is_in(rows["doc_id"], contested) for table, rows in old.items()}
        taken = {table: rows.filter(is_contested[table]) for table, rows in old.items()}
        earlier = pa.concat_tables([_bundled(taken), taken[SUPERSEDED]])
        earlier = earlier.filter(pc.invert(pc.is_in(earlier["source"], withdrawn)))
        contenders = pa.concat_tables([earlier, settle_within_sources(new)])
        current = is_current(contenders)
        returning = {**_unbundled(contenders.filter(current)), SUPERSEDED: contenders.filter(~current)}

        for table in _SCHEMAS:
            if self.rebuild or len(taken[table]) or len(returning[table]):
                rows = pa.concat_tables(
                    [old.pop(table).filter(pc.invert(is_contested[table])), returning[table]]
                )
                # The sort is stable, so a record's rows stay in the order of the text.
                yield (
                    table,
                    rows
                    if table == SUPERSEDED
                    else rows.sort_by([("pmid", "ascending"), ("doc_id", "ascending")]),
                )

    def _read(self, table: str, bucket: int) -> pa.Table:
        name = bucket_file(table, bucket)
        is_kept = name in self.existing_files and not self.rebuild
        return from_parquet(self.out.read(name) if is_kept else None, _SCHEMAS[table])


def bucket_in(name: str) -> int | None:
    number = name.removesuffix(".parquet").rpartition("/part-")[2]
    return int(number) if number.isdigit() else None


def _by_bucket(staged: Iterable[pa.Table], share: int, n_shares: int) -> Iterator[tuple[int, pa.Table]]:
    """Regroup this share's rows on disk, so that only one bucket is ever in memory."""
    with ExitStack() as stack:
        spools, writers = {}, {}
        options = pa.ipc.IpcWriteOptions(compression="lz4")
        for table in staged:
            buckets = table["bucket"].to_numpy()
            for bucket in np.unique(buckets[buckets % n_shares == share]).tolist():
                if bucket not in spools:
                    spools[bucket] = stack.enter_context(tempfile.TemporaryFile())
                    writers[bucket] = pa.ipc.new_stream(spools[bucket], BUNDLES, options=options)
                writers[bucket].write_table(table.filter(buckets == bucket).drop_columns("bucket"))
        for bucket in sorted(spools):
            writers[bucket].close()
            with spools[bucket] as spool:
                spool.seek(0)
                yield bucket, pa.ipc.open_stream(spool).read_all()


def _bundled(tables: dict[str, pa.Table]) -> pa.Table:
    documents = tables["documents"]
    columns = [*documents.columns, pa.array(np.zeros(len(documents), dtype=bool))]
    for name in FINDINGS:
        owners = pc.index_in(tables[name]["doc_id"], documents["doc_id"].combine_chunks()).to_numpy()
        rows = tables[name].take(np.argsort(owners, kind="stable"))
        items = pa.StructArray.from_arrays(
            [c.combine_chunks() for c in rows.columns], fields=list(rows.schema)
        )
        bounds = bounds_of(np.bincount(owners, minlength=len(documents))).astype(np.int32)
        columns.append(pa.ListArray.from_arrays(bounds, items, BUNDLES.field(name).type))
    return pa.Table.from_arrays(columns, schema=BUNDLES)


def _unbundled(bundles: pa.Table) -> dict[str, pa.Table]:
    tables = {"documents": bundles.select(DOCUMENTS.names)}
    for name, schema in FINDINGS.items():
        tables[name] = pa.Table.from_arrays(pc.list_flatten(bundles[name]).flatten(), schema=schema)
    return tables
