import gzip

import pytest

from pipelines.errors import InputError
from pipelines.records import Deletion, Record, Rejection
from pipelines.sources import reading
from pipelines.sources.reading import read_entries
from tests.support import servers
from tests.support.medline import article, article_set, deletion


@pytest.fixture
def read(tmp_path):
    def read(content, name="input.xml"):
        path = tmp_path / name
        path.write_bytes(article_set(content) if isinstance(content, str) else content)
        return list(read_entries(str(path), name))

    return read


def test_inline_markup_keeps_its_text_and_spaces(read):
    maths = '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:mi>x</m:mi><m:mn>2</m:mn></m:math>'
    (record,) = read(
        article(
            1,
            f"Ca<sup>2+</sup> and H<sub>2</sub>O <!-- c -->gave {maths} &lt;5.",
            title="<i>E. coli</i> <b>grows</b>",
        )
    )
    assert record.passage.text == "E. coli grows Ca2+ and H2O gave x2 <5."


def test_sections_are_joined_without_labels(read):
    sections = '<AbstractText Label="AIM">To see</AbstractText><AbstractText/><AbstractText Label="X"> We saw.</AbstractText>'
    titled, untitled = read(article(1, sections, title="No stop") + article(2, sections, title=""))
    assert (titled.passage.text, titled.passage.section_ends) == ("No stop To see We saw.", (7, 14, 22))
    assert untitled.passage.text == "To see We saw."


def test_other_languages_are_left_out(read):
    other = '<OtherAbstract Language="fre"><AbstractText>Bonjour.</AbstractText></OtherAbstract>'
    (record,) = read(
        article(1, "Hello.", in_article="<VernacularTitle>Titre</VernacularTitle>", in_citation=other)
    )
    assert record.passage.text == "A study Hello."


@pytest.mark.parametrize(
    ("date", "year"),
    [
        ("<Year>2001</Year><Month>12</Month>", 2001),
        ("<MedlineDate>Winter 2016</MedlineDate>", 2016),
        ("<MedlineDate>1998 Dec-1999 Jan</MedlineDate>", 1998),
        ("", None),
    ],
)
def test_year_and_journal(read, date, year):
    journal = f"<Journal><JournalIssue><PubDate>{date}</PubDate></JournalIssue><Title>Gut</Title></Journal>"
    (record,) = read(article(1, in_article=journal))
    assert (record.year, record.journal) == (year, "Gut")


def id_list(doi):
    return f'<ArticleIdList><ArticleId IdType="pubmed">7</ArticleId><ArticleId IdType="doi">{doi}</ArticleId></ArticleIdList>'


def corrections(kind):
    return f'<CommentsCorrectionsList><CommentsCorrections RefType="{kind}"><PMID>8</PMID></CommentsCorrections></CommentsCorrectionsList>'


def test_only_the_records_own_ids_count(read):
    cited = f"<ReferenceList><Reference>{id_list('10.1/cited')}</Reference></ReferenceList>"
    records = read(
        article(1, in_citation=corrections("CommentOn"), after=f"<PubmedData>{cited}</PubmedData>")
        + article(
            2,
            in_article='<ELocationID EIdType="pii">x</ELocationID><ELocationID EIdType="doi">10.1/a</ELocationID>',
        )
        + article(3, after=f"<PubmedData>{cited}{id_list('10.1/b')}</PubmedData>")
    )
    assert [(r.pmid, r.doi) for r in records] == [(1, None), (2, "10.1/a"), (3, "10.1/b")]


def test_retracted_papers_are_flagged_and_notices_are_not(read):
    def typed(code):
        return (
            f'<PublicationTypeList><PublicationType UI="{code}">Kind</PublicationType></PublicationTypeList>'
        )

    records = read(
        article(1, in_article=typed("D016441"))
        + article(2, in_citation=corrections("RetractionIn"))
        + article(3, in_article=typed("D016440"), in_citation=corrections("RetractionOf"))
    )
    assert [record.retracted for record in records] == [True, True, False]
    assert records[0].publication_types == ["Kind"]


