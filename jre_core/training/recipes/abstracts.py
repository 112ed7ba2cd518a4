"""The unlabelled abstracts that word vectors, negatives and screens are learned from."""

import json
import random
import re
from collections.abc import Iterator, Mapping, Set
from functools import cache
from pathlib import Path

from smart_open import open as open_file

from jre_core.text.passage import Passage


def read_abstracts(data: Path, pattern: str = "*") -> Iterator[tuple[str | None, Passage]]:
    """The PMID, if known, and the text of each abstract in the matching shards."""
    shards = sorted((data / "pubmed" / "text").glob(f"{pattern}.jsonl.xz"))
    if not shards:
        raise FileNotFoundError(f"{data / 'pubmed' / 'text'} has no {pattern}.jsonl.xz")
    for shard in shards:
        with open_file(shard, encoding="utf-8") as lines:
            for line in lines:
                record = json.loads(line)
                yield record["pmid"], Passage.of_sections([record["title"], record["abstract"]])


def sample_abstracts(
    data: Path, counts: Mapping[str, int], *, held_out: Set[str], seed: int = 0
) -> list[tuple[str | None, Passage]]:
    """This many abstracts from each group of shards, none from the files that mining is judged on."""
    unusable = _judged_pmids(data) | held_out
    sample = []
    for pattern, count in counts.items():
        usable = [abstract for abstract in read_abstracts(data, pattern) if abstract[0] not in unusable]
        sample += random.Random(seed).sample(usable, min(count, len(usable)))
    return sample


@cache
def _judged_pmids(data: Path) -> frozenset[str]:
    pmids: set[str] = set()
    for path in (data / "pubmed" / "xml" / "updatefiles").glob("pubmed21n1298*.gz"):
        with open_file(path, encoding="utf-8") as file:
            pmids.update(re.findall(r"<PMID[^>]*>(\d+)<", file.read()))
    return frozenset(pmids)
