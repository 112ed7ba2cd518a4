"""The extraction steps as ParDos: each is one function of `jre_core`, over a batch."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import apache_beam as beam

from jre_core.errors import JreError
from jre_core.results import Mention, Relation
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import tokenize
from pipelines.records import Entry, Record, Rejection
from pipelines.settings import Settings

if TYPE_CHECKING:
    from jre_core.steps import Reading


@dataclass(frozen=True)
class Batch:
    """`payload` is the last step's result for the records among `entries`."""

    entries: Sequence[Entry]
    origin: Any = None
    payload: Any = None
    seconds: Mapping[str, float] = field(default_factory=dict)

    @property
    def records(self) -> list[Record]:
        return [entry for entry in self.entries if isinstance(entry, Record)]


@dataclass(frozen=True)
class Findings:
    """One list for each record."""

    relations: list[list[Relation]]
    mentions: list[list[Mention]]


class Step(beam.DoFn):
    """If `isolate` is set, a record that breaks a step becomes a rejection, and the rest go on."""

    def __init__(self, settings: Settings, *, isolate: bool = False) -> None:
        self.settings = settings
        self.isolate = isolate

    def apply(self, batch: Batch) -> object:
        raise NotImplementedError

    def process(self, batch: Batch) -> Iterator[Batch]:
        started = time.perf_counter()
        try:
            batch = replace(batch, payload=self.apply(batch))
        except Exception as error:
            if not self.isolate or not _may_be_a_record(error):
                raise
            batch = self._without_culprits(batch, error)
        yield replace(batch, seconds={**batch.seconds, type(self).__name__: time.perf_counter() - started})

    def _from_the_start(self, batch: Batch) -> Batch:
        for step in STEPS[: STEPS.index(type(self)) + 1]:
            batch = replace(batch, payload=step(self.settings).apply(batch))
        return batch

    def _without_culprits(self, batch: Batch, error: Exception) -> Batch:
        culprits = dict(self._culprits(batch.records))
        if len(culprits) > max(1, len(batch.records) // 2):  # then the records aren't to blame
            raise error
        return self._from_the_start(replace(batch, entries=[culprits.get(id(e), e) for e in batch.entries]))

    def _culprits(self, records: list[Record]) -> Iterator[tuple[int, Rejection]]:
        try:
            self._from_the_start(Batch(records))
        except Exception as error:
            if not _may_be_a_record(error):
                raise
            if len(records) == 1:
                reason = f"{type(self).__name__} failed on it: {type(error).__name__}: {error}"
                yield id(records[0]), Rejection(reason, doc_id=records[0].doc_id)
            elif records:
                yield from self._culprits(records[: len(records) // 2])
                yield from self._culprits(records[len(records) // 2 :])


def _may_be_a_record(error: Exception) -> bool:
    """Faults of the machine must fail the run, since a rejected record is not tried again."""
    is_resource = any(word in str(error) for word in ("CUDA", "cuDNN", "allocate", "out of memory"))
    return not is_resource and not isinstance(error, JreError | OSError | MemoryError | ImportError)


class SplitSentences(Step):
    def apply(self, batch: Batch) -> object:
        return split_sentences([record.passage for record in batch.records])


class Tokenize(Step):
    def apply(self, batch: Batch) -> object:
        return tokenize(batch.payload)


class Screen(Step):
    def apply(self, batch: Batch) -> "Reading":
        return self.settings.extractor().screen(batch.payload)


class FindMentions(Step):
    def apply(self, batch: Batch) -> "Reading":
        return self.settings.extractor().find_mentions(batch.payload)


class Parse(Step):
    def apply(self, batch: Batch) -> "Reading":
        return self.settings.extractor().parse(batch.payload)


class Extract(Step):
    def apply(self, batch: Batch) -> Findings:
        extractor = self.settings.extractor()
        relations = extractor.classify(batch.payload)
        mentions = (
            extractor.list_mentions(batch.payload) if self.settings.entities else [[] for _ in relations]
        )
        return Findings(relations, mentions)


STEPS: tuple[type[Step], ...] = (SplitSentences, Tokenize, Screen, FindMentions, Parse, Extract)


def through_steps(
    batches: beam.PCollection[Batch], settings: Settings, *, isolate: bool
) -> beam.PCollection[Batch]:
    for step in STEPS:
        batches = batches | step.__name__ >> beam.ParDo(step(settings, isolate=isolate))
    return batches
