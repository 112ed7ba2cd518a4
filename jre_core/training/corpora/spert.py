"""SpERT's JSON: tokenised sentences, with entities as token ranges and relations from head to tail."""

import json
from pathlib import Path
from typing import Any

from jre_core.arrays import bounds_of
from jre_core.errors import CorpusError
from jre_core.text.passage import Passage
from jre_core.training.annotations import Annotated, Corpus, Entity
from jre_core.training.corpora.files import numbered_lines, read_text


def read_spert(path: Path) -> Corpus:
    """One array of sentences, or one sentence on each line."""
    content = read_text(path)
    is_array = content.lstrip().startswith("[")
    texts = []
    for line, value in [(1, content)] if is_array else numbered_lines(content):
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError) as error:
            at = line - 1 + getattr(error, "lineno", 1)
            raise CorpusError(f"{path}:{at}: malformed JSON: {getattr(error, 'msg', error)}") from error
        for position, sentence in enumerate(parsed if is_array else [parsed], 1):
            where = f"{path}, sentence {position}" if is_array else f"{path}:{line}"
            try:
                texts.append(_annotated(sentence, where))
            except (KeyError, TypeError, AttributeError) as error:
                raise CorpusError(
                    f"{where}: expected SpERT's tokens, entities and relations ({error})"
                ) from error
    return Corpus(texts)


def _annotated(sentence: dict[str, Any], where: str) -> Annotated:
    tokens = sentence["tokens"]
    starts = bounds_of([len(token) + 1 for token in tokens]).tolist()
    entities = []
    for entity in sentence["entities"]:
        if not 0 <= entity["start"] < entity["end"] <= len(tokens):
            raise CorpusError(
                f"{where}: tokens {entity['start']}-{entity['end']} are not among its {len(tokens)}"
            )
        entities.append(Entity(starts[entity["start"]], starts[entity["end"]] - 1, str(entity["type"])))
    links = []
    for relation in sentence.get("relations", ()):
        if not all(0 <= relation[role] < len(entities) for role in ("head", "tail")):
            raise CorpusError(f"{where}: a relation names an entity beyond its {len(entities)}")
        links.append(((entities[relation["head"]], entities[relation["tail"]]), str(relation["type"])))
    name = str(sentence.get("orig_id", where.rpartition("/")[2]))
    return Annotated(name, Passage(" ".join(tokens)), tuple(dict.fromkeys(entities))).with_links(links)
