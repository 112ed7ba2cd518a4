"""Invented records in NLM's XML."""

import gzip
import hashlib

COUGH = "We report a case of captopril-induced cough."
HEPATITIS = "We report a case of isoniazid-induced hepatitis."
CHEESE = "Listeria innocua was isolated from raw milk."
DENIED = "Warfarin did not cause hepatitis."
NOTHING = "We measured the speed of sound in granite."


def article(pmid, abstract=NOTHING, *, title="A study", version=1, in_article="", in_citation="", after=""):
    sections = abstract if "<AbstractText" in abstract else f"<AbstractText>{abstract}</AbstractText>"
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>'
        f"<ArticleTitle>{title}</ArticleTitle><Abstract>{sections}</Abstract>{in_article}</Article>"
        f"{in_citation}</MedlineCitation>{after}</PubmedArticle>\n"
    )


def deletion(*pmids):
    return (
        "<DeleteCitation>"
        + "".join(f'<PMID Version="1">{pmid}</PMID>' for pmid in pmids)
        + "</DeleteCitation>"
    )


def article_set(*entries):
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{"".join(entries)}</PubmedArticleSet>\n'.encode()


def write_xml(path, *entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = article_set(*entries)
    path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
    return path


def publish(mirror, folder, number, *entries, year=26):
    """A numbered file with its checksum, as NLM lays them out."""
    path = write_xml(mirror / folder / f"pubmed{year}n{number:04d}.xml.gz", *entries)
    digest = hashlib.md5(path.read_bytes()).hexdigest()
    path.with_name(f"{path.name}.md5").write_text(f"MD5({path.name})= {digest}\n")
    return path


def many_articles(n_records, first=1):
    """About 1,000 records make a batch."""
    filler = " ".join([NOTHING] * 33)
    return [
        article(pmid, f"{COUGH if pmid % 50 == 0 else NOTHING} {filler}")
        for pmid in range(first, first + n_records)
    ]
