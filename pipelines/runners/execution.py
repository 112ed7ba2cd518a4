"""Running a job on the chosen runner, and watching it until it ends."""

from contextlib import closing

from pipelines.dag import SUBMITTED, build_dag, n_merge_shares
from pipelines.errors import RunError
from pipelines.job import Job, divide
from pipelines.monitor import Monitor
from pipelines.reports import Merged, Progress, read_fatal, read_reports
from pipelines.runners.base import Execution
from pipelines.runners.options import LOCAL_RUNNERS, RunnerOptions, usable_cores
from pipelines.terminal import new_bar

_BYTES_WORTH_A_WORKER = 200_000


def execute(job: Job, options: RunnerOptions) -> tuple[list[Merged], dict[str, str], list[str]]:
    """The merge reports, the error of each input that failed, and the workers that took part."""
    job.run_folder.write(SUBMITTED, b"")
    execution = _new_execution(job, options)
    with closing(execution), new_bar() as bar:
        monitor = Monitor(divide(job.inputs, execution.n_workers), bar)
        execution.start(lambda pipeline: build_dag(pipeline, job, execution.n_workers))
        ended = False
        while not ended:
            ended = execution.wait(0.25 if job.out.is_local else 1.0)
            progress = read_reports(job.run_folder, Progress)
            monitor.update(progress)
            if fatal := read_fatal(job.run_folder):
                raise RunError(fatal)
            execution.check(len(progress))
    merged = read_reports(job.run_folder, Merged)
    if len(merged) != n_merge_shares(execution.n_workers):
        raise RunError("the job ended before it had built the tables: run again")
    return merged, monitor.errors, sorted({report.worker for report in progress})


def _new_execution(job: Job, options: RunnerOptions) -> Execution:
    if options.kind in LOCAL_RUNNERS:
        from pipelines.runners.local import LocalExecution

        # Starting a worker costs more than mining a few hundred records.
        worthwhile = 1 + sum(file.size for file in job.inputs) // _BYTES_WORTH_A_WORKER
        needs_merging = len(job.existing_files) > 50
        default = usable_cores() if needs_merging else min(usable_cores(), worthwhile)
        return LocalExecution(options.beam_flags, options.n_workers or default)
    if options.kind == "flink":
        from pipelines.runners.flink import FlinkExecution

        return FlinkExecution(options, job)
    return Execution([f"--runner={options.runner}", *options.beam_flags], options.n_workers or usable_cores())