@pytest.mark.parametrize(
    ("chapter", "title"), [("<ArticleTitle>Chapter</ArticleTitle>", "Chapter"), ("", "Book")]
)
def test_books(read, chapter, title):
    (record,) = read(
        "<PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>Book</BookTitle>"
        f"<PubDate><Year>1993</Year></PubDate></Book>{chapter}<Abstract><AbstractText>Text.</AbstractText>"
        "</Abstract></BookDocument></PubmedBookArticle>"
    )
    assert (record.pmid, record.year, record.passage.text) == (5, 1993, f"{title} Text.")


def test_deletions_versions_and_records_with_no_pmid(read):
    first, nameless, *deleted = read(article(1, version=3) + article("") + deletion(4, 5))
    assert (first.version, deleted) == (3, [Deletion("4"), Deletion("5")])
    assert nameless == Rejection("it has no valid PMID", "line 4")


def test_the_retired_format_and_a_lone_record(read):
    citation = article(1).removeprefix("<PubmedArticle>").removesuffix("</PubmedArticle>\n")
    assert read(f"<MedlineCitationSet>{citation}</MedlineCitationSet>".encode()) == read(article(1))
    assert read(article(1).encode()) == read(article(1))


def test_dtds_and_entities_reach_neither_network_nor_files(read, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("classified")
    with servers.serving(servers.Mirror(tmp_path)) as site:

        def with_doctype(doctype, text):
            return f"<!DOCTYPE PubmedArticleSet {doctype}><PubmedArticleSet>{article(1, text)}</PubmedArticleSet>".encode()

        assert read(with_doctype(f'SYSTEM "{site.url}/unknown.dtd"', "Text."))[0].pmid == 1
        for target in secret.as_uri(), f"{site.url}/secret.txt":
            with pytest.raises(InputError, match="malformed XML") as error:
                read(with_doctype(f'[<!ENTITY x SYSTEM "{target}">]', "&x;"))
            assert "classified" not in str(error.value)
    assert site.requests == []


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml.gz", gzip.compress(article_set(*map(article, range(1, 900))))[:-200], "cut off"),
        ("a.xml.gz", article_set(article(1)), "Not a gzipped file"),
        ("a.xml", gzip.compress(article_set(article(1))), "gzip"),
        ("a.xml", article_set(article(1))[:-9], "malformed XML"),
        ("a.xml", b"<!DOCTYPE html>\n<html><body>Too many requests<br></body>", "HTML page"),
        ("a.xml", b"<eSearchResult/>", "eSearchResult"),
        ("a.xml", b"Too many requests", "malformed XML"),
        ("a.xml", b"", "empty"),
        ("a.xml", article_set(article(1, "<i>" * 300 + "</i>" * 300)), "depth"),
        (
            "a.xml",
            f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]><PubmedArticleSet>&e9;</PubmedArticleSet>'.encode(),
            "amplification",
        ),
        ("a.pdf", b"%PDF-1.7", "unknown format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files_give_their_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_size_limits(read, monkeypatch):
    before, huge, after = read(article(1) + article(2, "word " * 200_001) + article(3))
    assert isinstance(before, Record) and isinstance(after, Record)
    assert (huge.doc_id, "limit" in huge.reason) == ("2", True)

    monkeypatch.setattr(reading, "MAX_BYTES_BETWEEN_RECORDS", 2**20)
    assert len(read("".join(map(article, range(1, 8000))))) == 7999
    with pytest.raises(InputError, match="one record"):
        read(gzip.compress(article_set("<a/>" * 2**20)), "bomb.xml.gz")
    monkeypatch.setattr(reading, "MAX_DECOMPRESSED_BYTES", 2**20)
    with pytest.raises(InputError, match="uncompressed"):
        read("".join(map(article, range(1, 8000))))
