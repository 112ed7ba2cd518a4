"""A Beam worker process, for the local runner, a worker pool or Beam's `PROCESS` environment.

It does the part of Beam's Go `boot` program that matters here: it asks the runner for the job's
options and starts the SDK harness.
"""

import argparse
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import IO

from pipelines.settings import WORKER_INDEX_VARIABLE

# oneDNN keeps a kernel for each shape of batch and glibc a heap for each thread, so memory would creep up.
_FLAT_MEMORY = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32", "LRU_CACHE_CAPACITY": "32", "MALLOC_ARENA_MAX": "2"}
ENDPOINTS = ("provision", "control", "logging", "artifact")


def start_worker(
    worker_id: str, endpoints: Mapping[str, str], *, index: int, log: IO[bytes] | None = None
) -> "subprocess.Popen[bytes]":
    """The worker ends with the calling process, even after `kill -9`, and ignores its Ctrl-C."""
    command = [sys.executable, "-P", "-m", __name__, f"--id={worker_id}", "--watch_stdin"]
    command += [f"--{name}_endpoint={url}" for name, url in endpoints.items()]
    package_root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    environment = {**_FLAT_MEMORY, **os.environ, WORKER_INDEX_VARIABLE: str(index)}
    if os.path.basename(package_root) not in ("site-packages", "dist-packages"):
        environment["PYTHONPATH"] = os.pathsep.join(
            filter(None, [package_root, os.environ.get("PYTHONPATH")])
        )
    return subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
    )


def stop_worker(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.communicate()


def _exit_when_stdin_closes() -> None:
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description="A worker process; Beam's runner starts it.")
    parser.add_argument("--id", required=True)
    parser.add_argument("--watch_stdin", action="store_true")
    for name in ENDPOINTS:
        parser.add_argument(f"--{name}_endpoint")
    arguments, _ = parser.parse_known_args()
    if arguments.watch_stdin:
        threading.Thread(target=_exit_when_stdin_closes, daemon=True).start()
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # more threads spin against each other on a busy machine
    os.environ["no_grpc_proxy"] = "localhost,127.0.0.1"  # noqa: SIM112

    import grpc
    from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
    from apache_beam.runners.worker import sdk_worker_main
    from google.protobuf import json_format

    with grpc.insecure_channel(arguments.provision_endpoint) as channel:
        service = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel)
        request = beam_provision_api_pb2.GetProvisionInfoRequest()
        info = service.GetProvisionInfo(request, metadata=[("worker_id", arguments.id)], timeout=60).info
    os.environ["WORKER_ID"] = arguments.id
    os.environ["PIPELINE_OPTIONS"] = json_format.MessageToJson(info.pipeline_options)
    os.environ["RUNNER_CAPABILITIES"] = " ".join(info.runner_capabilities)
    for name in "control", "logging":
        if url := getattr(arguments, f"{name}_endpoint") or getattr(info, f"{name}_endpoint").url:
            os.environ[f"{name.upper()}_API_SERVICE_DESCRIPTOR"] = f'url: "{url}"'
    sdk_worker_main.main(sys.argv)
    os._exit(0)  # tearing torch down takes longer than mining a small file


if __name__ == "__main__":
    main()
