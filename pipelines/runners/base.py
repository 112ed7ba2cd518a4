"""What the submitter needs from any runner."""

import re
import threading
from collections.abc import Callable, Sequence
from functools import cache

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.runner import PipelineResult, PipelineState

from pipelines.errors import RunError

_PYTHON_ERROR = re.compile(
    r"^(?:[\w.]+\.)?(\w+(?:Error|Exception)): (.*?)(?: \[while running .*)?$", re.MULTILINE
)


class Execution:
    """A Beam job that runs in the background. This class serves runners that need nothing special."""

    def __init__(self, flags: Sequence[str], n_workers: int) -> None:
        self.flags = list(flags)
        self.n_workers = n_workers
        self._result: PipelineResult | None = None
        self._error: BaseException | None = None
        self._ended = threading.Event()

    def start(self, build: Callable[[beam.Pipeline], None]) -> None:
        _ignore_broken_streams()
        pipeline = self.new_pipeline()
        build(pipeline)
        threading.Thread(target=self._run, args=(pipeline,), daemon=True).start()

    def new_pipeline(self) -> beam.Pipeline:
        return beam.Pipeline(options=PipelineOptions(self.flags))

    def _run(self, pipeline: beam.Pipeline) -> None:
        try:
            self._result = self.submit(pipeline)
            if (state := self._result.wait_until_finish()) != PipelineState.DONE:
                raise RuntimeError(f"the job ended as {state}")
        except BaseException as error:
            self._error = error
        finally:
            self._ended.set()

    def submit(self, pipeline: beam.Pipeline) -> PipelineResult:
        return pipeline.run(test_runner_api=False)

    def wait(self, seconds: float) -> bool:
        """Whether the job has ended, well or badly."""
        return self._ended.wait(seconds)

    def check(self, n_started: int) -> None:
        """Raise if the job has failed or is stuck. `n_started` shares have been taken up."""
        if self._error is not None:
            raise RunError(root_cause(str(self._error)) or repr(self._error)) from self._error

    def close(self) -> None:
        """Stop the job if it still runs, and free what it used."""
        if self._result is not None and not self._ended.is_set():
            self._result.cancel()


@cache
def _ignore_broken_streams() -> None:
    """Beam's threads print tracebacks when a worker or job server goes, and `check` reports that better."""
    report = threading.excepthook
    threading.excepthook = lambda fault: None if isinstance(fault.exc_value, grpc.RpcError) else report(fault)


def root_cause(report: str) -> str:
    """The one useful line in the nested tracebacks that runners report."""
    errors = _PYTHON_ERROR.findall(re.sub(r"RuntimeError: (?=[\w.]+Error: )", "", report))
    for kind, message in reversed(errors):
        if kind.endswith("Error") and not message.startswith("Traceback"):
            return str(message) if kind in ("RunError", "ModelError", "OSError") else f"{kind}: {message}"
    return next((line.strip() for line in report.splitlines() if line.strip()), "")
