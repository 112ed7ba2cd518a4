"""`jre mine` and `jre sync`."""

import json
import time
from argparse import Namespace
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict

from jre_core.errors import JreError
from pipelines.cli.beam_flags import split_arguments
from pipelines.cli.models import settings_of
from pipelines.dataset.manifest import Manifest
from pipelines.dataset.store import Dataset, check_compatible, open_dataset, read_manifest
from pipelines.errors import UsageError
from pipelines.fetching import Fetcher, discard_published
from pipelines.mining import Plan, Summary, run_plan, split_unchanged
from pipelines.sources.eutils import MAX_RECORDS, Eutils
from pipelines.sources.inputs import find_inputs
from pipelines.sources.mirror import NLM, list_release
from pipelines.sources.order import source_name
from pipelines.sources.pmid_lists import read_pmids
from pipelines.storage import Folder, absolute
from pipelines.sync import plan_sync
from pipelines.terminal import say

Planner = Callable[[Manifest], Plan]


def run(arguments: Namespace) -> int:
    started, summary = time.monotonic(), Summary()
    names, runner = split_arguments(arguments.rest, arguments.runner, arguments.workers)
    out = Folder.at(arguments.output)
    settings = settings_of(arguments)
    identity = settings.identity()
    planner = (_sync_planner if arguments.command == "sync" else _mine_planner)(
        arguments, names, out, identity
    )

    def plan(manifest: Manifest) -> Plan:
        if not arguments.rebuild:
            check_compatible(out, manifest, identity)
        return planner(manifest)

    if getattr(arguments, "dry_run", False):
        manifest = read_manifest(out)
        return _show_plan(plan(manifest), Manifest() if arguments.rebuild else manifest)

    with open_dataset(out) as dataset:
        if not arguments.rebuild:
            dataset.check_whole()
        try:
            run_plan(dataset, plan(dataset.manifest), settings, identity, runner, summary)
            discard_published(out, dataset.manifest)
        except UsageError:
            raise
        except (JreError, OSError) as error:
            summary.error = str(error)
            _report(dataset, summary, started, as_json=arguments.json)
            raise
        _report(dataset, summary, started, as_json=arguments.json)
    _describe(summary, out)
    return 1 if summary.rejected else 0


def _mine_planner(
    arguments: Namespace, names: list[str], out: Folder, identity: Mapping[str, str]
) -> Planner:
    if [bool(names), arguments.query is not None, arguments.pmids is not None].count(True) != 1:
        raise UsageError("give one of: input files, --query, --pmids")
    if names:
        inputs = find_inputs(names, out=out.uri)
        return lambda _: Plan(inputs, rebuild=arguments.rebuild, recounts_rejections=True)
    if arguments.query is not None and not arguments.query.strip():
        raise UsageError("--query is empty")
    pmids = read_pmids(arguments.pmids) if arguments.pmids else []
    if len(pmids) > MAX_RECORDS:
        raise UsageError(f"{arguments.pmids} is over the limit of {MAX_RECORDS:,} PMIDs: use jre sync")
    eutils = Eutils(arguments.email)
    name = (
        f"--query {arguments.query}"
        if arguments.query
        else f"--pmids {source_name(absolute(arguments.pmids))}"
    )
    return lambda manifest: Fetcher(out, manifest, eutils, arguments.rebuild).plan(
        name, query=arguments.query, pmids=pmids
    )


def _sync_planner(
    arguments: Namespace, names: list[str], out: Folder, identity: Mapping[str, str]
) -> Planner:
    if names:
        raise UsageError(f"sync takes no input ({names[0]}): name a mirror with --source")
    return lambda manifest: plan_sync(
        list_release(arguments.source or NLM),
        out,
        manifest,
        identity,
        limit=arguments.limit,
        rebuild=arguments.rebuild,
    )


def _show_plan(plan: Plan, manifest: Manifest) -> int:
    pending, unchanged = split_unchanged(plan.inputs, manifest)
    for file in pending:
        print(file.source)
    for source, rejections in plan.failures.items():
        for rejection in rejections:
            say(f"can't be mined: {source}: {rejection.reason}")
    replacing = f"; they replace {len(plan.withdrawn):,} files of an older baseline" if plan.withdrawn else ""
    say(f"{len(pending):,} files to mine, {len(unchanged):,} already mined{replacing}")
    return 0


def _report(dataset: Dataset, summary: Summary, started: float, *, as_json: bool) -> None:
    summary.seconds = round(time.monotonic() - started, 2)
    with suppress(OSError):  # a full disk is already being reported
        dataset.remember(asdict(summary))
    if as_json:
        print(json.dumps(asdict(summary), indent=2), flush=True)


def _describe(summary: Summary, out: Folder) -> None:
    if summary.files_mined or summary.files_failed:
        files = f"{summary.files_mined:,} file{'s' * (summary.files_mined != 1)}"
        found = f"{summary.relations:,} relations, {summary.negated:,} denied"
        say(f"Mined {summary.records:,} records from {files} in {summary.seconds:.1f} s: {found}.")
    else:
        say("Nothing new to mine.")
    if summary.replaced:
        say(f"Deleted, or replaced by a later record with the same id: {summary.replaced:,}.")
    if summary.files_waiting:
        say(f"Files that wait for the rest of their input: {summary.files_waiting:,}. The old tables stay.")
    if summary.rejected:
        say(f"Files or records not mined: {summary.rejected:,}. The reasons are in {out.uri}/rejected.")
    say(f"{out.uri} holds: " + ", ".join(f"{n:,} {table}" for table, n in summary.tables.items()) + ".")
