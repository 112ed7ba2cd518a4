"""Opening an input, telling its format from its content, and keeping it within limits."""

import csv
import io
import lzma
import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
from lxml import etree
from smart_open.compression import compression_wrapper, get_supported_extensions

from pipelines.errors import InputError
from pipelines.records import MAX_RECORD_CHARACTERS, Entry, Record, Rejection
from pipelines.sources import bioc, medline, prose, pubmed_xml, pubtator, tables
from pipelines.sources.downloads import TransientError, download, with_retries
from pipelines.sources.inputs import Input, file_md5
from pipelines.sources.order import file_name
from pipelines.sources.xml_stream import root_tag
from pipelines.storage import is_url

MAX_BYTES_BETWEEN_RECORDS = 64 * 2**20
MAX_DECOMPRESSED_BYTES = 100 * 2**30
_SNIFFED_BYTES = 2**16
_ABSTRACT_EXPORT = (
    "this is PubMed's \"Abstract (text)\" export, in which abstracts can't be told from authors and "
    'notes: pass it to --pmids, or export in the "PubMed" format'
)

Reader = Callable[[IO[bytes]], Iterator[Entry]]


@contextmanager
def local_copy(file: Input) -> Iterator[str]:
    """The path of the input's verified content. A download lasts only while it is read."""
    with tempfile.TemporaryFile() as spool:  # nameless, so that a kill leaves nothing behind
        path = f"/dev/fd/{spool.fileno()}" if is_url(file.uri) else file.uri

        def attempt() -> None:
            if is_url(file.uri):
                download(file.uri, spool)
            if file.md5 and (md5 := file_md5(path)) != file.md5:
                kind = TransientError if is_url(file.uri) else InputError
                raise kind(f"its MD5 is {md5}, not {file.md5}: it is damaged, or changed during the run")
            spool.seek(0)

        with_retries(attempt)
        yield path


def read_entries(
    path: str, source: str, on_progress: Callable[[float], None] = lambda _: None
) -> Iterator[Entry]:
    """Stream a file's entries. Whatever is wrong with the file as a whole raises `InputError`."""
    try:
        with open(path, "rb") as raw:
            name = file_name(source).lower()
            if raw.peek(4)[:4] == b"PAR1":
                yield from map(_within_limit, tables.read_parquet(raw, on_progress))
                return
            size = max(1, os.fstat(raw.fileno()).st_size)
            limited = _Limited(
                compression_wrapper(raw, "rb", filename=name), lambda: on_progress(raw.tell() / size)
            )
            stream = io.BufferedReader(limited, _SNIFFED_BYTES)
            for entry in _reader(stream.peek(), name, source)(stream):
                limited.since_record = 0
                yield _within_limit(entry)
    except UnicodeDecodeError as error:
        raise InputError(f"not UTF-8 text ({error.reason}): save it as UTF-8") from error
    except etree.XMLSyntaxError as error:
        raise InputError(f"malformed XML: {error.msg}") from error
    except EOFError as error:
        raise InputError("the compressed data is cut off") from error
    except (OSError, zlib.error, lzma.LZMAError, csv.Error, pa.ArrowException) as error:
        raise InputError(f"can't be read: {error}") from error


def _reader(start: bytes, name: str, source: str) -> Reader:
    base, suffix = os.path.splitext(name)
    if suffix in get_supported_extensions():
        suffix = os.path.splitext(base)[1]
    head = start.removeprefix(b"\xef\xbb\xbf").lstrip().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not head:
        raise InputError("the file is empty")
    if start.startswith(b"\x1f\x8b"):
        raise InputError("it holds gzip data: its name must end in .gz, once for one compression")
    if suffix == ".xml" or re.match(rb"<[?!A-Za-z]", head):
        return _xml_reader(start)
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(rb'\{\s*"', head):
        return tables.json_reader(head)
    if re.search(rb"(?m)^PMID- *\d+\s*\n[A-Z]{2,4} *- ", head):
        return medline.read_medline
    if re.search(rb"(?m)^[^\s|]+\|t\|", head):
        return pubtator.read_pubtator
    if is_abstract_export(head):
        raise InputError(_ABSTRACT_EXPORT)
    if suffix in (".csv", ".tsv", ".tab") or tables.has_header(head):
        return tables.read_delimited
    if suffix in (".txt", ".text"):
        return lambda stream: prose.read_prose(stream, source)
    raise InputError(
        "unknown format: expected PubMed XML, MEDLINE, PubTator, BioC, JSON Lines, CSV, TSV, Parquet or .txt"
    )


def is_abstract_export(head: bytes) -> bool:
    return bool(re.match(rb"\d+\. ", head) and re.search(rb"(?m)^PMID: \d+", head))


def _xml_reader(start: bytes) -> Reader:
    root = root_tag(start)
    if root in pubmed_xml.ROOTS or (b"<MedlineCitation" in start and not root.lower().endswith("html")):
        return pubmed_xml.read_pubmed_xml
    if root == "collection":
        return bioc.read_bioc_xml
    if root.lower().endswith("html"):
        raise InputError("this is an HTML page, not PubMed XML: the download probably failed")
    raise InputError(f"its root element is <{root}>, which is neither PubMed XML nor BioC")


def _within_limit(entry: Entry) -> Entry:
    if isinstance(entry, Record) and len(entry.passage.text) > MAX_RECORD_CHARACTERS:
        reason = f"its text is longer than the limit of {MAX_RECORD_CHARACTERS:,} characters"
        return Rejection(reason, doc_id=entry.doc_id)
    return entry


class _Limited(io.RawIOBase):
    """Refuses a decompression bomb or an endless record before it fills the memory."""

    def __init__(self, stream: IO[bytes], on_read: Callable[[], None]) -> None:
        self._stream, self._on_read = stream, on_read
        self._total = self.since_record = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._stream.read(len(buffer))
        buffer[: len(chunk)] = chunk
        self._total += len(chunk)
        self.since_record += len(chunk)
        if self.since_record > MAX_BYTES_BETWEEN_RECORDS:
            raise InputError(
                f"one record or JSON value is over the limit of {MAX_BYTES_BETWEEN_RECORDS >> 20} MiB"
            )
        if self._total > MAX_DECOMPRESSED_BYTES:
            raise InputError(f"larger than the limit of {MAX_DECOMPRESSED_BYTES >> 30} GiB uncompressed")
        self._on_read()
        return len(chunk)
