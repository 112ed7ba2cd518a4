"""NLM's XML: articles, books and deletions, in the current and the retired format."""

from collections.abc import Iterator
from typing import IO

from lxml import etree

from jre_core.text.passage import Passage
from pipelines.records import Deletion, Entry, Record, Rejection, first_year, parse_pmid
from pipelines.sources.xml_stream import Element, outermost_elements, text_of

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "MedlineCitation")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", *_RECORDS)
_RETRACTED_PUBLICATION = "D016441"
_LISTED_DOI = etree.XPath(
    "(PubmedData|PubmedBookData|BookDocument)/ArticleIdList/ArticleId[@IdType='doi']/text()",
    smart_strings=False,
)
_NOTHING = etree.Element("nothing")


def read_pubmed_xml(stream: IO[bytes]) -> Iterator[Entry]:
    for element in outermost_elements(stream, _RECORDS + _DELETIONS):
        if element.tag in _RECORDS:
            yield parse_record(element)
        else:
            for child in element.iterchildren("PMID"):
                pmid = parse_pmid(text_of(child))
                yield Deletion(str(pmid)) if pmid else _no_pmid(child)


def parse_record(element: Element) -> Record | Rejection:
    """Only direct children are followed, so that the ids of cited papers are never picked up."""
    top = _children(element)
    citation_element = top.get("MedlineCitation", top.get("BookDocument", element))
    citation = _children(citation_element)
    pmid = parse_pmid(text_of(citation.get("PMID")))
    if pmid is None:
        return _no_pmid(element)

    article_element = citation.get("Article", citation_element)
    article = _children(article_element)
    venue = _children(article.get("Journal", article.get("Book", _NOTHING)))
    title = article.get("ArticleTitle", venue.get("BookTitle"))
    sections = article.get("Abstract", _NOTHING).iterchildren("AbstractText")
    date = (
        _children(venue["JournalIssue"]).get("PubDate") if "JournalIssue" in venue else venue.get("PubDate")
    )
    types = list(article.get("PublicationTypeList", article_element).iterchildren("PublicationType"))
    corrections = citation.get("CommentsCorrectionsList", _NOTHING)
    version = citation["PMID"].get("Version", "")
    return Record(
        doc_id=str(pmid),
        pmid=pmid,
        passage=Passage.of_sections([text_of(title), *map(text_of, sections)]),
        version=int(version) if version.isdecimal() and len(version) < 9 else 1,
        year=None if date is None else first_year(" ".join(date.itertext())),
        doi=_doi(element, article_element),
        journal=text_of(venue.get("Title", venue.get("BookTitle"))).strip() or None,
        publication_types=[text_of(kind).strip() for kind in types],
        retracted=any(
            k.get("UI") == _RETRACTED_PUBLICATION or k.text == "Retracted Publication" for k in types
        )
        or any(note.get("RefType") == "RetractionIn" for note in corrections),
    )


def _children(element: Element) -> dict[object, Element]:
    return {child.tag: child for child in element}


def _doi(record: Element, article: Element) -> str | None:
    for location in article.iterchildren("ELocationID"):
        if location.get("EIdType") == "doi" and location.get("ValidYN") != "N" and text_of(location).strip():
            return text_of(location).strip()
    return next((doi.strip() for doi in _LISTED_DOI(record) if doi.strip()), None)


def _no_pmid(element: Element) -> Rejection:
    return Rejection("it has no valid PMID", location=f"line {element.sourceline}")
