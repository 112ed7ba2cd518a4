"""Converts one split of ChemProt to brat: python examples/chemprot_to_brat.py FOLDER SPLIT OUT

It keeps the five relation groups that the shared task scores, and merges the two kinds of gene.
"""

import sys
from collections import defaultdict
from pathlib import Path

from smart_open import open as open_file

folder, split, out = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])


def rows(table):
    (path,) = folder.glob(f"chemprot_{split}_{table}.tsv*")
    with open_file(path, encoding="utf-8") as lines:
        yield from (line.rstrip("\n").split("\t") for line in lines)


annotations = defaultdict(list)
for pmid, key, kind, start, end, text in rows("entities"):
    annotations[pmid].append(f"{key}\t{'Chemical' if kind == 'CHEMICAL' else 'Gene'} {start} {end}\t{text}\n")
for number, (pmid, group, chemical, gene) in enumerate(rows("gold_standard"), 1):
    annotations[pmid].append(f"R{number}\t{group.replace(':', '')} {chemical} {gene}\n")

out.mkdir(parents=True, exist_ok=True)
for pmid, title, abstract in rows("abstracts"):
    (out / f"{pmid}.txt").write_text(f"{title}\n{abstract}", "utf-8", newline="\n")
    (out / f"{pmid}.ann").write_text("".join(annotations[pmid]), "utf-8")
