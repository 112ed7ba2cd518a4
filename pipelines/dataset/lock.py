"""One run at a time for each dataset. A dead run's lock frees itself."""

import fcntl
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from pipelines.errors import RunError
from pipelines.storage import Folder

LOCK = "_state/lock"
_HEARTBEAT_SECONDS = 2.0
_SILENCE_OF_THE_DEAD = 10 * _HEARTBEAT_SECONDS


def locked(out: Folder) -> AbstractContextManager[Callable[[], None]]:
    """Gives a check, to be called before a commit, that raises if the lock has been lost."""
    return _file_lock(out) if out.is_local else _lease(out)


def _busy(out: Folder) -> RunError:
    return RunError(f"another run is writing to {out.uri}: wait until it ends")


@contextmanager
def _file_lock(out: Folder) -> Iterator[Callable[[], None]]:
    os.makedirs(os.path.dirname(out.path(LOCK)), exist_ok=True)
    with open(out.path(LOCK), "ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _busy(out) from None
        yield lambda: None


@contextmanager
def _lease(out: Folder) -> Iterator[Callable[[], None]]:
    """Object stores have no locks, so the holder keeps rewriting an object, and others watch it."""
    seen = out.read(LOCK)
    deadline = time.monotonic() + _SILENCE_OF_THE_DEAD
    while seen is not None and time.monotonic() < deadline:
        time.sleep(_HEARTBEAT_SECONDS / 2)
        if (now := out.read(LOCK)) not in (seen, None):
            raise _busy(out)
        seen = now

    owner = uuid.uuid4().hex.encode()
    stopped = threading.Event()

    def is_held() -> bool:
        return (out.read(LOCK) or b"").startswith(owner)

    def check() -> None:
        if not is_held():
            raise _busy(out)

    def beat() -> None:
        while not stopped.wait(_HEARTBEAT_SECONDS):
            with suppress(OSError):
                if is_held():
                    out.write(LOCK, b"%s %d" % (owner, time.time_ns()))

    out.write(LOCK, owner)
    time.sleep(0.5)  # of two runs that start together, the later write wins
    check()
    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        yield check
    finally:
        stopped.set()
        heart.join()
        if is_held():
            out.delete(LOCK)
