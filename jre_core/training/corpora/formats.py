"""Reading a corpus in whichever format it has."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jre_core.errors import CorpusError
from jre_core.training.annotations import Corpus
from jre_core.training.corpora.ade import read_ade_negatives, read_ade_relations
from jre_core.training.corpora.brat import read_brat
from jre_core.training.corpora.files import read_text
from jre_core.training.corpora.pubtator import read_pubtator
from jre_core.training.corpora.spert import read_spert


def read_corpus(path: Path) -> Corpus:
    if path.is_dir() or path.suffix.lower() == ".zip":
        return read_brat(path)
    head = read_text(path).lstrip()[:100_000]
    if head.startswith(("[", "{")):
        return read_spert(path)
    if re.search(r"(?m)^[^\s|]+\|t\|", head):
        return read_pubtator(path)
    if re.search(r"(?m)^\d+\|.*\|\d+\|\d+\|.*\|\d+\|\d+\s*$", head):
        return Corpus(read_ade_relations(path))
    if re.match(r"\d+ NEG ", head):
        return Corpus(read_ade_negatives(path))
    raise CorpusError(
        f"{path}: not a corpus: expected a brat folder or zip, PubTator, SpERT's JSON or ADE's .rel"
    )


def read_corpora(paths: Sequence[Path]) -> Corpus:
    corpora = [read_corpus(path) for path in paths]
    if not (texts := [text for corpus in corpora for text in corpus.texts]):
        raise CorpusError(f"{paths[0]}: it holds no text")
    symmetric = frozenset(name for corpus in corpora for name in corpus.symmetric)
    return Corpus(texts, sum((corpus.ignored for corpus in corpora), Counter()), symmetric)
