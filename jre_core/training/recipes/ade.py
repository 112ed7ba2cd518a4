"""The recipe of the shipped `ade` model.

1. A small model of mentions fills in those that ADE leaves unlabelled, so that pairs with no relation
   are there to learn from.
2. A transformer teacher learns from all the corpora, and labels real abstracts.
3. The shipped model learns from both.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jre_core.model.config import Architecture, Predicate, Task
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.training.annotations import Annotated
from jre_core.training.examples import Source, make_examples
from jre_core.training.recipes.ade_data import AdeData, harmless_sentences
from jre_core.training.schedule import Schedule
from jre_core.training.teacher import with_teacher_mentions
from jre_core.training.trainer import new_model, train

TASK = Task(
    entity_types=("Drug", "Disease"),
    predicates=(Predicate(name="adverse_effect", subject_types=("Drug",), object_types=("Disease",)),),
)
