"""Submitting to a Flink cluster, with the defaults and checks that Beam leaves to its users."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from typing import Any

import apache_beam as beam
import requests
from apache_beam.options.pipeline_options import FlinkRunnerOptions, PipelineOptions
from apache_beam.runners.portability.flink_runner import FlinkRunner
from apache_beam.runners.portability.job_server import JobServer, StopOnExitJobServer

from pipelines.errors import RunError, UsageError
from pipelines.job import Job
from pipelines.runners.base import Execution
from pipelines.runners.options import POOL_PORT, RunnerOptions

_REQUEST_SECONDS = 10
_SECONDS_FOR_WORKERS = 45
_ENDED = ("FINISHED", "CANCELED", "FAILED")


class FlinkCluster:
    """The JobManager's REST interface."""

    def __init__(self, master: str) -> None:
        self._url = (master if "://" in master else f"http://{master}").rstrip("/")

    def get(self, path: str, key: str) -> Any:
        try:
            reply = requests.get(f"{self._url}/{path}", timeout=_REQUEST_SECONDS)
            reply.raise_for_status()
            return reply.json()[key]
        except (requests.RequestException, KeyError, TypeError) as error:
            raise RunError(
                f"no Flink JobManager answers at {self._url} ({type(error).__name__}): "
                "--flink_master takes the host and port of its web interface"
            ) from error

    def live_jobs(self, name_prefix: str) -> list[dict[str, Any]]:
        jobs = self.get("jobs/overview", "jobs")
        return [job for job in jobs if job["name"].startswith(name_prefix) and job["state"] not in _ENDED]

    def cancel(self, name_prefix: str) -> None:
        for job in self.live_jobs(name_prefix):
            with suppress(requests.RequestException):
                requests.patch(
                    f"{self._url}/jobs/{job['jid']}", params={"mode": "cancel"}, timeout=_REQUEST_SECONDS
                )


class _Runner(FlinkRunner):
    """Beam ties the job server to signal handlers, which a background thread can't set."""

    job_server: JobServer | None = None

    def default_job_server(self, options: PipelineOptions) -> JobServer:
        server = super().default_job_server(options)
        self.job_server = server._job_server if isinstance(server, StopOnExitJobServer) else server
        return self.job_server


class FlinkExecution(Execution):
    def __init__(self, options: RunnerOptions, job: Job) -> None:
        given = dict(flag.removeprefix("--").partition("=")[::2] for flag in options.beam_flags)
        if not given.get("flink_master"):
            raise UsageError("FlinkRunner needs --flink_master HOST:PORT")
        self._cluster = FlinkCluster(given["flink_master"])
        self._job = job
        version = ".".join(self._cluster.get("config", "flink-version").split(".")[:2])
        slots = self._cluster.get("taskmanagers", "taskmanagers")
        if not slots:
            raise RunError("the Flink cluster has no TaskManager")
        n_slots = sum(manager["slotsNumber"] for manager in slots)
        n_workers = options.n_workers or int(given.get("parallelism") or n_slots)
        if n_workers > n_slots:
            raise UsageError(f"{n_workers} workers were asked for, but the Flink cluster has {n_slots} slots")
        _check_job_server(given, version)

        dataset = f"jre-{hashlib.sha256(job.out.uri.encode()).hexdigest()[:8]}"
        self._cluster.cancel(dataset)  # we hold the lock, so such a job's submitter is dead
        self._name = f"{dataset}-{job.run_id}"
        self._running_since: float | None = None
        self._last_look = 0.0
        self._runner = _Runner()
        defaults = {
            "environment_type": "EXTERNAL",
            "parallelism": n_workers,
            # Otherwise a TaskManager's slots share one Python process.
            "sdk_worker_parallelism": max(manager["slotsNumber"] for manager in slots),
            "number_of_execution_retries": 10,
            "execution_retry_delay": 5000,
            "sdk_location": "container",
        }
        if version in FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS:
            defaults["flink_version"] = version
        if "environment_type" not in given and "environment_options" not in given:
            defaults["environment_config"] = f"127.0.0.1:{POOL_PORT}"
        chosen = [f"--{name}={value}" for name, value in defaults.items() if name not in given]
        super().__init__(
            ["--runner=FlinkRunner", *chosen, *options.beam_flags, f"--job_name={self._name}"], n_workers
        )

    def new_pipeline(self) -> beam.Pipeline:
        return beam.Pipeline(self._runner, PipelineOptions(self.flags))

    def check(self, n_started: int) -> None:
        """A TaskManager would wait for ever for a worker that never connects."""
        now = time.monotonic()
        if n_started == 0 and now - self._last_look > 2:
            self._last_look = now
            if self._running_since is None and self._cluster.live_jobs(self._name):
                self._running_since = now
            if self._running_since is not None and now - self._running_since > _SECONDS_FOR_WORKERS:
                raise RunError(
                    f"no worker reported within {_SECONDS_FOR_WORKERS} s: each TaskManager needs "
                    f"`jre worker-pool` on its own host, with access to {self._job.out.uri}"
                )
        super().check(n_started)

    def close(self) -> None:
        with suppress(RunError):
            self._cluster.cancel(self._name)
        if self._runner.job_server is not None:
            with suppress(AttributeError):  # Beam raises it for a server that never started
                self._runner.job_server.stop()


def _check_job_server(given: dict[str, str], version: str) -> None:
    if "job_endpoint" in given:
        return
    if "flink_submit_uber_jar" not in given and not shutil.which(
        given.get("job_server_java_launcher", "java")
    ):
        raise RunError("Beam's job server needs Java on this machine, and none is on the PATH")
    jar = given.get("flink_job_server_jar")
    if jar is not None and "://" not in jar and not os.path.isfile(jar):
        raise UsageError(f"--flink_job_server_jar {jar}: no such file")
    if (
        jar is None
        and "flink_version" not in given
        and version not in FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS
    ):
        supported = ", ".join(FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS)
        raise RunError(f"Beam {beam.__version__} has no job server for Flink {version}, only for {supported}")
