"""One run, on the submitter: skip what is mined, run the DAG, and commit what it built."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from pipelines.dataset.manifest import Manifest, MinedInput
from pipelines.dataset.schema import REJECTED, TABLES, from_parquet, to_parquet
from pipelines.dataset.staging import Extent
from pipelines.dataset.store import RUNS, Dataset
from pipelines.errors import RunError
from pipelines.job import Job
from pipelines.records import Rejection
from pipelines.reports import Merged
from pipelines.runners.options import RunnerOptions
from pipelines.settings import Settings
from pipelines.sources.inputs import Input
from pipelines.terminal import say

_REJECTED_FILE = "rejected/rejected.parquet"
_COUNTS = ("records", "deletions", "relations", "negated")
_REJECTIONS_SHOWN = 5


@dataclass(frozen=True)
class Plan:
    """What `mine` or `sync` asks of a run."""

    inputs: Sequence[Input]
    failures: Mapping[str, list[Rejection]] = field(default_factory=dict)  # an empty list clears a source
    withdrawn: frozenset[str] = frozenset()
    required: frozenset[str] = frozenset()
    rebuild: bool = False
    recounts_rejections: bool = False  # also those of inputs that were mined in earlier runs


@dataclass
class Summary:
    started: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    seconds: float = 0.0
    files_mined: int = 0
    files_unchanged: int = 0
    files_failed: int = 0
    files_waiting: int = 0  # mined, but held until the rest of their baseline is
    records: int = 0
    deletions: int = 0
    relations: int = 0
    negated: int = 0
    rejected: int = 0
    replaced: int = 0  # records that gave way to a later one with their id, or to a deletion
    step_seconds: dict[str, float] = field(default_factory=dict)
    workers: list[str] = field(default_factory=list)
    tables: dict[str, int] = field(default_factory=dict)
    error: str | None = None


def split_unchanged(inputs: Sequence[Input], manifest: Manifest) -> tuple[list[Input], list[Input]]:
    """The inputs to mine, and those that are in the tables with the same content."""
    pending: list[Input] = []
    unchanged: list[Input] = []
    for file in inputs:
        known = manifest.inputs.get(file.source)
        if manifest.has_stamp_of(file):
            unchanged.append(file)
            continue
        hashed = file.with_md5()
        (unchanged if known and hashed.md5 and hashed.md5 == known.md5 else pending).append(hashed)
    return pending, unchanged


def run_plan(
    dataset: Dataset,
    plan: Plan,
    settings: Settings,
    identity: Mapping[str, str],
    runner: RunnerOptions,
    summary: Summary,
) -> None:
    """Fills in `summary` as it goes, so that a failed run has one too."""
    old = dataset.manifest
    pending, unchanged = split_unchanged(plan.inputs, Manifest() if plan.rebuild else old)
    job = Job(
        dataset.out,
        settings,
        identity,
        pending,
        published_sources=frozenset(old.inputs),
        existing_files=frozenset(old.n_rows),
        withdrawn=plan.withdrawn,
        required=plan.required,
        rebuild=plan.rebuild,
    )
    errors: dict[str, str] = {}
    merged: list[Merged] = []
    if pending:
        from pipelines.runners.execution import execute  # a run with nothing new never imports Beam

        merged, errors, summary.workers = execute(job, runner)
        _add_totals(summary, merged)
    completed = job.completed()
    if any(report.sources != [file.source for file in completed] for report in merged):
        raise RunError("the workers and the submitter saw different files in the output folder: run again")
    if lost := [file.source for file in pending if file not in completed and file.source not in errors]:
        raise RunError(f"{lost[0]} was not mined whole, though the job ended: run again")
    published = completed if job.merge_of(completed) else {}

    failures: dict[str, list[Rejection]] = {file.source: [] for file in (*completed, *unchanged)}
    failures |= plan.failures
    failures |= {file.source: [Rejection(errors[file.source])] for file in pending if file not in completed}
    rejections = {file.source: job.staging(file).rejections() for file in published}
    manifest = _next_manifest(old, job, published, unchanged, failures, rejections)
    manifest.n_rows |= {name: n for report in merged for name, n in report.n_rows.items()}
    if manifest != old or not old.n_rows or published:
        _write_small_tables(job, manifest, rejections)
        dataset.commit(job.run_id, manifest, list(rejections), rebuilt=plan.rebuild and bool(published))
    (dataset.out / RUNS).delete_tree()

    for source, rejected in {**plan.failures, **rejections}.items():
        _show_rejections(source, rejected)
    summary.files_mined, summary.files_unchanged = len(completed), len(unchanged)
    summary.files_failed, summary.files_waiting = (
        len(pending) - len(completed),
        len(completed) - len(published),
    )
    summary.rejected = sum(map(len, [*failures.values(), *rejections.values()]))
    if plan.recounts_rejections:
        summary.rejected += sum(old.inputs[file.source].n_rejected for file in unchanged)
    if not (plan.rebuild or plan.withdrawn):
        arrived = sum(extent.n_records for extent in published.values())
        summary.replaced = max(0, old.table_size("documents") + arrived - manifest.table_size("documents"))
    summary.tables = {table: manifest.table_size(table) for table in _table_names(manifest)}


def _add_totals(summary: Summary, merged: list[Merged]) -> None:
    for name, total in merged[0].totals.items():
        if name in _COUNTS:
            setattr(summary, name, int(total))
        else:
            summary.step_seconds[name] = round(total, 2)
    summary.step_seconds["Merge"] = round(sum(report.seconds for report in merged), 2)


def _next_manifest(
    old: Manifest,
    job: Job,
    published: Mapping[Input, Extent],
    unchanged: Sequence[Input],
    failures: Mapping[str, list[Rejection]],
    rejections: Mapping[str, list[Rejection]],
) -> Manifest:
    manifest = old.model_copy(deep=True)
    if published or not old.inputs:
        manifest.settings = dict(job.identity)
    if published:
        for source in [*old.inputs, *old.failures] if job.rebuild else job.withdrawn:
            manifest.inputs.pop(source, None)
            manifest.failures.pop(source, None)
    for file in unchanged:
        manifest.inputs[file.source].stamp = file.stamp
    for file, extent in published.items():
        manifest.inputs[file.source] = MinedInput(
            stamp=file.stamp,
            md5=file.md5,
            n_records=extent.n_records,
            n_rejected=len(rejections[file.source]),
        )
    manifest.failures = {
        source: found for source, found in (manifest.failures | dict(failures)).items() if found
    }
    return manifest


def _table_names(manifest: Manifest) -> list[str]:
    return [name for name in TABLES if name != "entities" or manifest.settings["--entities"] == "on"]


def _write_small_tables(job: Job, manifest: Manifest, rejections: Mapping[str, list[Rejection]]) -> None:
    """`rejected`, and the empty file that lets every table open before it has rows."""
    next_folder = job.run_folder / "next"
    tables = _table_names(manifest)
    manifest.n_rows = {
        name: n for name, n in manifest.n_rows.items() if name.split("/")[0] in (*tables, "_state")
    }
    for table in tables:
        if table != "rejected" and ((name := f"{table}/empty.parquet") not in manifest.n_rows or job.rebuild):
            next_folder.write(name, to_parquet(TABLES[table].empty_table()))
            manifest.n_rows[name] = 0

    def as_table(by_source: Mapping[str, list[Rejection]]) -> pa.Table:
        rows = [{"source": source, **asdict(r)} for source, found in by_source.items() for r in found]
        return pa.Table.from_pylist(rows, REJECTED)

    earlier = from_parquet(job.out.read(_REJECTED_FILE), REJECTED)
    standing = pa.array([source for source in manifest.inputs if source not in rejections], pa.string())
    is_record = pc.or_(earlier["location"].is_valid(), earlier["doc_id"].is_valid())
    kept = earlier.filter(pc.and_(is_record, pc.is_in(earlier["source"], standing)))
    rejected = pa.concat_tables([kept, as_table(rejections), as_table(manifest.failures)]).sort_by("source")
    next_folder.write(_REJECTED_FILE, to_parquet(rejected))
    manifest.n_rows[_REJECTED_FILE] = len(rejected)


def _show_rejections(source: str, rejections: list[Rejection]) -> None:
    for rejection in rejections[:_REJECTIONS_SHOWN]:
        where = rejection.location or (rejection.doc_id and f"record {rejection.doc_id}")
        say(f"not mined: {', '.join(filter(None, [source, where]))}: {rejection.reason}")
    if len(rejections) > _REJECTIONS_SHOWN:
        say(f"not mined: {len(rejections) - _REJECTIONS_SHOWN:,} more records of {source}")
