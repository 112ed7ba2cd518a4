"""Beam's direct runner, with one worker process for each core.

`DirectRunner` would download Prism, listen on every interface and hang when a worker dies. So its
engine, `FnApiRunner`, is built here directly, with our own way of starting workers.
"""

import signal
import subprocess
import tempfile
from collections.abc import Sequence
from typing import IO, Any
from unittest.mock import patch

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_provision_api_pb2
from apache_beam.runners.portability.fn_api_runner import fn_runner, worker_handlers
from apache_beam.runners.portability.portable_runner import JobServiceHandle
from apache_beam.runners.runner import PipelineResult

from pipelines.errors import RunError
from pipelines.runners.base import Execution, root_cause
from pipelines.runners.worker import start_worker, stop_worker

_new_grpc_server = grpc.server


def _loopback_server(*args: Any, **kwargs: Any) -> Any:
    server = _new_grpc_server(*args, **kwargs)
    bind = server.add_insecure_port
    server.add_insecure_port = lambda address: bind("127.0.0.1:" + address.rpartition(":")[2])
    return server


class _WorkerHandler(worker_handlers.GrpcWorkerHandler):
    def __init__(self, execution: "LocalExecution", *runner_services: Any) -> None:
        super().__init__(*runner_services)
        self._execution = execution

    def host_from_worker(self) -> str:
        return "127.0.0.1"

    def start_worker(self) -> None:
        self._process = self._execution.add_worker(self.worker_id, self.control_address)

    def stop_worker(self) -> None:
        self._execution.closing = True
        self._process.kill()  # all its bundles have ended


class LocalExecution(Execution):
    def __init__(self, flags: Sequence[str], n_workers: int) -> None:
        defaults = ["--default_sdk_harness_log_level=WARNING", "--direct_running_mode=multi_processing"]
        super().__init__([*defaults, *flags, f"--direct_num_workers={n_workers}"], n_workers)
        self._workers: list[tuple[subprocess.Popen[bytes], IO[bytes]]] = []
        self.closing = False

    def new_pipeline(self) -> beam.Pipeline:
        options = PipelineOptions(self.flags)
        encoded = JobServiceHandle.encode_pipeline_options(options.get_all_options())
        provision = fn_runner.ExtendedProvisionInfo(
            beam_provision_api_pb2.ProvisionInfo(pipeline_options=encoded)
        )
        return beam.Pipeline(fn_runner.FnApiRunner(provision_info=provision), options)

    def submit(self, pipeline: beam.Pipeline) -> PipelineResult:
        handler = {python_urns.SUBPROCESS_SDK: (lambda _, *services: _WorkerHandler(self, *services), bytes)}
        with (
            patch.dict(worker_handlers.WorkerHandler._registered_environments, handler),
            patch("grpc.server", _loopback_server),
        ):
            return super().submit(pipeline)

    def add_worker(self, worker_id: str, address: str) -> "subprocess.Popen[bytes]":
        log = tempfile.TemporaryFile()  # noqa: SIM115
        process = start_worker(
            worker_id,
            {"provision": address, "control": address},
            index=len(self._workers),
            log=log,
        )
        self._workers.append((process, log))
        return process

    def check(self, n_started: int) -> None:
        for process, log in self._workers:
            status = process.poll()
            if status is not None and not self.closing:
                raise RunError(f"worker {process.pid} died: {_cause_of_death(status, log)}")
        super().check(n_started)

    def close(self) -> None:
        self.closing = True
        for process, log in self._workers:
            stop_worker(process)
            log.close()


def _cause_of_death(status: int, log: IO[bytes]) -> str:
    if status == -signal.SIGKILL:
        return "it was killed, perhaps for want of memory (try fewer --workers)"
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    log.seek(0)
    return root_cause(log.read().decode(errors="replace")) or f"exit status {status}"
