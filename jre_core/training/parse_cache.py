"""Parses each sentence once, however many epochs and runs read it."""

import numpy as np

from jre_core.arrays import Ints
from jre_core.syntax.parsers import Parser
from jre_core.syntax.trees import Parses
from jre_core.text.tokens import Tokens


class CachedParser:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._known: dict[str, Ints] = {}
        self.tag_names, self.label_names = parser.tag_names, parser.label_names

    def parse(self, tokens: Tokens) -> Parses:
        keys = tokens.sentences.strings()
        if new := {key: index for index, key in enumerate(keys) if key not in self._known}:
            unparsed = tokens.take(np.array(list(new.values())))
            parses = self._parser.parse(unparsed)
            columns = np.stack([parses.tags, parses.heads, parses.labels])
            self._known.update(zip(new, np.split(columns, unparsed.bounds[1:-1], axis=1), strict=True))
        tags, heads, labels = np.concatenate(
            [np.empty((3, 0), np.int64), *(self._known[key] for key in keys)], axis=1
        )
        return Parses(tags, heads, labels, self.tag_names, self.label_names)
