"""PubTator corpora, whose relations join the concepts of a document and not its mentions."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from jre_core.errors import CorpusError
from jre_core.text.passage import Passage
from jre_core.training.annotations import Annotated, Corpus, Entity
from jre_core.training.corpora.files import check_offsets, numbered_lines, read_text

_TEXT_LINE = re.compile(r"([^\s|]+)\|([ta])\|(.*)")
_NO_CONCEPT = {"-1", "-", ""}


@dataclass
class _Document:
    pmid: str
    sections: list[str] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    relations: list[tuple[str, str, str]] = field(default_factory=list)

    def annotated(self) -> Annotated:
        passage = Passage(" ".join(self.sections), (len(self.sections[0]),))
        entities = tuple(dict.fromkeys(self.entities))
        links = [
            ((a, b), predicate)
            for predicate, first, second in self.relations
            for a in entities
            if first in a.concepts
            for b in entities
            if second in b.concepts and a != b
        ]
        return Annotated(self.pmid, passage, entities, concept_relations=tuple(self.relations)).with_links(
            links
        )


def read_pubtator(path: Path) -> Corpus:
    """Every pair of mentions whose concepts are related counts as related, for training."""
    documents: list[_Document] = []
    for number, line in numbered_lines(read_text(path)):
        where = f"{path}:{number}"
        pmid, *fields = (cell.strip() for cell in line.split("\t"))
        if match := _TEXT_LINE.fullmatch(line):
            if match[2] == "t" or not documents or documents[-1].pmid != match[1]:
                documents.append(_Document(match[1]))
            documents[-1].sections.append(match[3])
        elif not documents and not fields:
            continue  # a heading above the first document
        elif not documents or pmid != documents[-1].pmid or len(fields) < 3:
            raise CorpusError(
                f"{where}: not a title, an abstract or an annotation of the text above: {line!r:.60}"
            )
        elif not fields[0].isdecimal():
            documents[-1].relations.append((fields[0], fields[1], fields[2]))
        elif len(fields) < 4 or not fields[1].isdecimal():
            raise CorpusError(f"{where}: a mention needs a start, an end, its text and a type")
        else:
            concepts = frozenset(re.split(r"[|,+;]", "".join(fields[4:5])) + fields[4:5]) - _NO_CONCEPT
            entity = Entity(int(fields[0]), int(fields[1]), fields[3], concepts)
            check_offsets(where, " ".join(documents[-1].sections), entity, fields[2])
            documents[-1].entities.append(entity)
    return Corpus([document.annotated() for document in documents])
