"""Trains whichever of the paper's experiments are still missing, and rebuilds the page of results."""

import argparse
import json
import os
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from jre_core.training.paper.page import Page
from jre_core.training.paper.runs import RUNS, carry_out


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m jre_core.training.paper", description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("JRE_DATA"), help="default: JRE_DATA")
    parser.add_argument(
        "--work", type=Path, default=Path("work/paper"), help="a killed run resumes from here"
    )
    parser.add_argument("--page", type=Path, default=Path("docs/paper.md"))
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once, on one core each")
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("set JRE_DATA or give --data")
    arguments.work.mkdir(parents=True, exist_ok=True)

    missing = [run for run in RUNS if not run.path(arguments.work).exists()]
    with get_context("spawn").Pool(arguments.jobs) as pool:
        finished = pool.imap_unordered(partial(carry_out, data=arguments.data, work=arguments.work), missing)
        for count, run in enumerate(finished, 1):
            print(f"{count}/{len(missing)}: {run.path(arguments.work)}", flush=True)
    results = {run: json.loads(run.path(arguments.work).read_text()) for run in RUNS}
    arguments.page.write_text(Page(results).render(), "utf-8")


if __name__ == "__main__":
    main()
