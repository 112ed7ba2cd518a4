"""PubTator text. Its annotations are ignored."""

import io
import re
from collections.abc import Iterator
from typing import IO

from jre_core.text.passage import Passage
from pipelines.records import Entry, Record, Rejection, parse_pmid

_TEXT_LINE = re.compile(r"\s*([^\s|]+)\|([ta])\|(.*)")
_ANNOTATION = re.compile(r"\s*(\S+\t|#|$)")


def read_pubtator(stream: IO[bytes]) -> Iterator[Entry]:
    doc_id = ""
    sections: list[str] = []
    for number, line in enumerate(io.TextIOWrapper(stream, "utf-8-sig"), 1):
        if match := _TEXT_LINE.match(line):
            if match[2] == "t" or match[1] != doc_id:
                if sections:
                    yield identified_record(doc_id, sections)
                doc_id, sections = match[1], []
            sections.append(match[3])
        elif sections and not _ANNOTATION.match(line):
            yield Rejection("this line is no title, abstract or annotation", location=f"line {number}")
    if sections:
        yield identified_record(doc_id, sections)


def identified_record(doc_id: str, sections: list[str], year: int | None = None) -> Record:
    """In PubTator and BioC, an id that is a plain number is a PMID."""
    pmid = parse_pmid(doc_id) if doc_id.isdecimal() and not doc_id.startswith("0") else None
    return Record(doc_id, pmid, Passage.of_sections(sections), year=year)
