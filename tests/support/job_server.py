"""Stands in for `java -jar` Beam's Flink job server, with the job service of Beam's Python SDK.

It speaks the same protocols to the submitter and to the worker pool. It is not Flink.
"""

import sys
from unittest.mock import patch

from apache_beam.runners.portability import local_job_service
from apache_beam.runners.portability.fn_api_runner.worker_handlers import ExternalWorkerHandler

from pipelines.runners.local import _loopback_server

if __name__ == "__main__":
    with (
        patch("grpc.server", _loopback_server),
        patch.object(ExternalWorkerHandler, "host_from_worker", lambda _: "127.0.0.1"),
    ):
        service = local_job_service.LocalJobServicer(
            staging_dir=sys.argv[sys.argv.index("--artifacts-dir") + 1]
        )
        service.start_grpc_server(int(sys.argv[sys.argv.index("--job-port") + 1]))
        service._server.wait_for_termination()
