"""Planning `jre sync`: what must be mined for a dataset to equal a mirror."""

from collections.abc import Callable, Mapping

from pipelines.dataset.manifest import Manifest
from pipelines.dataset.staging import Staging
from pipelines.errors import RunError
from pipelines.mining import Plan, split_unchanged
from pipelines.records import Rejection
from pipelines.sources.inputs import Input
from pipelines.sources.mirror import Release, gaps, number_of, with_published_md5
from pipelines.sources.order import nlm_number
from pipelines.storage import Folder

_GAP = "missing from the mirror, though later files are there; the next run looks again"


def plan_sync(
    release: Release,
    out: Folder,
    manifest: Manifest,
    identity: Mapping[str, str],
    *,
    limit: int | None,
    rebuild: bool,
) -> Plan:
    mined = {source: number for source in manifest.inputs if (number := nlm_number(source))}
    if any(number.year > release.year for number in mined.values()) and not rebuild:
        raise RunError(f"{out.uri} holds a newer baseline than the mirror's, of 20{release.year}")
    known = Manifest() if rebuild else manifest
    files = [*release.baseline, *release.updates]

    numbers = {number_of(file).number for file in files}
    numbers |= {
        number.number for source, number in mined.items() if number.year == release.year and not rebuild
    }
    missing = {_gap_name(release.year, gap): gap for gap in gaps(numbers)}
    # Failures that an earlier sync recorded are judged afresh.
    failures: dict[str, list[Rejection]] = {
        source: [] for source in manifest.failures if nlm_number(source.partition(" ")[0])
    }
    failures |= {name: [Rejection(_GAP)] for name in missing}

    inputs, errors = _chosen(files, known, lambda file: Staging.of(out, file, identity), limit)
    failures |= {source: [Rejection(error)] for source, error in errors.items()}

    outdated = frozenset(source for source, number in mined.items() if number.year < release.year)
    required: frozenset[str] = frozenset()
    if outdated or (rebuild and manifest.inputs):
        first_update = min((number_of(file).number for file in release.updates), default=max(numbers) + 1)
        required = frozenset(file.source for file in release.baseline if file.source not in known.inputs)
        required |= {name for name, gap in missing.items() if gap.start < first_update}
    return Plan(inputs, failures, outdated, required, rebuild)


def _chosen(
    files: list[Input], manifest: Manifest, staging: Callable[[Input], Staging], limit: int | None
) -> tuple[list[Input], dict[str, str]]:
    """Files in order, with their checksums, up to the `limit`-th that needs mining."""
    chosen = [file for file in files if manifest.has_stamp_of(file)]
    doubtful = [file for file in files if not manifest.has_stamp_of(file)]
    errors: dict[str, str] = {}
    room = len(files) if limit is None else limit
    while doubtful and room:
        checked, failed = with_published_md5(doubtful[:room])
        doubtful = doubtful[room:]
        chosen += checked
        errors |= failed
        pending, _ = split_unchanged(checked, manifest)
        room -= sum(staging(file).completed() is None for file in pending)
    return chosen, errors


def _gap_name(year: int, gap: range) -> str:
    names = (f"pubmed{year:02d}n{number:04d}.xml.gz" for number in dict.fromkeys([gap[0], gap[-1]]))
    return " to ".join(names)
