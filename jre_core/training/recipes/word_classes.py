"""Coarse word classes from public vocabularies: hints for the model, never filters."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from smart_open import open as open_file

from jre_core.text.tokens import normalise

_MESH_BRANCHES = {
    "chemical": ("D01", "D02", "D03", "D04", "D09", "D10", "D26", "D27"),
    "protein": ("D06", "D08", "D12", "D13", "D23"),
    "disease": ("C", "F03"),
    "anatomy": ("A",),
    "eukaryote": ("B01",),
    "virus": ("B04",),
    "food": ("J02",),
    "place": ("Z",),
    "people": ("M",),
    "environment": ("G16", "N06", "J03", "E07"),
}
CLASSES = (
    *_MESH_BRANCHES,
    "drug",
    "substance",
    "disease_head",
    "genus",
    "higher_taxon",
    "species_epithet",
)


def read_table(path: Path) -> Iterator[dict[str, str]]:
    with open_file(path, encoding="utf-8", newline="") as lines:
        yield from csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def mesh_names(row: dict[str, str]) -> list[str]:
    return [row["name"], *filter(None, row["entry_terms"].split("|"))]


def word_classes(vocab: Path) -> dict[str, int]:
    """The bits of `CLASSES` that each normalised word carries."""
    bits: dict[str, int] = defaultdict(int)
    for word, name in _classified_words(vocab):
        if word.isalpha() and 2 < len(word) < 25:
            bits[normalise(word)] |= 1 << CLASSES.index(name)
    return dict(bits)


def _classified_words(vocab: Path) -> Iterator[tuple[str, str]]:
    for row in read_table(vocab / "mesh_descriptors.tsv.xz"):
        trees = row["tree_numbers"].split("|")
        for name, branches in _MESH_BRANCHES.items():
            if any(tree.startswith(branches) for tree in trees):
                for term in mesh_names(row):
                    if not term.isupper():
                        yield term, name
                    if name == "disease" and "," not in term:
                        yield re.split(r"[ -]", term)[-1], "disease_head"
    for row in read_table(vocab / "mesh_supplementary.tsv.xz"):
        if row["name"].islower():
            yield row["name"], "substance"
    for row in read_table(vocab / "drug_synonyms.tsv.xz"):
        yield row["drug"], "drug"
    for row in read_table(vocab / "ncbi_taxonomy_prokaryotes.tsv.xz"):
        words = row["scientific_name"].removeprefix("Candidatus ").split()
        if row["rank"] == "species" and len(words) == 2:
            yield words[1], "species_epithet"
        elif len(words) == 1:
            yield words[0], "genus" if row["rank"] == "genus" else "higher_taxon"
