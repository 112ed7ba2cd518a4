"""What a model's `model.json` holds: its task, its sizes and its decision settings."""

from itertools import product
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat

from jre_core.arrays import Bools

Size = Annotated[int, Field(ge=1, le=2048)]
OptionalSize = Annotated[int, Field(ge=0, le=2048)]
Count = Annotated[int, Field(ge=1, le=16)]


class _Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Predicate(_Settings):
    name: str
    subject_types: tuple[str, ...]
    object_types: tuple[str, ...]
    symmetric: bool = False  # then the subject is whichever mention comes first

    def allows(self, subject_type: str, object_type: str, *, subject_first: bool) -> bool:
        fits = subject_type in self.subject_types and object_type in self.object_types
        fits_reversed = object_type in self.subject_types and subject_type in self.object_types
        return subject_first and (fits or fits_reversed) if self.symmetric else fits


class Task(_Settings):
    entity_types: tuple[str, ...]
    predicates: tuple[Predicate, ...]

    def allowed_predicates(self) -> Bools:
        """[subject type, object type, whether the subject comes first, predicate]"""
        types = self.entity_types
        cases = product(types, types, (False, True), self.predicates)
        allowed = [predicate.allows(a, b, subject_first=first) for a, b, first, predicate in cases]
        return np.array(allowed, dtype=bool).reshape(len(types), len(types), 2, len(self.predicates))


class Architecture(_Settings):
    """A width of zero leaves that input out. The paper's model and its ablations are settings of these."""

    char_width: Size = 24
    char_window: OptionalSize = 2
    n_char_filters: OptionalSize = 48
    n_frequent_words: Annotated[int, Field(ge=1, le=1_000_000)] = 4000
    frequent_word_width: OptionalSize = 24
    word_flags: bool = True  # vocabulary classes and letter case
    tag_width: OptionalSize = 0  # POS tags cost a parse of every sentence that is read
    n_layers: Count = 1
    lstm_width: Size = 128
    label_width: OptionalSize = 24
    entity_hidden_width: Size = 64
    label_layer_per_type: bool = True
    crf: bool = True  # otherwise each label is normalised alone and decoded greedily
    n_span_styles: Count = 1
    shares_encoder: bool = True  # otherwise the relation head reads the word inputs: a pipeline
    mention_means: bool = True
    context_width: OptionalSize = 64  # of the words around a pair, and of the gate
    dependency_width: OptionalSize = 24
    path_width: Size = 64
    relation_hidden_width: Size = 100
    screen_width: Size = 48


class Opinion(_Settings):
    """The weights of one network's evidence: the relation's log-odds and each span's log-probability."""

    relation: NonNegativeFloat = 1.0
    subject: NonNegativeFloat = 0.0
    object: NonNegativeFloat = 0.0


class Calibration(_Settings):
    """A logistic map from the evidence to the probability that a row is right."""

    own: Opinion = Opinion()
    checker: Opinion = Opinion(relation=0.0)
    bias: float = 0.0

    def weights(self) -> list[float]:
        return [*self.own.model_dump().values(), *self.checker.model_dump().values()]


class ModelConfig(_Settings):
    format_version: Literal[1] = 1
    name: str
    task: Task
    architecture: Architecture
    checker: Architecture | None = None  # a second network, which scores the first one's candidates
    lexicon_digest: str
    dependency_labels: tuple[str, ...]
    tags: tuple[str, ...] = ()
    calibration: Calibration = Calibration()
    detects_denial: bool = True
    min_score: float = 0.5
    min_pair_probability: float = 0.02
    min_screen_probability: float = 0.0
