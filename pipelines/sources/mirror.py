"""NLM's bulk files on a mirror: what is there, what is missing, and what is new."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from pipelines.errors import InputError, RunError
from pipelines.sources.downloads import fetch, published_md5
from pipelines.sources.inputs import TYPICAL_SIZE, Input
from pipelines.sources.order import NlmNumber, nlm_number, source_name
from pipelines.storage import Folder, absolute

NLM = "https://ftp.ncbi.nlm.nih.gov/pubmed"
_NAME = re.compile(r"pubmed\d\dn\d{4,}[\w-]*\.xml\.gz(?![.\w])")
# What follows a name in the index pages of Apache, which NLM runs, and of nginx.
_DATE_AND_SIZE = re.compile(r"(\d[\w-]{9,10} \d\d:\d\d)\s+(\d+(?:\.\d+)?)([KMG]?)\b")
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}
_PARALLEL_REQUESTS = 3


@dataclass(frozen=True)
class Release:
    """The newest baseline on a mirror and its updates, each in numerical order."""

    year: int
    baseline: list[Input]
    updates: list[Input]


def number_of(file: Input) -> NlmNumber:
    number = nlm_number(file.source)
    assert number is not None
    return number


def list_release(source: str) -> Release:
    root = absolute(source).rstrip("/")
    baseline, updates = (
        sorted(_list(f"{root}/{name}"), key=number_of) for name in ("baseline", "updatefiles")
    )
    if not baseline:
        raise RunError(f"{source_name(root)}/baseline lists no pubmedYYnNNNN.xml.gz file")
    year = number_of(baseline[-1]).year
    return Release(year, *([f for f in files if number_of(f).year == year] for files in (baseline, updates)))


def _list(uri: str) -> Iterator[Input]:
    if not uri.startswith(("http://", "https://")):
        for name, info in Folder.at(uri).entries().items():
            if _NAME.fullmatch(name) and info.is_file:
                yield Input(f"{uri}/{name}", f"{info.size} {info.mtime_ns}", info.size)
        return
    try:
        page = fetch(f"{uri}/").decode("latin-1")
    except InputError as error:
        if "HTTP 404" in str(error) and uri.endswith("updatefiles"):
            return
        raise RunError(f"can't list {source_name(uri)}/: {error}") from error
    files: dict[str, Input] = {}
    for line in page.splitlines():
        names = set(_NAME.findall(line))
        details = _DATE_AND_SIZE.search(re.sub(r"<[^<>]*>", " ", line)) if len(names) == 1 else None
        stamp = " ".join(details[0].split()) if details else ""
        size = int(float(details[2]) * _UNITS[details[3]]) if details else TYPICAL_SIZE
        files |= {name: Input(f"{uri}/{name}", stamp, size) for name in names}
    yield from files.values()


def gaps(numbers: set[int]) -> list[range]:
    """The runs of numbers that are missing, from 1 up to the highest."""
    ordered = [0, *sorted(numbers)]
    return [range(a + 1, b) for a, b in zip(ordered, ordered[1:], strict=False) if b > a + 1]


def with_published_md5(files: Sequence[Input]) -> tuple[list[Input], dict[str, str]]:
    """The files whose checksum could be read, and the error for each of the others."""

    def attach(file: Input) -> Input | str:
        try:
            return replace(file, md5=published_md5(f"{file.uri}.md5"))
        except InputError as error:
            return str(error)

    pool = ThreadPoolExecutor(_PARALLEL_REQUESTS)
    try:
        results = list(pool.map(attach, files))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    errors = {f.source: result for f, result in zip(files, results, strict=True) if isinstance(result, str)}
    return [result for result in results if isinstance(result, Input)], errors
