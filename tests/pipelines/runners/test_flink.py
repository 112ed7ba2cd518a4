"""The submitter and the worker pool, against stand-ins for the JobManager and the job server."""

import os
import shutil
import sys

import psutil
import pytest

from jre_core.lexicon import ASSETS
from pipelines.errors import RunError
from pipelines.job import Job
from pipelines.runners import flink
from pipelines.runners.options import RunnerOptions
from pipelines.settings import Settings
from pipelines.storage import Folder
from tests.support import servers
from tests.support.commands import REPOSITORY, free_port, is_listening, start, tables, wait_for
from tests.support.medline import CHEESE, COUGH, article, write_xml


@pytest.fixture
def manager():
    with servers.serving(servers.JobManager(slots=(2, 1))) as site:
        yield site


@pytest.fixture
def source(tmp_path):
    return write_xml(tmp_path / "a.xml", article(1, COUGH), article(2, CHEESE))


@pytest.fixture(scope="module")
def pool_port():
    port = free_port()
    with start("worker-pool", "--port", port, stdout=None, stderr=None) as pool:
        try:
            wait_for(lambda: is_listening(port))
            listening = [
                s.laddr.ip for s in psutil.Process(pool.pid).net_connections() if s.status == "LISTEN"
            ]
            assert [ip.removeprefix("::ffff:") for ip in listening] == ["127.0.0.1"]
            yield port
        finally:
            pool.terminate()


@pytest.fixture
def on_cluster(manager, pool_port, tmp_path):
    java = tmp_path / "java"
    java.write_text(
        f'#!/bin/sh\ncd "{REPOSITORY}"\nexec "{sys.executable}" -m tests.support.job_server "$@"\n'
    )
    java.chmod(0o755)
    return [
        *("--runner", "FlinkRunner", "--flink_master", manager.url.removeprefix("http://")),
        *("--job_server_java_launcher", java, "--flink_job_server_jar", java),
        *("--environment_config", f"127.0.0.1:{pool_port}"),
    ]


def execution(manager, *flags):
    job = Job(Folder("/out"), Settings(("ade",)), {}, [])
    flags = (f"--flink_master={manager.url}", "--job_endpoint=127.0.0.1:1", *flags)
    return flink.FlinkExecution(RunnerOptions("FlinkRunner", None, flags), job)


def option(run, name):
    return [flag.partition("=")[2] for flag in run.flags if flag.startswith(f"--{name}=")]


def test_defaults_follow_the_cluster_and_yield_to_the_user(manager):
    run = execution(manager)
    names = "parallelism", "sdk_worker_parallelism", "flink_version", "environment_config"
    assert [option(run, name) for name in names] == [["3"], ["2"], ["2.2"], ["127.0.0.1:50000"]]
    run = execution(manager, "--parallelism=2", "--environment_type=PROCESS")
    assert (run.n_workers, option(run, "environment_type"), option(run, "environment_config")) == (
        2,
        ["PROCESS"],
        [],
    )


def test_jobs_of_this_dataset_alone_are_cancelled(manager):
    first = execution(manager)
    manager.jobs = [
        {"jid": str(n), "name": name, "state": "RUNNING"}
        for n, name in enumerate([*option(first, "job_name"), "other"])
    ]
    for cancel in first.close, lambda: execution(manager):
        manager.jobs[0]["state"] = "RUNNING"
        cancel()
        assert [job["state"] for job in manager.jobs] == ["CANCELED", "RUNNING"]


def test_a_silent_pool_is_an_error(manager, monkeypatch):
    monkeypatch.setattr(flink, "_SECONDS_FOR_WORKERS", -1)
    run = execution(manager)
    manager.jobs = [{"jid": "1", "name": option(run, "job_name")[0], "state": "RUNNING"}]
    run.check(n_started=1)
    with pytest.raises(RunError, match="jre worker-pool"):
        run.check(n_started=0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"faults": {"config": [404]}}, "no Flink JobManager answers"),
        ({"slots": ()}, "no TaskManager"),
        ({"version": "9.9.0"}, "9.9"),
    ],
)
def test_an_unusable_cluster_is_an_error(jre, manager, source, out, change, message):
    vars(manager).update(change)
    ran = jre(
        "mine",
        source,
        "-o",
        out,
        "--runner",
        "FlinkRunner",
        "--flink_master",
        manager.url,
        "--job_server_java_launcher",
        "sh",
    )
    assert (ran.status, message in ran.stderr) == (1, True)


def test_pool_workers_give_the_local_tables(jre, on_cluster, source, tmp_path, out):
    before = set(psutil.Process().children())
    ran = jre("mine", source, "-o", out, "--json", *on_cluster)
    assert (ran.status, ran.summary["records"]) == (0, 2), ran.stderr
    assert not any(worker.endswith(f":{os.getpid()}") for worker in ran.summary["workers"])
    assert set(psutil.Process().children()) <= before
    jre("mine", source, "-o", tmp_path / "local")
    assert tables(out) == tables(tmp_path / "local")


def test_workers_with_another_model_are_refused(jre, on_cluster, source, tmp_path, out, monkeypatch):
    model = shutil.copytree(ASSETS / "ade", tmp_path / "model")
    monkeypatch.setattr("jre_core.model.folders.model_id", lambda folder: "ade@submitter")
    ran = jre("mine", source, "-o", out, "-m", model, *on_cluster)
    assert (ran.status, "another version of model" in ran.stderr) == (1, True)
