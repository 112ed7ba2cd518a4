"""brat and BioNLP standoff: each `.txt` with its `.ann`, or its `.a1` and `.a2`, in a folder or a zip."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from jre_core.errors import CorpusError
from jre_core.text.passage import Passage
from jre_core.training.annotations import Annotated, Corpus, Entity, Pair
from jre_core.training.corpora.files import check_offsets, check_size, naming, numbered_lines

_SUFFIXES = (".ann", ".a1", ".a2")
_SECTIONS = ("Title", "Paragraph")
_ENTITY = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+) (\S+):(\S+) (\S+):(\S+)\s*")
_CONCEPT = re.compile(r"N\S*\s+\S+ (?:Annotation:)?(\S+) (?:Referent:)?(\S+).*")
_NOT_LEARNED = {"E": "events", "A": "attributes", "M": "attributes"}


@contextmanager
def _members(path: Path) -> Iterator[tuple[list[str], Callable[[str], bytes]]]:
    if path.is_dir():
        files = [file for file in path.rglob("*") if file.is_file()]
        check_size(path, sum(f.stat().st_size for f in files if f.suffix.lower() in (".txt", *_SUFFIXES)))
        yield [file.relative_to(path).as_posix() for file in files], lambda name: (path / name).read_bytes()
    else:
        with naming(path), ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
            yield archive.namelist(), archive.read


def read_brat(path: Path) -> Corpus:
    texts, ignored, symmetric = [], Counter[str](), set()
    with _members(path) as (names, read):

        def content(name: str) -> str:
            with naming(f"{path}/{name}"):
                return read(name).decode("utf-8-sig")

        documents: dict[PurePosixPath, dict[str, str]] = defaultdict(dict)
        for file in map(PurePosixPath, sorted(names)):
            if file.name == "annotation.conf":
                symmetric |= set(re.findall(r"(?m)^(\w\S*)\s.*<REL-TYPE>:\S*symmetric", content(str(file))))
            elif file.name and not any(part.startswith(".") for part in file.parts):
                documents[file.with_suffix("")][file.suffix.lower()] = str(file)
        for stem, files in documents.items():
            if annotations := [files[suffix] for suffix in _SUFFIXES if suffix in files]:
                if ".txt" not in files:
                    raise CorpusError(f"{path}/{annotations[0]}: there is no {stem.name}.txt beside it")
                lines = [
                    (f"{path}/{n}:{i}", line.strip())
                    for n in annotations
                    for i, line in numbered_lines(content(n))
                ]
                texts.append(_annotated(stem.name, content(files[".txt"]), lines, ignored))
            elif ".txt" in files:
                ignored["text files with no annotation file"] += 1
    if not texts:
        raise CorpusError(f"{path}: it holds no .txt file with an .ann, .a1 or .a2 file beside it")
    return Corpus(texts, ignored, frozenset(symmetric))


def _annotated(name: str, text: str, lines: list[tuple[str, str]], ignored: Counter[str]) -> Annotated:
    concepts = defaultdict(set)
    for link in filter(None, (_CONCEPT.fullmatch(line) for _, line in lines)):
        concepts[link[1]].add(link[2])

    entities: dict[str, Entity] = {}
    for where, line in lines:
        if match := _ENTITY.fullmatch(line):
            spans = [(int(start), int(end)) for start, end in map(str.split, match[3].split(";"))]
            entity = replace(Entity.of_fragments(spans, match[2]), concepts=frozenset(concepts[match[1]]))
            if entity.type not in _SECTIONS:
                check_offsets(where, text, entity, match[4] or "")
            if entities.setdefault(match[1], entity) != entity:
                raise CorpusError(f"{where}: the id {match[1]} is used twice")

    def look_up(where: str, key: str) -> Entity:
        if key not in entities:
            raise CorpusError(f"{where}: there is no entity {key}")
        return entities[key]

    links: list[tuple[Pair, str]] = []
    equivalents = []
    for where, line in lines:
        if match := _RELATION.fullmatch(line):
            keys = (match[5], match[3]) if (match[2], match[4]) == ("Arg2", "Arg1") else (match[3], match[5])
            if any(key.startswith("E") for key in keys):
                ignored["relations between events"] += 1
            else:
                links.append(((look_up(where, keys[0]), look_up(where, keys[1])), match[1]))
        elif line.startswith("*"):
            equivalents.append(frozenset(look_up(where, key) for key in line.split()[2:]))
        elif line[0] in _NOT_LEARNED and re.match(r".\d", line):
            ignored[_NOT_LEARNED[line[0]]] += 1
        elif line[0] not in "N#" and not _ENTITY.fullmatch(line):
            raise CorpusError(f"{where}: not a brat annotation: {line!r:.60}")

    section_ends = tuple(min(e.end, len(text)) for e in entities.values() if e.type in _SECTIONS)
    mentions = tuple(dict.fromkeys(e for e in entities.values() if e.type not in _SECTIONS))
    return Annotated(
        name, Passage(text, section_ends), mentions, equivalents=_joined(equivalents)
    ).with_links(links)


def _joined(groups: list[frozenset[Entity]]) -> tuple[frozenset[Entity], ...]:
    """Equivalence is transitive, also across lines."""
    joined: list[frozenset[Entity]] = []
    for group in groups:
        touching = [other for other in joined if other & group]
        joined = [other for other in joined if other not in touching] + [group.union(*touching)]
    return tuple(joined)
