"""Which version of each record is the current one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jre_core.arrays import Bools, Ints
from pipelines.sources.order import source_order


def _ids(column: pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    distinct = pc.unique(column)
    return pc.index_in(column, distinct).to_numpy().astype(np.int64), distinct


def _winners(keys: Ints, order: Ints, bundles: pa.Table) -> Bools:
    """For each key, of the records after its last deletion: the highest version, then the last."""
    deleted = bundles["deleted"].to_numpy()
    last_deletion = np.full(keys.max(initial=0) + 1, -1)
    np.maximum.at(last_deletion, keys[deleted], order[deleted])
    alive = np.flatnonzero(~deleted & (order > last_deletion[keys]))
    ranked = alive[np.lexsort((order[alive], bundles["version"].to_numpy()[alive], keys[alive]))]
    winners = np.zeros(len(keys), dtype=bool)
    winners[ranked[np.diff(keys[ranked], append=-1) != 0]] = True
    return winners


def settle_within_sources(bundles: pa.Table) -> pa.Table:
    """Keep each source's deletions and its one best record for each id. Rows are in file order."""
    documents, _ = _ids(bundles["doc_id"])
    sources, names = _ids(bundles["source"])
    _, keys = np.unique(documents * len(names) + sources, return_inverse=True)
    return bundles.filter(_winners(keys, np.arange(len(keys)), bundles) | bundles["deleted"].to_numpy())


def is_current(bundles: pa.Table) -> Bools:
    """The rows must be settled within their sources, so that a source's deletion precedes its record."""
    sources, names = _ids(bundles["source"])
    ranks = {name: rank for rank, name in enumerate(sorted(names.to_pylist(), key=source_order))}
    rank = np.array([ranks[name] for name in names.to_pylist()], dtype=np.int64)[sources]
    return _winners(_ids(bundles["doc_id"])[0], 2 * rank + ~bundles["deleted"].to_numpy(), bundles)
