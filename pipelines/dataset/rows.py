"""The rows that a mined record becomes."""

from collections.abc import Sequence
from dataclasses import asdict

from jre_core.results import Mention, Relation
from pipelines.dataset.schema import bucket_of
from pipelines.records import Record

Row = dict[str, object]


def _record_columns(record: Record) -> Row:
    return {"doc_id": record.doc_id, "pmid": record.pmid, "year": record.year, "retracted": record.retracted}


def relation_rows(record: Record, relations: Sequence[Relation], *, negated: bool) -> list[Row]:
    return [_record_columns(record) | r.as_row() for r in relations if r.negated == negated]


def record_bundle(
    record: Record, source: str, relations: Sequence[Relation], mentions: Sequence[Mention]
) -> Row:
    return _record_columns(record) | {
        "version": record.version,
        "doi": record.doi,
        "journal": record.journal,
        "publication_types": record.publication_types,
        "source": source,
        "text": record.passage.text if relations or mentions else None,
        "deleted": False,
        "relations": relation_rows(record, relations, negated=False),
        "negated": relation_rows(record, relations, negated=True),
        "entities": [_record_columns(record) | asdict(mention) for mention in mentions],
        "bucket": bucket_of(record.doc_id),
    }


def deletion_bundle(doc_id: str, source: str) -> Row:
    return {"doc_id": doc_id, "version": 0, "source": source, "deleted": True, "bucket": bucket_of(doc_id)}
