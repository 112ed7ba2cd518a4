"""Planning `--query` and `--pmids`: fetch the records, and keep those that are new or changed.

The submitter fetches, so one rate limit holds however many workers there are, and the API key never
leaves it. What it keeps becomes an XML input like any other, in `_state/fetched`.
"""

import gzip
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
from lxml import etree

from pipelines.dataset.manifest import Manifest
from pipelines.dataset.schema import from_parquet, to_parquet
from pipelines.errors import InputError
from pipelines.mining import Plan
from pipelines.records import Record, Rejection
from pipelines.sources.eutils import IDS_PER_REQUEST, Eutils
from pipelines.sources.inputs import Input
from pipelines.sources.order import FETCHED
from pipelines.sources.pubmed_xml import parse_record
from pipelines.storage import Folder
from pipelines.terminal import new_bar

_LEDGER = "ledger.parquet"
_LEDGER_SCHEMA = pa.schema(
    [("pmid", pa.int64()), ("digest", pa.string()), ("number", pa.int64()), ("request", pa.string())]
)
_SOURCE = re.compile(r"eutils-(\d+)\.xml\.gz")
_RECORDS_PER_FILE = 10_000
_DELETED = "deleted"
_ABSENT = "PubMed has no record with this PMID"


def discard_published(out: Folder, manifest: Manifest) -> None:
    for name in (out / FETCHED).entries():
        if name in manifest.inputs:
            (out / FETCHED).delete(name)


def _not_fetched(pmids: list[int], error: InputError) -> Iterator[Rejection]:
    return (Rejection(f"not fetched: {error}", doc_id=str(pmid)) for pmid in pmids)


@dataclass
class Fetcher:
    """The ledger says what each PMID last looked like, and which numbered file holds that version."""

    out: Folder
    manifest: Manifest
    eutils: Eutils
    rebuild: bool
    _last_number: int = 0
    _ledger: dict[int, tuple[str, int, str]] = field(default_factory=dict)
    _unsaved: dict[int, tuple[str, bytes]] = field(default_factory=dict)

    @property
    def _folder(self) -> Folder:
        return self.out / FETCHED

    def plan(self, name: str, *, query: str | None, pmids: Sequence[int]) -> Plan:
        """`name` identifies the request in the ledger and in `rejected`."""
        self._load_ledger()
        try:
            wanted = set(pmids if query is None else self.eutils.search(query))
        except InputError as error:
            return Plan([], {name: [Rejection(str(error))]})
        # A record that a saved query no longer finds may have been revised or deleted.
        earlier = {
            pmid
            for pmid, (digest, _, request) in self._ledger.items()
            if request == name and digest != _DELETED
        }
        asked = sorted(wanted | earlier if query is not None else wanted)
        with new_bar() as bar:
            chunks = bar.track(
                range(0, len(asked), IDS_PER_REQUEST), task_id=bar.add_task("Fetching", rate="")
            )
            found = list(self._fetch(asked, chunks, name))
        rejections = [r for r in found if r.reason != _ABSENT or int(r.doc_id or 0) in wanted]
        # A rebuild must not trade whole tables for what a failed fetch left.
        is_partial = self.rebuild and any(rejection.reason != _ABSENT for rejection in rejections)
        return Plan(
            self._waiting(), {name: rejections}, required=frozenset([name] * is_partial), rebuild=self.rebuild
        )

    def _waiting(self) -> list[Input]:
        files = self._folder.entries()
        return [
            Input(f"{self._folder.uri}/{n}", f"{i.size}", i.size)
            for n, i in sorted(files.items())
            if _SOURCE.fullmatch(n)
        ]

    def _numbers(self, *, published: bool) -> set[int]:
        names = [*self._folder.entries(), *(self.manifest.inputs if published else ())]
        return {int(match[1]) for name in names if (match := _SOURCE.fullmatch(name))}

    def _load_ledger(self) -> None:
        discard_published(self.out, self.manifest)
        live = self._numbers(published=not self.rebuild)
        rows = list(
            zip(*from_parquet(self._folder.read(_LEDGER), _LEDGER_SCHEMA).to_pydict().values(), strict=True)
        )
        self._ledger = {
            pmid: (digest, number, request) for pmid, digest, number, request in rows if number in live
        }
        self._last_number = max([0, *self._numbers(published=True), *(row[2] for row in rows)])

    def _fetch(self, pmids: list[int], starts: Iterable[int], request: str) -> Iterator[Rejection]:
        for start in starts:
            try:
                absent = self._fetch_some(pmids[start : start + IDS_PER_REQUEST])
            except InputError as error:
                yield from _not_fetched(pmids[start:], error)
                break
            try:  # a reply is sometimes short for no reason, and absence deletes a record
                absent = absent and self._fetch_some(absent)
            except InputError as error:
                yield from _not_fetched(absent, error)
                continue
            for pmid in absent:
                yield Rejection(_ABSENT, doc_id=str(pmid))
                if pmid in self._ledger:
                    self._keep(pmid, _DELETED, b"<DeleteCitation><PMID>%d</PMID></DeleteCitation>" % pmid)
            if len(self._unsaved) >= _RECORDS_PER_FILE:
                self._save(request)
        self._save(request)

    def _fetch_some(self, pmids: list[int]) -> list[int]:
        """Returns those that didn't come back."""
        absent = set(pmids)
        for element in self.eutils.fetch(pmids):
            record = parse_record(element)
            if isinstance(record, Record) and record.pmid in absent:
                absent.remove(record.pmid)
                self._keep(
                    record.pmid,
                    hashlib.sha256(repr(record).encode()).hexdigest()[:16],
                    etree.tostring(element),
                )
        return sorted(absent)

    def _keep(self, pmid: int, digest: str, xml: bytes) -> None:
        if pmid not in self._ledger or self._ledger[pmid][0] != digest:
            self._unsaved[pmid] = digest, xml

    def _save(self, request: str) -> None:
        """The file goes first: if a kill parts the two, the records are only mined twice."""
        if not self._unsaved:
            return
        number = self._last_number = self._last_number + 1
        records = b"\n".join(xml for _, xml in self._unsaved.values())
        content = gzip.compress(b"<PubmedArticleSet>\n%s\n</PubmedArticleSet>\n" % records, compresslevel=3)
        self._folder.write(f"eutils-{number:06d}.xml.gz", content)
        self._ledger |= {pmid: (digest, number, request) for pmid, (digest, _) in self._unsaved.items()}
        self._unsaved.clear()
        columns = [list(self._ledger), *zip(*self._ledger.values(), strict=True)]
        self._folder.write(
            _LEDGER,
            to_parquet(pa.table(dict(zip(_LEDGER_SCHEMA.names, columns, strict=True)), _LEDGER_SCHEMA)),
        )
