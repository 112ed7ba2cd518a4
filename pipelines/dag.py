"""The DAG: Read → SplitSentences → Tokenize → Screen → FindMentions → Parse → Extract → Write → Merge.

Only shares of work and small totals are ever shuffled. Every write is skipped or harmless when
repeated, so a runner may retry any bundle or the whole job.
"""

import os
import socket
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from jre_core.batching import batched_by_size
from pipelines.dataset.rows import deletion_bundle, record_bundle
from pipelines.dataset.staging import Extent, Staging
from pipelines.errors import InputError, RunError
from pipelines.job import Job, Piece, divide
from pipelines.records import Entry, Record, Rejection
from pipelines.reports import Merged, Outcome, Progress, reporting_fatal, write_report
from pipelines.sources.reading import local_copy, read_entries
from pipelines.steps import Batch, through_steps
from pipelines.version import code_digest

Totals = dict[str, float]
SUBMITTED = "submitted"
_MAX_MERGE_SHARES = 8  # each reads all that was staged


def n_merge_shares(n_workers: int) -> int:
    return min(n_workers, _MAX_MERGE_SHARES)


def build_dag(pipeline: beam.Pipeline, job: Job, n_workers: int) -> None:
    batches = (
        pipeline
        | "Start" >> beam.Impulse()
        | "Divide" >> beam.FlatMap(_numbered, n_workers)
        | "Deal" >> beam.Reshuffle()
        | "Read" >> beam.ParDo(Read(job, n_workers))
    )
    (
        through_steps(batches, job.settings, isolate=True)
        | "Write" >> beam.ParDo(Write())
        | "AwaitMining" >> beam.CombineGlobally(_add_up)
        | "DivideMerging" >> beam.FlatMap(_numbered, n_merge_shares(n_workers))
        | "DealMerging" >> beam.Reshuffle()
        | "Merge" >> beam.ParDo(MergeShare(job, n_merge_shares(n_workers)))
    )


def _numbered(element: object, n_shares: int) -> Iterator[tuple[int, Any]]:
    return ((share, element) for share in range(n_shares))


def _add_up(parts: Iterable[Totals]) -> Totals:
    totals: Counter[str] = Counter()
    for part in parts:
        totals.update(part)
    return dict(totals)


@dataclass(frozen=True)
class _Origin:
    staging: Staging
    source: str
    index: int


class Read(beam.DoFn):
    """Streams one share of the inputs as batches, leaving out those that are already staged."""

    def __init__(self, job: Job, n_shares: int) -> None:
        self._job, self._n_shares = job, n_shares

    def process(self, element: tuple[int, Any]) -> Iterator[Batch]:
        share, job = element[0], self._job
        worker = f"{socket.gethostname()}:{os.getpid()}"
        if not job.run_folder.exists(SUBMITTED):
            raise RunError(
                f"worker {worker} can't see {job.out.uri}: the output must be on storage that all share"
            )
        progress = Progress(worker=worker)
        write_report(job.run_folder, share, progress)
        pieces = divide(job.inputs, self._n_shares)[share]
        with reporting_fatal(job.run_folder):
            self._check_build(worker)
            if any(job.staging(piece.file).completed() is None for piece in pieces):
                extractor = job.settings.extractor()
                progress.warnings = extractor.parser_mismatches()

        for piece in pieces:
            before, outcome = progress.weight_done, Outcome(source=piece.file.source)
            try:
                for batch, fraction in self._batches(piece):
                    yield batch
                    outcome.n_records += len(batch.records)
                    progress.n_records += len(batch.records)
                    progress.weight_done = before + fraction * piece.weight
                    write_report(job.run_folder, share, progress)
            except InputError as error:
                outcome.error = str(error)
            progress.weight_done = before + piece.weight
            progress.outcomes.append(outcome)
            write_report(job.run_folder, share, progress)

    def _check_build(self, worker: str) -> None:
        job = self._job
        expected = {"jre": job.code, **job.identity}
        for name, found in {"jre": code_digest(), **job.settings.identity()}.items():
            if found != expected[name]:
                raise RunError(
                    f"worker {worker} has another version of {name.lstrip('-')} ({found}) than the submitter "
                    f"({expected[name]}): install the same package and models on both"
                )

    def _batches(self, piece: Piece) -> Iterator[tuple[Batch, float]]:
        staging, source = self._job.staging(piece.file), piece.file.source
        if staging.completed():
            return
        finished = staging.finished_batches()
        fraction, n_batches, n_records = [0.0], 0, 0
        started = time.perf_counter()
        with local_copy(piece.file) as path:
            entries = read_entries(path, source, lambda done: fraction.__setitem__(0, done))
            for index, group in enumerate(batched_by_size(entries, _size)):
                batch = Batch(
                    group, _Origin(staging, source, index), seconds={"Read": time.perf_counter() - started}
                )
                n_batches, n_records = index + 1, n_records + len(batch.records)
                if piece.owns(index) and index not in finished:
                    yield batch, fraction[0]
                    started = time.perf_counter()
        staging.write_extent(Extent(n_batches, n_records))


def _size(entry: Entry) -> int:
    return len(entry.passage.text) if isinstance(entry, Record) else 0


class Write(beam.DoFn):
    def process(self, batch: Batch) -> Iterator[Totals]:
        started = time.perf_counter()
        origin: _Origin = batch.origin
        found = zip(batch.payload.relations, batch.payload.mentions, strict=True)
        bundles = []
        for entry in batch.entries:
            if isinstance(entry, Record):
                bundles.append(record_bundle(entry, origin.source, *next(found)))
            elif entry.doc_id is not None:  # a rejected record still outdates its earlier versions
                bundles.append(deletion_bundle(entry.doc_id, origin.source))
        rejections = [entry for entry in batch.entries if isinstance(entry, Rejection)]
        origin.staging.write_batch(origin.index, bundles, rejections)

        counts = Counter(
            "negated" if r.negated else "relations" for found in batch.payload.relations for r in found
        )
        counts["records"] = len(batch.records)
        counts["deletions"] = len(batch.entries) - len(batch.records) - len(rejections)
        yield {**counts, **batch.seconds, "Write": time.perf_counter() - started}


class MergeShare(beam.DoFn):
    def __init__(self, job: Job, n_shares: int) -> None:
        self._job, self._n_shares = job, n_shares

    def process(self, element: tuple[int, Any]) -> None:
        (share, totals), job = element, self._job
        started = time.perf_counter()
        completed = job.completed()
        staged = (table for file in completed for table in job.staging(file).batches())
        merge = job.merge_of(completed)
        n_rows = merge.run(staged, share, self._n_shares) if merge else {}
        report = Merged(
            sources=[file.source for file in completed],
            n_rows=n_rows,
            totals=totals,
            seconds=time.perf_counter() - started,
        )
        write_report(job.run_folder, share, report)
