"""What the benchmarks share. They need JRE_DATA, and an otherwise idle machine."""

import gzip
import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow.dataset as ds

from pipelines.records import Record
from pipelines.sources.reading import read_entries

XML = Path(os.environ.get("JRE_DATA") or sys.exit("set JRE_DATA")) / "pubmed" / "xml"
RECENT = sorted((XML / "updatefiles").glob("pubmed21n1298_part*.xml.gz"))
OLD = XML / "baseline" / "pubmed20n0014.xml.gz"


@dataclass
class Measured:
    seconds: float
    largest_process_mb: float
    all_processes_mb: float
    output: str

    @property
    def summary(self):
        return json.loads(self.output)

    def __str__(self):
        memory = f"{self.largest_process_mb:,.0f} MB largest process, {self.all_processes_mb:,.0f} MB all"
        return f"{self.seconds:.1f} s, {memory}"


def measure(*command):
    """Wall-clock time, and peak resident memory sampled ten times a second."""
    started, largest, total = time.perf_counter(), 0, 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [p.memory_info().rss for p in (process, *process.children(recursive=True))]
                largest, total = max(largest, *sizes), max(total, sum(sizes))
            time.sleep(0.1)
        if process.returncode:
            sys.exit(f"{command} failed")
        return Measured(time.perf_counter() - started, largest / 1e6, total / 1e6, process.stdout.read())


def mine(*arguments):
    return measure(sys.executable, "-m", "pipelines", "mine", *arguments, "--json")


def texts_of(paths):
    entries = (entry for path in paths for entry in read_entries(str(path), path.name))
    return [entry.passage.text for entry in entries if isinstance(entry, Record)]


def relations_in(out):
    """For each predicate, the rows' identities."""
    found = {}
    for row in ds.dataset(out / "relations").to_table().to_pylist():
        spans = (row[f"{role}_{edge}"] for role in ("subject", "object") for edge in ("start", "end"))
        found.setdefault(row["predicate"], set()).add((row["doc_id"], *spans))
    return found


def write_renumbered(target, sources, pmids):
    """One file with the records of all the sources, under these PMIDs."""
    with gzip.open(target, "wb", compresslevel=1) as file:
        file.write(b"<PubmedArticleSet>\n")
        for source in sources:
            for record in re.findall(
                rb"(?s)<PubmedArticle>.*?</PubmedArticle>", gzip.decompress(source.read_bytes())
            ):
                file.write(re.sub(rb"\d+(?=</PMID>)", b"%d" % next(pmids), record, count=1))
        file.write(b"</PubmedArticleSet>\n")
    return target
