import time
from itertools import pairwise

import pytest

from pipelines.errors import InputError
from pipelines.sources.eutils import Eutils
from tests.support import servers
from tests.support.commands import claims, ids, rows
from tests.support.medline import COUGH, HEPATITIS, article, article_set

KEY = "0123secret4567"


@pytest.fixture
def pubmed(monkeypatch):
    with servers.serving(servers.Eutils()) as site:
        monkeypatch.setenv("JRE_EUTILS_URL", site.url)
        monkeypatch.setenv("NCBI_API_KEY", KEY)
        site.records = {1: article(1, COUGH), 2: article(2), 3: article(3)}
        yield site


@pytest.fixture
def query(jre, out):
    return lambda *options: jre("mine", "--query", "a & b", "-o", out, "--json", *options)


def test_a_saved_query_mines_only_what_changed(query, pubmed, out):
    assert (query().summary["records"], claims(out)) == (3, [("1", "captopril", "cough")])
    assert query().summary["records"] == 0

    pubmed.records |= {1: article(1, HEPATITIS), 4: article(4)}
    pubmed.unmatched = {1}
    del pubmed.records[3]
    ran = query()
    assert (ran.status, ran.summary["records"], ids(out)) == (0, 2, ["1", "2", "4"])
    assert claims(out) == [("1", "isoniazid", "hepatitis")]
    assert pubmed.requests[0][2]["term"] == "a & b"
    assert (query("--rebuild", "-m", "bb").summary["records"], ids(out), claims(out)) == (2, ["2", "4"], [])


def test_pmids_that_do_not_come_back_are_rejected(jre, pubmed, tmp_path, out):
    (tmp_path / "site.csv").write_text("\ufeffPMID,Title\n1,A\n77,B\n")
    assert jre("mine", "--pmids", tmp_path / "site.csv", "-o", out).status == 1
    assert (ids(out), [row["doc_id"] for row in rows(out, "rejected")]) == (["1"], ["77"])
    pubmed.records[77] = article(77)
    assert jre("mine", "--pmids", tmp_path / "site.csv", "-o", out).status == 0
    assert (ids(out), rows(out, "rejected")) == (["1", "77"], [])


def test_faults_are_retried(query, pubmed, out):
    pubmed.faults["esearch.fcgi"] = [
        429,
        b"<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>",
    ]
    pubmed.faults["efetch.fcgi"] = [502, "cut", b"<html>Busy</html>", article_set(article(2))]
    assert (query().status, ids(out)) == (0, ["1", "2", "3"])


def test_a_failed_fetch_deletes_nothing(query, pubmed, out):
    query()
    pubmed.faults["efetch.fcgi"] = [500] * 9
    assert (query().status, ids(out), len(rows(out, "rejected"))) == (1, ["1", "2", "3"], 3)
    pubmed.faults["efetch.fcgi"] = [article_set(article(2))] + [500] * 9
    assert (query("--rebuild").status, ids(out)) == (1, ["1", "2", "3"])


def test_the_key_and_address_go_only_to_the_service(query, pubmed, out):
    query("--email", "me@example.org")
    pubmed.faults["esearch.fcgi"] = [
        f"<eSearchResult><ERROR>bad key {KEY} of me@example.org</ERROR></eSearchResult>".encode()
    ] * 9
    ran = query("--email", "me@example.org")
    assert (ran.status, "bad key" in ran.stderr) == (1, True)
    assert {(p["api_key"], p["email"], p["tool"]) for _, _, p in pubmed.requests} == {
        (KEY, "me@example.org", "jre")
    }
    saved = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file()).decode("latin-1")
    for secret in KEY, "me@example.org":
        assert secret not in ran.stdout + ran.stderr + saved + str(rows(out, "rejected"))


@pytest.mark.parametrize(("key", "per_second"), [("", 3), (KEY, 10)])
def test_the_rate_limit(pubmed, monkeypatch, key, per_second):
    monkeypatch.setenv("NCBI_API_KEY", key)
    waits = []
    monkeypatch.setattr(time, "time", lambda: 2e9 + sum(waits))
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr("Bio.Entrez._open.previous", 0)
    moments = []
    for _ in range(4):
        Eutils().fetch([1])
        moments.append(time.time())
    assert all(later - earlier > 0.99 / per_second for earlier, later in pairwise(moments))


@pytest.fixture
def unthrottled(monkeypatch):
    monkeypatch.setattr("Bio.Entrez.time.sleep", lambda _: None)
    monkeypatch.setattr("Bio.Entrez._open.previous", 0)


def test_large_searches_are_split_by_date(pubmed, unthrottled):
    pubmed.records = dict.fromkeys(range(1, 23_001), "")
    pubmed.dates = {
        n: ("2001/02/03" if n < 11_000 else f"{1990 + n % 30}/01/01", f"{1950 + n % 9}/01/01")
        for n in pubmed.records
    }
    assert Eutils().search("x") == list(pubmed.records)

    pubmed.dates[5] = ("0001/01/01", "0001/01/01")
    with pytest.raises(InputError, match="counts 23,000 hits, but its searches by date gave 22,999"):
        Eutils().search("x")


def test_recorded_replies(data, pubmed, unthrottled):
    replies = {path.stem: path.read_bytes() for path in (data / "pubmed" / "eutils").iterdir()}
    pubmed.faults["esearch.fcgi"] = [
        replies["esearch_plain"],
        replies["esummary_error"],
        replies["esearch_no_hits"],
    ]
    assert (Eutils().search("x"), len(pubmed.requests)) == ([], 3)
    pubmed.faults["efetch.fcgi"] = [replies["efetch_not_xml"], replies["efetch_12091962_9997"]]
    assert [record.findtext("*/PMID") for record in Eutils().fetch([12091962, 9997])] == ["12091962", "9997"]
