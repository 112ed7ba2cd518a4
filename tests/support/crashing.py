"""Runs `jre` in a forked process that fails at a chosen file operation."""

import errno
import os
import signal
import sys

import jre_core.extractor
import jre_core.syntax.shipped  # noqa: F401
import pipelines.cli.mine
import pipelines.runners.execution
import pipelines.runners.local  # noqa: F401
from pipelines.storage import Folder
from tests.support.commands import run_in_process


def run_until(fault, moment, *arguments):
    """`moment` counts operations, or ends a path. Exit status 100 says that it never came."""
    count = 0
    struck = False

    def failing(operation):
        def wrapper(*args, **kwargs):
            nonlocal count, struck
            count += 1
            if count == moment or any(str(arg).endswith(f"/{moment}") for arg in args):
                struck = True
                if fault == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
            if struck and operation is replace:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return operation(*args, **kwargs)

        return wrapper

    replace = os.replace
    os.replace = failing(replace)
    for name in "move", "delete", "delete_tree":
        setattr(Folder, name, failing(getattr(Folder, name)))
    status = run_in_process(*arguments)
    sys.stderr.flush()
    os._exit(status if struck else 100)
