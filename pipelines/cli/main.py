"""The entry point: arguments, exit statuses, and failures as one line."""

import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from jre_core.errors import CorpusError, JreError, ModelError
from pipelines.cli.arguments import build_parser
from pipelines.errors import UsageError

_HANDLERS = {
    "extract": "extract",
    "mine": "mine",
    "sync": "mine",
    "train": "train",
    "evaluate": "evaluate",
    "worker-pool": "pool",
}


def run(argv: Sequence[str]) -> int:
    parser = build_parser()
    arguments, rest = parser.parse_known_args(argv)
    if rest and arguments.command not in ("mine", "sync"):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.rest = rest
    logging.getLogger().addHandler(
        logging.NullHandler()
    )  # Beam's chatter; its failures reach us as exceptions
    try:
        # Imported only now, so that `--help` is instant.
        status: int = import_module(f"pipelines.cli.{_HANDLERS[arguments.command]}").run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        resumes = arguments.command in ("mine", "sync", "train")
        return _fail("interrupted" + "; the same command carries on from here" * resumes, 130)
    except BrokenPipeError:
        return 1
    except (UsageError, ModelError, CorpusError) as error:
        return _fail(str(error), 2)
    except (JreError, OSError) as error:
        return _fail(str(error), 1)
    return status


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for Greek letters in an ASCII locale
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning threads crawl on a busy machine
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop cleans up like Ctrl-C
    os._exit(run(sys.argv[1:]))  # after a failure, Beam's threads would wait for their workers for ever


def _fail(message: str, status: int) -> int:
    print(f"jre: {''.join(filter(str.isprintable, ' '.join(message.split())))}", file=sys.stderr, flush=True)
    return status
