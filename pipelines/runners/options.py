"""Where a job runs, and the Beam options that the user gave."""

import os
from dataclasses import dataclass

LOCAL_RUNNERS = ("direct", "fnapi")
POOL_PORT = 50000


@dataclass(frozen=True)
class RunnerOptions:
    runner: str = "DirectRunner"
    n_workers: int | None = None
    beam_flags: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        """Beam's own spelling rules: any letter case, with or without "Runner"."""
        return self.runner.rpartition(".")[2].lower().removesuffix("runner")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
