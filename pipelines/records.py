"""What every reader yields."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from jre_core.text.passage import Passage

MAX_RECORD_CHARACTERS = 1_000_000
_PMID = re.compile(r"(?:pmid:? *)?0*([1-9][0-9]{0,11})(?:\.00?)?", re.IGNORECASE)
_GROUPED = re.compile(r"[0-9]{1,3}(?:(?:[,\s][0-9]{3})+|(?:\.[0-9]{3}){2,})")
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])")


@dataclass(frozen=True, slots=True)
class Record:
    doc_id: str
    pmid: int | None
    passage: Passage
    version: int = 1
    year: int | None = None
    doi: str | None = None
    journal: str | None = None
    publication_types: Sequence[str] = ()
    retracted: bool = False


@dataclass(frozen=True, slots=True)
class Deletion:
    """Removes every earlier record with this id."""

    doc_id: str


@dataclass(frozen=True, slots=True)
class Rejection:
    """Something that was not mined: one record if `location` or `doc_id` says which, else a file."""

    reason: str
    location: str | None = None
    doc_id: str | None = None


Entry = Record | Deletion | Rejection


def parse_pmid(text: str) -> int | None:
    """Also reads `PMID: 123`, and the `123.0` and `1,234,567` that spreadsheets and pandas write."""
    text = text.strip()
    match = _PMID.fullmatch(re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text)
    return int(match[1]) if match else None


def first_year(date: str) -> int | None:
    match = _YEAR.search(date)
    return int(match[0]) if match else None
