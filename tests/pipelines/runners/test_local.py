"""The default runner, with real worker processes."""

import ipaddress
import json
import os
import pty
import signal
from contextlib import suppress

import psutil
import pytest

from tests.support.commands import claims, ids, start, tables, wait_for
from tests.support.medline import COUGH, many_articles, write_xml


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_xml(tmp_path_factory.mktemp("input") / "big.xml.gz", *many_articles(2000))


def mining(source, out, *options, **popen):
    """A run whose two workers have each taken up their share."""
    process = start("mine", source, "-o", out, "--workers", 2, *options, **popen)
    wait_for(lambda: process.poll() is not None or len(list(out.glob("_state/runs/*/Progress/*.json"))) == 2)
    return process, psutil.Process(process.pid).children()


def all_ended(workers):
    def has_ended(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    return wait_for(lambda: all(map(has_ended, workers)))


def test_two_workers_share_one_file_on_loopback_alone(jre, source, tmp_path, out):
    process, workers = mining(source, out, "--json")
    sockets = [s for p in (psutil.Process(process.pid), *workers) for s in p.net_connections()]
    assert any(s.status == psutil.CONN_LISTEN for s in sockets)
    for address in [s.laddr.ip for s in sockets] + [s.raddr.ip for s in sockets if s.raddr]:
        assert ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback

    stdout, stderr = process.communicate()
    assert (process.returncode, len(json.loads(stdout)["workers"]), len(stderr.splitlines())) == (0, 2, 3)
    jre("mine", source, "-o", tmp_path / "in_process")
    assert tables(out) == tables(tmp_path / "in_process")


def test_a_dead_worker_ends_the_run(source, out):
    process, workers = mining(source, out)
    workers[0].kill()
    _, stderr = process.communicate(timeout=120)
    assert (process.returncode, stderr.count("\n")) == (1, 1), stderr
    assert f"worker {workers[0].pid} died" in stderr
    assert all_ended(workers)


def test_ctrl_c_prints_one_line(source, out):
    process, workers = mining(source, out, start_new_session=True)
    os.killpg(process.pid, signal.SIGINT)
    _, stderr = process.communicate(timeout=120)
    assert (process.returncode, stderr.count("\n"), "interrupted" in stderr) == (130, 1, True)
    assert all_ended(workers)


def test_a_killed_run_leaves_no_worker_and_no_lock(jre, source, out):
    process, workers = mining(source, out)
    assert "another run" in jre("mine", source, "-o", out).stderr
    process.kill()
    process.communicate()
    assert all_ended(workers)
    assert (jre("mine", source, "-o", out).status, len(ids(out)), len(claims(out))) == (0, 2000, 40)


def test_a_terminal_gets_a_bar_with_rate_and_time_left(source, out):
    ours, theirs = pty.openpty()
    process = start(
        "mine", source, "-o", out, stderr=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 65536):
            shown += chunk
    process.communicate()
    assert all(
        text in shown.decode() for text in ("Mining", "records, ", "/s", "left", "Mined 2,000 records")
    )


def test_extract_reads_standard_input():
    process = start("extract", "--json", stdin=-1)
    stdout, stderr = process.communicate(COUGH)
    assert (json.loads(stdout)["relations"][0]["object_text"], stderr) == ("cough", "")
