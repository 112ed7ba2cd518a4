"""The worker pool that runs beside each Flink TaskManager.

Whoever reaches a pool can make it run code, so it listens on loopback alone.
"""

import itertools
import subprocess
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc

from pipelines.errors import RunError
from pipelines.runners.worker import ENDPOINTS, start_worker, stop_worker


class _Pool(beam_fn_api_pb2_grpc.BeamFnExternalWorkerPoolServicer):
    def __init__(self) -> None:
        # Keyed by control endpoint too, because each job numbers its workers from the start.
        self._workers: dict[tuple[str, str], tuple[int, subprocess.Popen[bytes]]] = {}
        self._lock = threading.Lock()

    def StartWorker(self, request: Any, context: Any) -> Any:  # noqa: N802
        endpoints = {name: getattr(request, f"{name}_endpoint").url for name in ENDPOINTS}
        with self._lock:
            self._workers = {key: worker for key, worker in self._workers.items() if worker[1].poll() is None}
            taken = {index for index, _ in self._workers.values()}
            index = next(index for index in itertools.count() if index not in taken)  # picks its GPU
            process = start_worker(request.worker_id, endpoints, index=index)
            self._workers[request.worker_id, endpoints["control"]] = index, process
        return beam_fn_api_pb2.StartWorkerResponse()

    def StopWorker(self, request: Any, context: Any) -> Any:  # noqa: N802
        with self._lock:
            matching = [key for key in self._workers if key[0] == request.worker_id]
            if len(matching) == 1:  # otherwise the right one ends when its runner hangs up
                stop_worker(self._workers.pop(matching[0])[1])
        return beam_fn_api_pb2.StopWorkerResponse()


@contextmanager
def serving_pool(port: int) -> Iterator[grpc.Server]:
    server = grpc.server(ThreadPoolExecutor(4), options=[("grpc.so_reuseport", 0)])
    beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(_Pool(), server)
    try:
        server.add_insecure_port(f"127.0.0.1:{port}")
    except RuntimeError as error:
        raise RunError(f"can't listen on 127.0.0.1:{port}: is another pool running?") from error
    server.start()
    try:
        yield server
    finally:
        server.stop(0)
