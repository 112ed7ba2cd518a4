"""`jre worker-pool`."""

from argparse import Namespace
from contextlib import suppress

from pipelines.runners.pool import serving_pool
from pipelines.terminal import say


def run(arguments: Namespace) -> int:
    with suppress(KeyboardInterrupt), serving_pool(arguments.port) as server:
        say(f"worker pool listening on 127.0.0.1:{arguments.port}")
        server.wait_for_termination()
    return 0
