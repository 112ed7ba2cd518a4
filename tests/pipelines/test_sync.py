import os
import shutil

import pytest

from tests.support import servers
from tests.support.commands import claims, ids, rows, tables
from tests.support.medline import COUGH, HEPATITIS, article, deletion, publish


@pytest.fixture
def mirror(tmp_path):
    mirror = tmp_path / "mirror"
    publish(mirror, "baseline", 1, article(1, COUGH), article(2, COUGH))
    publish(mirror, "baseline", 2, article(3))
    publish(mirror, "updatefiles", 3, article(1, HEPATITIS), article(4), deletion(2))
    (mirror / "updatefiles" / "pubmed26n0003_stats.html").write_text("<html>")
    return mirror


@pytest.fixture
def site(mirror):
    with servers.serving(servers.Mirror(mirror)) as site:
        yield site


@pytest.fixture
def sync(jre, site, out):
    return lambda *options: jre("sync", "-o", out, "--source", site.url, "--json", *options)


def test_only_news_is_fetched(sync, site, mirror, out):
    assert sync().status == 0
    assert (ids(out), claims(out)) == (["1", "3", "4"], [("1", "isoniazid", "hepatitis")])
    site.requests.clear()
    assert (sync().summary["files_mined"], site.names()) == (0, ["baseline", "updatefiles"])

    publish(mirror, "updatefiles", 4, article(1))
    assert (sync().summary["files_mined"], claims(out)) == (1, [])


def test_a_folder_and_a_server_give_one_dataset(jre, sync, mirror, tmp_path, out):
    sync()
    jre("sync", "-o", tmp_path / "local", "--source", mirror)
    assert tables(tmp_path / "local") == tables(out)
    assert jre("sync", "-o", out, "--source", mirror, "--json").summary["files_mined"] == 0


@pytest.mark.parametrize("dated", [True, False])
def test_a_reissued_file_is_mined_again(sync, site, mirror, out, dated):
    site.dated = dated
    sync()
    os.utime(publish(mirror, "updatefiles", 3, article(4)), (0, 0))
    assert sync().summary["files_mined"] == 1
    assert claims(out) == [("1", "captopril", "cough"), ("2", "captopril", "cough")]


def test_dry_run_and_limit(jre, sync, site, out):
    ran = jre("sync", "-o", out, "--source", site.url, "--dry-run")
    assert (ran.stdout.split(), out.exists()) == ([f"pubmed26n000{n}.xml.gz" for n in (1, 2, 3)], False)
    assert (sync("--limit", 2).status, ids(out)) == (0, ["1", "2", "3"])
    assert (sync("--limit", 2).summary["files_mined"], ids(out)) == (1, ["1", "3", "4"])


def test_passing_faults_are_retried(sync, site, out):
    site.faults["baseline"] = [503, "cut"]
    site.faults["pubmed26n0001.xml.gz"] = ["cut", b"other bytes", 429]
    site.faults["pubmed26n0003.xml.gz.md5"] = [500]
    assert (sync().status, ids(out)) == (0, ["1", "3", "4"])


@pytest.mark.parametrize(
    ("name", "fault", "reason"),
    [("", b"damaged", "MD5"), ("", 500, "HTTP 500"), (".md5", 404, ".md5 file")],
)
def test_a_failing_file_is_applied_in_its_place_later(sync, site, mirror, out, name, fault, reason):
    publish(mirror, "updatefiles", 4, article(1), article(2, HEPATITIS))
    site.faults[f"pubmed26n0003.xml.gz{name}"] = [fault] * 9
    ran = sync()
    assert (ran.status, reason in ran.stderr, ids(out)) == (1, True, ["1", "2", "3"])
    assert [row["source"] for row in rows(out, "rejected")] == ["pubmed26n0003.xml.gz"]

    site.faults.clear()
    assert (sync().status, rows(out, "rejected")) == (0, [])
    assert (ids(out), claims(out)) == (["1", "2", "3", "4"], [("2", "isoniazid", "hepatitis")])


def test_a_gap_is_reported_until_it_is_filled(sync, mirror, out):
    publish(mirror, "updatefiles", 6, article(5))
    for _ in range(2):
        ran = sync()
        assert (ran.status, "pubmed26n0004.xml.gz to pubmed26n0005.xml.gz" in ran.stderr) == (1, True)
    publish(mirror, "updatefiles", 4, article(5, COUGH))
    publish(mirror, "updatefiles", 5)
    assert (sync().status, rows(out, "rejected"), len(claims(out))) == (0, [], 1)


def test_a_new_baseline_replaces_the_old_only_when_whole(sync, site, mirror, out):
    sync()
    before = tables(out)
    shutil.rmtree(mirror / "baseline")
    for number, entry in enumerate([article(2, COUGH), article(3), article(9)], 1):
        publish(mirror, "baseline", number, entry, year=27)

    assert (sync("--limit", 1).summary["files_waiting"], tables(out)) == (1, before)
    site.faults["pubmed27n0003.xml.gz"] = [404]
    ran = sync("--limit", 2)
    assert (ran.status, ran.summary["records"], rows(out, "relations")) == (1, 1, before["relations"])
    assert (sync().summary["records"], ids(out), claims(out)) == (
        1,
        ["2", "3", "9"],
        [("2", "captopril", "cough")],
    )
    assert rows(out, "rejected") == []


def test_a_stale_or_empty_mirror_changes_nothing(jre, sync, tmp_path, out):
    sync()
    before = tables(out)
    publish(tmp_path / "stale", "baseline", 1, article(1), year=25)
    for source, message in (tmp_path / "stale", "newer baseline"), (tmp_path / "absent", "lists no"):
        ran = jre("sync", "-o", out, "--source", source)
        assert (ran.status, message in ran.stderr, tables(out)) == (1, True, before)


def test_daily_updates_leave_no_pile_of_files(sync, mirror, out):
    counts = []
    for number in range(4, 8):
        publish(mirror, "updatefiles", number, article(1, COUGH), article(number + 10, COUGH))
        sync()
        counts.append(len(list(out.rglob("*"))))
    assert len(set(counts)) == 1
