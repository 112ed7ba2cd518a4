"""Text in, relations out: the steps run one after another, in this process."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from jre_core import steps
from jre_core.batching import batched_by_size
from jre_core.devices import choose_device
from jre_core.errors import ModelError
from jre_core.model.folders import SHIPPED_MODELS, find_model, read_config
from jre_core.model.joint import JointModel
from jre_core.results import Mention, Relation
from jre_core.syntax.parsers import Parser, label_mismatch, load_parser
from jre_core.text.passage import Passage
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import Tokens, tokenize


class ParserMismatchWarning(UserWarning):
    """The parser's dependency labels differ from those that a model was trained on."""


@dataclass
class _BatchMentions:
    """Finding every mention means reading every sentence, so it waits until someone asks."""

    extractor: "Extractor"
    tokens: Tokens

    @cached_property
    def by_text(self) -> list[list[Mention]]:
        reading = steps.screen(self.extractor.models, self.tokens, keep_all=True)
        return self.extractor.list_mentions(self.extractor.find_mentions(reading))


@dataclass(frozen=True)
class Result:
    """What one text says. `relations` are stated or suspected; `negated` are denied."""

    text: str
    relations: list[Relation]
    negated: list[Relation]
    _batch: _BatchMentions = field(repr=False, compare=False)
    _index: int = field(repr=False, compare=False)

    @property
    def mentions(self) -> list[Mention]:
        return self._batch.by_text[self._index]


@dataclass(frozen=True)
class Extractor:
    models: Sequence[JointModel]
    chosen_parser: Parser | str | None = None
    min_score: float | None = None
    screened: bool = True

    @classmethod
    def load(
        cls,
        names: Sequence[str | Path],
        *,
        device: str = "auto",
        parser: str | None = None,
        min_score: float | None = None,
        screen: bool = True,
        worker: int = 0,
    ) -> "Extractor":
        if min_score is not None and not 0 <= min_score <= 1:
            raise ModelError(f"min_score must lie between 0 and 1, not {min_score}")
        placed = choose_device(device, worker)
        models = [JointModel.load(folder, placed) for folder in dict.fromkeys(map(find_model, names))]
        extractor = cls(models, parser, min_score, screen)
        for message in extractor.parser_mismatches():
            warnings.warn(message, ParserMismatchWarning, stacklevel=3)
        return extractor

    @property
    def parser(self) -> Parser:
        if self.chosen_parser is None or isinstance(self.chosen_parser, str):
            return load_parser(self.chosen_parser, self.models[0].device)
        return self.chosen_parser

    def parser_mismatches(self) -> list[str]:
        configs = [model.config for model in self.models]
        if self.chosen_parser is None:  # spares loading the shipped parser for the models that fit it
            shipped = read_config(find_model(SHIPPED_MODELS[0])).dependency_labels
            configs = [config for config in configs if config.dependency_labels != shipped]
        return list(filter(None, (label_mismatch(self.parser, c.name, c.dependency_labels) for c in configs)))

    def extract(self, texts: str | Passage | Iterable[str | Passage]) -> Iterator[Result]:
        """One result for each text, in order. Texts are read a batch at a time, as needed."""
        several = [texts] if isinstance(texts, str | Passage) else texts
        for passages in batched_by_size(map(_as_passage, several), lambda passage: len(passage.text)):
            tokens = tokenize(split_sentences(passages))
            reading = self.parse(self.find_mentions(self.screen(tokens)))
            mentions = _BatchMentions(self, tokens)
            for index, found in enumerate(self.classify(reading)):
                stated = [relation for relation in found if not relation.negated]
                denied = [relation for relation in found if relation.negated]
                yield Result(passages[index].text, stated, denied, mentions, index)

    def screen(self, tokens: Tokens) -> steps.Reading:
        return steps.screen(self.models, tokens, keep_all=not self.screened)

    def find_mentions(self, reading: steps.Reading) -> steps.Reading:
        return steps.find_mentions(self.models, lambda: self.parser, reading, self.min_score)

    def parse(self, reading: steps.Reading) -> steps.Reading:
        return steps.parse(lambda: self.parser, reading)

    def classify(self, reading: steps.Reading) -> list[list[Relation]]:
        return steps.classify(self.models, reading, self.min_score)

    def list_mentions(self, reading: steps.Reading) -> list[list[Mention]]:
        return steps.list_mentions(self.models, reading)


def _as_passage(text: str | Passage) -> Passage:
    if not isinstance(text, str | Passage):
        raise TypeError(f"each text must be a str or a Passage, not {type(text).__name__}: {text!r:.60}")
    return Passage(text) if isinstance(text, str) else text
