"""Running `jre`, and reading what it wrote."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.dataset as ds

from pipelines.cli.main import run

REPOSITORY = Path(__file__).parents[2]
TABLES = ("documents", "relations", "negated", "rejected")


def run_in_process(*arguments):
    argv = [str(argument) for argument in arguments]
    if argv[0] in ("mine", "sync") and "--runner" not in argv:
        argv += ["--direct_running_mode=in_memory"] + ["--workers=1"] * ("--workers" not in argv)
    try:
        return run(argv)
    except SystemExit as stop:
        return stop.code


def start(*arguments, **options):
    command = [sys.executable, "-m", "pipelines", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=REPOSITORY, text=True, **{**pipes, **options})


def rows(out, table):
    return ds.dataset(f"{out}/{table}").to_table().to_pylist()


def tables(out):
    return {table: rows(out, table) for table in TABLES}


def claims(out, table="relations"):
    return [(row["doc_id"], row["subject_text"], row["object_text"]) for row in rows(out, table)]


def ids(out):
    return [row["doc_id"] for row in rows(out, "documents")]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited condition never came true"
        time.sleep(0.02)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
