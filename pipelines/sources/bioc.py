"""BioC documents, in XML or JSON. Their annotations are ignored."""

from collections.abc import Iterator
from typing import IO, Any

from pipelines.records import Entry, Rejection, first_year
from pipelines.sources.pubtator import identified_record
from pipelines.sources.xml_stream import outermost_elements, text_of

# Full-text BioC lists the titles of cited papers as passages, but they aren't this paper's claims.
_CITED = "ref"


def read_bioc_xml(stream: IO[bytes]) -> Iterator[Entry]:
    for document in outermost_elements(stream, ["document"]):
        passages = [
            {
                "infons": {infon.get("key"): infon.text for infon in passage.iterchildren("infon")},
                "text": text_of(passage.find("text")),
                "sentences": [{"text": text_of(text)} for text in passage.iterfind("sentence/text")],
            }
            for passage in document.iterchildren("passage")
        ]
        yield bioc_entry(
            {"id": text_of(document.find("id")), "passages": passages}, f"line {document.sourceline}"
        )


def bioc_entry(document: dict[str, Any], location: str) -> Entry:
    doc_id = str(document.get("pmid") or document.get("id") or "").strip()
    if not doc_id:
        return Rejection("the BioC document has no id", location)
    try:
        passages = [(passage.get("infons") or {}, passage) for passage in document["passages"]]
        sections = [
            part.get("text") or ""
            for infons, passage in passages
            if infons.get("type") != _CITED
            for part in ([passage] if passage.get("text") else passage.get("sentences") or ())
        ]
        year = first_year(str(passages[0][0].get("year"))) if passages else None
        return identified_record(doc_id, sections, year)
    except (AttributeError, TypeError):
        return Rejection("its passages are not BioC objects with text", location, doc_id)
