"""Mines the same files on the CPU and on CUDA: speed, time in each step, and agreement."""

import tempfile
from pathlib import Path

from measuring import OLD, RECENT, mine, relations_in

with tempfile.TemporaryDirectory() as name:
    for device in "cuda", "cpu":
        run = mine(*RECENT, OLD, "-o", Path(name) / device, "--device", device)
        print(f"{device}: {run.summary['records']:,} records in {run}\n  {run.summary['step_seconds']}")
    on_gpu = relations_in(Path(name) / "cuda")
    for predicate, rows in sorted(relations_in(Path(name) / "cpu").items()):
        print(f"{predicate}: {len(rows):,} rows on the CPU, {len(rows ^ on_gpu[predicate]):,} that differ")
