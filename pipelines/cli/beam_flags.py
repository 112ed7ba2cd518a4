"""Telling Beam's options, and their values, from the inputs among the remaining arguments."""

import argparse
from collections.abc import Sequence

from pipelines.errors import UsageError
from pipelines.runners.options import LOCAL_RUNNERS, RunnerOptions


def split_arguments(
    rest: Sequence[str], runner: str | None, n_workers: int | None
) -> tuple[list[str], RunnerOptions]:
    if runner is None:
        runner = "FlinkRunner" if any(a.startswith("--flink_master") for a in rest) else "DirectRunner"
    options = RunnerOptions(runner, n_workers)
    if options.kind not in (*LOCAL_RUNNERS, "flink"):
        _check_runner(runner)
    if not any(argument.startswith("-") for argument in rest):
        return list(rest), options

    parser = _beam_parser()
    known = parser._option_string_actions
    inputs: list[str] = []
    flags: list[str] = []
    remaining = list(rest)
    while remaining:
        argument = remaining.pop(0)
        name, has_value, _ = argument.partition("=")
        if argument == "--":
            inputs += remaining
            break
        if not argument.startswith("-"):
            inputs.append(argument)
        elif name not in known and (options.kind in LOCAL_RUNNERS or not name.startswith("--")):
            raise UsageError(f"{name} is neither an option of this command nor one of Beam's")
        elif (
            has_value
            or (name in known and known[name].nargs == 0)
            or not remaining
            or remaining[0].startswith("--")
        ):
            flags.append(argument)
        else:  # a cluster's own options are known only to its job server
            flags.append(f"{name}={remaining.pop(0)}")
    try:
        parsed, _ = parser.parse_known_args(flags)
    except argparse.ArgumentError as error:
        raise UsageError(str(error)) from error
    if options.kind in LOCAL_RUNNERS and any(flag.startswith("--direct_num_workers") for flag in flags):
        n_workers = n_workers or parsed.direct_num_workers
    return inputs, RunnerOptions(runner, n_workers, tuple(flags))


def _beam_parser() -> argparse.ArgumentParser:
    from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser

    parser = _BeamArgumentParser(
        allow_abbrev=False, exit_on_error=False, add_help=False, conflict_handler="resolve"
    )
    for options_class in PipelineOptions.__subclasses__():
        options_class._add_argparse_args(parser)
    return parser


def _check_runner(name: str) -> None:
    from apache_beam.runners import create_runner

    try:
        create_runner(name)
    except (ValueError, ImportError, AttributeError) as error:
        raise UsageError(f"--runner {name}: {error}") from error
