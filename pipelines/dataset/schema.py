"""The tables' columns, and how their rows are divided among files."""

import zlib

import pyarrow as pa
import pyarrow.parquet as pq

FORMAT_VERSION = 1
_METADATA = {"jre.format_version": str(FORMAT_VERSION)}

_KEY = [("doc_id", pa.string()), ("pmid", pa.int64())]
_FROM_RECORD = [("year", pa.int32()), ("retracted", pa.bool_())]
_MENTION = [
    ("text", pa.string()),
    ("type", pa.string()),
    ("start", pa.int32()),
    ("end", pa.int32()),
    ("id", pa.string()),
    ("name", pa.string()),
]

DOCUMENTS = pa.schema(
    [
        *_KEY,
        ("version", pa.int32()),
        ("year", pa.int32()),
        ("doi", pa.string()),
        ("journal", pa.string()),
        ("publication_types", pa.list_(pa.field("element", pa.string()))),
        ("retracted", pa.bool_()),
        ("source", pa.string()),
        ("text", pa.string()),
    ],
    _METADATA,
)
RELATIONS = pa.schema(
    [
        *_KEY,
        ("predicate", pa.string()),
        *((f"{role}_{name}", kind) for role in ("subject", "object") for name, kind in _MENTION),
        ("score", pa.float64()),
        ("hedged", pa.bool_()),
        ("evidence", pa.string()),
        ("evidence_start", pa.int32()),
        ("path", pa.string()),
        *_FROM_RECORD,
        ("model", pa.string()),
    ],
    _METADATA,
)
ENTITIES = pa.schema(
    [*_KEY, *_MENTION, ("score", pa.float64()), *_FROM_RECORD, ("model", pa.string())], _METADATA
)
REJECTED = pa.schema([(name, pa.string()) for name in ("source", "location", "doc_id", "reason")], _METADATA)

FINDINGS = {"relations": RELATIONS, "negated": RELATIONS, "entities": ENTITIES}
TABLES = {"documents": DOCUMENTS, **FINDINGS, "rejected": REJECTED}

# Inside `_state`, a record and all that was found in it make one row, so they can't be parted.
BUNDLES = pa.schema(
    [
        *DOCUMENTS,
        ("deleted", pa.bool_()),
        *((name, pa.list_(pa.field("element", pa.struct(schema)))) for name, schema in FINDINGS.items()),
    ],
    _METADATA,
)
STAGED = BUNDLES.append(pa.field("bucket", pa.int16()))

_PMIDS_IN_BUCKET = 1_000_000
_N_PMID_BUCKETS = 64
_N_OTHER_BUCKETS = 16


def bucket_of(doc_id: str) -> int:
    """Every version of a record lands in the same file, which is replaced in one step."""
    if doc_id.isdecimal() and len(doc_id) < 19:
        return int(doc_id) // _PMIDS_IN_BUCKET % _N_PMID_BUCKETS
    return _N_PMID_BUCKETS + zlib.crc32(doc_id.encode()) % _N_OTHER_BUCKETS


def bucket_file(table: str, bucket: int) -> str:
    return f"{table}/part-{bucket:02d}.parquet"


def to_parquet(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    unique = ("doc_id", "pmid", "doi", "text", "evidence", "path")
    repetitive = [name for name in table.column_names if name not in unique] + [
        "publication_types.list.element"
    ]
    ordered = [name for name in ("doc_id", "pmid", "year", "score") if name in table.column_names]
    pq.write_table(
        table,
        sink,
        compression="zstd",
        row_group_size=2**17,
        use_dictionary=repetitive,
        write_statistics=ordered,
    )
    return sink.getvalue()


def from_parquet(content: bytes | None, schema: pa.Schema) -> pa.Table:
    """A missing file is an empty table."""
    return schema.empty_table() if content is None else pq.ParquetFile(pa.BufferReader(content)).read()
