"""The ADE corpus: one line for each relation, and one for each sentence with none."""

import re
from collections import defaultdict
from pathlib import Path

from jre_core.errors import CorpusError
from jre_core.text.passage import Passage
from jre_core.training.annotations import Annotated, Entity
from jre_core.training.corpora.files import numbered_lines, read_text

_ROW = re.compile(r"(\d+)\|(.+)\|([^|]+)\|(\d+)\|\d+\|([^|]+)\|(\d+)\|\d+")
_Mention = tuple[str, int]  # as written, and its offset in the whole abstract


def read_ade_relations(path: Path) -> list[Annotated]:
    sentences: dict[tuple[str, str], list[tuple[int, _Mention, _Mention]]] = defaultdict(list)
    for number, line in numbered_lines(read_text(path)):
        if row := _ROW.fullmatch(line.strip()):
            sentences[row[1], row[2]].append((number, (row[5], int(row[6])), (row[3], int(row[4]))))
        elif sentences or re.match(r"\d+\|", line):  # a heading may stand above the first row
            raise CorpusError(f"{path}:{number}: expected PMID|sentence|effect|start|end|drug|start|end")

    annotated = []
    for (pmid, text), rows in sentences.items():
        shift = _shift(text, _mentions(rows))
        if shift is None:
            first_bad = next(
                row for n, row in enumerate(rows, 1) if _shift(text, _mentions(rows[:n])) is None
            )
            raise CorpusError(f"{path}:{first_bad[0]}: the offsets don't fit the sentence")
        relations = {
            (_entity(drug, shift, "Drug"), _entity(effect, shift, "Disease")): "adverse_effect"
            for _, drug, effect in rows
        }
        entities = tuple(dict.fromkeys(entity for pair in relations for entity in pair))
        annotated.append(Annotated(pmid, Passage(text), entities, relations))
    return annotated


def read_ade_negatives(path: Path) -> list[Annotated]:
    """These sentences hold no relation. They do hold entities, which nobody labelled."""
    rows = {}
    for number, line in numbered_lines(read_text(path)):
        pmid, mark, text = line.strip().partition(" NEG ")
        if not mark:
            raise CorpusError(f"{path}:{number}: expected PMID NEG sentence")
        rows[pmid, text] = Annotated(pmid, Passage(text), entities_labelled=False)
    return list(rows.values())


def _mentions(rows: list[tuple[int, _Mention, _Mention]]) -> list[_Mention]:
    return [mention for _, drug, effect in rows for mention in (drug, effect)]


def _shift(sentence: str, mentions: list[_Mention]) -> int | None:
    """Where the sentence starts in its abstract: the one offset at which all mentions match."""
    word, start = mentions[0]
    for match in re.finditer(f"(?={re.escape(word)})", sentence):
        shift = start - match.start()
        if all(at >= shift and sentence.startswith(text, at - shift) for text, at in mentions):
            return shift
    return None


def _entity(mention: _Mention, shift: int, entity_type: str) -> Entity:
    text, start = mention
    return Entity(start - shift, start - shift + len(text), entity_type)
