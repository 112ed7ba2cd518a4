"""`ExtractRelations`: the extraction steps, for users' own Beam pipelines."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import apache_beam as beam

from jre_core.batching import BATCH_CHARACTERS
from jre_core.model.folders import SHIPPED_MODELS
from jre_core.text.passage import Passage
from pipelines.dataset.rows import Row, relation_rows
from pipelines.errors import InputError
from pipelines.records import Record, Rejection
from pipelines.settings import Settings
from pipelines.sources.rows import row_entry
from pipelines.steps import Batch, through_steps

Element = str | tuple[str | int, str] | Mapping[str, object]


class ExtractRelations(beam.PTransform):
    """Texts to dictionaries with the columns of the `relations` table.

    An element is a mapping with `pmid` or `id`, `title` and `abstract`; an `(id, text)` pair; or a
    bare text, whose rows have no `doc_id`. With `include_negated`, denied relations come out too,
    and every row has a `negated` key.
    """

    def __init__(
        self,
        models: str | Path | Sequence[str | Path] = SHIPPED_MODELS,
        *,
        min_score: float | None = None,
        device: str = "auto",
        parser: str | None = None,
        include_negated: bool = False,
    ) -> None:
        super().__init__()
        names = [models] if isinstance(models, str | Path) else models
        self._settings = Settings(tuple(map(str, names)), min_score, parser=parser, device=device)
        self._include_negated = include_negated

    def expand(self, texts: beam.PCollection[Element]) -> beam.PCollection[Row]:
        batches = (
            texts
            | "ToRecord" >> beam.Map(_to_record)
            | "Group" >> beam.BatchElements(BATCH_CHARACTERS, BATCH_CHARACTERS, element_size_fn=_size)
            | "ToBatch" >> beam.Map(_to_batch)
        )
        found = through_steps(batches, self._settings, isolate=False)
        return found | "ToRows" >> beam.FlatMap(_to_rows, self._include_negated)


def _to_record(element: object) -> Record:
    if isinstance(element, str):
        return Record("", None, Passage(element))
    if isinstance(element, tuple) and len(element) == 2 and isinstance(element[1], str):
        return Record(str(element[0]), None, Passage(element[1]))
    fields = element._asdict() if hasattr(element, "_asdict") else element
    entry = (
        row_entry(fields, None)
        if isinstance(fields, Mapping)
        else Rejection("it is no text, pair or mapping")
    )
    if isinstance(entry, Rejection):
        raise InputError(f"can't extract from {element!r:.80}: {entry.reason}")
    return entry


def _size(record: Record) -> int:
    return len(record.passage.text) + 100


def _to_batch(records: list[Record]) -> Batch:
    return Batch(records)


def _to_rows(batch: Batch, include_negated: bool) -> Iterator[Row]:
    for record, relations in zip(batch.records, batch.payload.relations, strict=True):
        for negated in (False, True) if include_negated else (False,):
            for row in relation_rows(record, relations, negated=negated):
                yield (
                    row
                    | {"doc_id": record.doc_id or None}
                    | ({"negated": negated} if include_negated else {})
                )
