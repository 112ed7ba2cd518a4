"""A record from named fields: a JSON object, or a row of a CSV, TSV or Parquet file."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from jre_core.text.passage import Passage
from pipelines.records import Record, Rejection, first_year, parse_pmid

_SPELLINGS = {
    "pmid": "pmid pubmedid",
    "id": "id docid documentid",
    "title": "title articletitle",
    "abstract": "abstract abstracttext abstractnote",
    "text": "text",
    "year": "year publicationyear",
    "doi": "doi",
    "journal": "journal",
}
_FIELDS = {spelling: field for field, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_WEBSITE_EXPORT = (
    "it has no abstract column, like the CSV export of PubMed's website: "
    "pass it to --pmids to fetch the abstracts"
)


@lru_cache(maxsize=1024)
def field_of(name: object) -> str | None:
    """The field that a column name means, in any letter case and with any separators."""
    return _FIELDS.get(re.sub(r"[\W_]", "", str(name).lower()))


def header_problem(names: Iterable[object]) -> str | None:
    fields = [field for name in names if (field := field_of(name))]
    if repeated := sorted({field for field in fields if fields.count(field) > 1}):
        return f"several columns mean {repeated[0]!r}: keep one"
    if not {"pmid", "id"} & {*fields}:
        return "it has no pmid or id column"
    if not {"abstract", "text"} & {*fields}:
        return _WEBSITE_EXPORT if "pmid" in fields else "it has no abstract or text column"
    return None


def row_entry(row: Mapping[str, object], location: str | None) -> Record | Rejection:
    fields = {
        field: value for name, value in row.items() if (field := field_of(name)) and not _is_blank(value)
    }
    pmid = parse_pmid(str(fields["pmid"])) if "pmid" in fields else None
    if "pmid" in fields and pmid is None:
        return Rejection(f"{fields['pmid']!r:.40} is not a PMID: put other ids in an id field", location)
    if pmid is None and not isinstance(fields.get("id"), str | int | float):
        return Rejection("it has no pmid or id", location)
    doc_id = str(pmid or fields["id"]).strip()
    if not {"title", "abstract", "text"} & set(map(field_of, row)):
        return Rejection("it has no title, abstract or text field", location)

    sections: list[str] = []
    for field in "title", "abstract" if "abstract" in fields else "text":
        value = fields.get(field, [])
        parts = value if isinstance(value, list) else [value]
        if not all(isinstance(part, str) for part in parts):
            return Rejection(f"its {field} is not text", location, doc_id)
        sections += map(str, parts)
    doi, journal = (str(fields[field]).strip() if field in fields else None for field in ("doi", "journal"))
    if any(map(_HALF_CHARACTER.search, [doc_id, doi or "", journal or "", *sections])):
        return Rejection("it holds half of a character (a lone surrogate escape)", location)
    year = first_year(str(fields.get("year", "")))
    return Record(doc_id, pmid, Passage.of_sections(sections), year=year, doi=doi, journal=journal)


def _is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))
