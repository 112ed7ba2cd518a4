"""MEDLINE text, which PubMed exports as "PubMed" format or `.nbib`."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

from Bio import Medline

from jre_core.text.passage import Passage
from pipelines.errors import InputError
from pipelines.records import Entry, Record, Rejection, first_year, parse_pmid

# This format runs section labels into the text. A label is in capitals and has one of these words.
_LABEL = re.compile(
    r"(?:^|(?<=[^A-Z,/&-] ))(?=[A-Z ,/&()'-]{0,60}?\b(?:BACKGROUND|INTRODUCTION"
    r"|OBJECTIVE|AIM|PURPOSE|METHOD|DESIGN"
    r"|SETTING|PATIENT|PARTICIPANT|SUBJECT|INTERVENTION|OUTCOME|MEASURE|RESULT|FINDING|CONCLUSION|DISCUSSION"
    r"|INTERPRETATION|CONTEXT|IMPORTANCE|SIGNIFICANCE|RATIONALE|CASE|SUMMARY|LIMITATION|REGISTRATION|FUNDING"
    r"|EVIDENCE|DATA|STUDY|OBSERVATION|IMPLICATION|RELEVANCE|MATERIAL|AREAS|EXPERT|LESSON|DIAGNOS|UNLABELLED))"
    r"[A-Z][A-Z ,/&()'-]{2,70}: "
)
_TAGGED = re.compile(r"[A-Z][A-Z0-9 ]{3}-")


def read_medline(stream: IO[bytes]) -> Iterator[Entry]:
    for position, fields in enumerate(Medline.parse(_tidy(io.TextIOWrapper(stream, "utf-8-sig"))), 1):
        yield _record(fields, position)


def _tidy(lines: IO[str]) -> Iterator[str]:
    """Biopython ends a record at a blank line; here only the next PMID does."""
    started = False
    for number, line in enumerate(lines, 1):
        if line.startswith("PMID-"):
            if started:
                yield "\n"
            started = True
        if started and line.strip():
            if line.startswith((" ", "\t")):
                yield f"      {line.strip()}\n"
            elif _TAGGED.match(line):
                yield line
            else:
                raise InputError(
                    f"line {number} has no MEDLINE tag and isn't indented: {line.strip()[:40]!r}"
                )


def _record(fields: dict[str, Any], position: int) -> Entry:
    pmid = parse_pmid(fields["PMID"])
    if pmid is None:
        return Rejection("it has no valid PMID", location=f"record {position}")
    title = fields.get("TI") or " ".join(fields.get("BTI", ()))
    doi = re.search(r"(\S+) \[doi\]", " ".join([fields.get("LID", ""), *fields.get("AID", ())]))
    types = fields.get("PT", [])
    return Record(
        doc_id=str(pmid),
        pmid=pmid,
        passage=Passage.of_sections([title, *_LABEL.split(fields.get("AB", ""))]),
        year=first_year(fields.get("DP", "")),
        doi=doi[1] if doi else None,
        journal=fields.get("JT") or " ".join(fields.get("BTI", ())) or None,
        publication_types=types,
        retracted="Retracted Publication" in types or "RIN" in fields,
    )
