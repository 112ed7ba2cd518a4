"""Real kills and full disks, at every write of a run."""

import multiprocessing
import shutil
import signal

import pytest

from tests.support.commands import ids, tables
from tests.support.crashing import run_until
from tests.support.medline import CHEESE, COUGH, HEPATITIS, article, deletion, many_articles, write_xml


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.crashing"])
    return context


def crash(processes, *arguments):
    process = processes.Process(target=run_until, args=arguments)
    process.start()
    process.join()
    return process.exitcode


@pytest.mark.parametrize(("fault", "stride"), [("kill", 1), ("full disk", 3)])
def test_the_same_command_finishes_the_job_after_any_fault(jre, processes, tmp_path, fault, stride):
    first = write_xml(tmp_path / "1.xml", article(1, COUGH), article(2, COUGH), article(5_000_000, COUGH))
    second = write_xml(
        tmp_path / "2.xml", article(1, HEPATITIS), article(5_000_001, CHEESE), article(""), deletion(2)
    )
    start, clean = tmp_path / "start", tmp_path / "clean"
    jre("mine", first, "-o", start)
    jre("mine", first, second, "-o", clean)

    for step in range(1, 200, stride):
        out = shutil.copytree(start, tmp_path / f"out{step}")
        status = crash(processes, fault, step, "mine", second, "-o", out)
        if status == 100:
            break
        assert status == (-signal.SIGKILL if fault == "kill" else 1)
        seen = tables(out)  # no file is half-written, and no record is there twice
        assert len(ids(out)) == len(set(ids(out))) >= 2
        assert all(
            row in tables(start)["relations"] + tables(clean)["relations"] for row in seen["relations"]
        )
        jre("mine", second, "-o", out)
        assert tables(out) == tables(clean), step
    assert 12 < step < 190


def test_a_first_run_can_be_killed_before_it_has_a_manifest(jre, processes, tmp_path, out):
    source = write_xml(tmp_path / "1.xml", article(1, COUGH))
    assert crash(processes, "kill", 1, "mine", source, "-o", out) == -signal.SIGKILL
    assert (jre("mine", source, "-o", out).status, ids(out)) == (0, ["1"])


def test_finished_batches_are_not_mined_again(jre, processes, tmp_path, out):
    source = write_xml(tmp_path / "big.xml", *many_articles(1200))
    assert crash(processes, "kill", "1.parquet", "mine", source, "-o", out) == -signal.SIGKILL
    ran = jre("mine", source, "-o", out, "--json", "--workers", 2)
    assert 100 < ran.summary["records"] < 300
    assert len(ids(out)) == 1200
