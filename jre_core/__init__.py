"""Joint entity and relation extraction from biomedical text."""

from pathlib import Path
from typing import TYPE_CHECKING

from jre_core.errors import JreError
from jre_core.results import Mention, Relation
from jre_core.text.passage import Passage

if TYPE_CHECKING:
    from jre_core.extractor import Extractor

__all__ = ["JreError", "Mention", "Passage", "Relation", "load"]


def load(
    *models: str | Path,
    device: str = "auto",
    parser: str | None = None,
    min_score: float | None = None,
    screen: bool = True,
) -> "Extractor":
    """Load models by shipped name, folder or Hugging Face repository; by default `ade` and `bb`.

    `parser` names a published Stanza package or a folder. `min_score` replaces each model's own
    threshold. `screen=False` reads every sentence.
    """
    from jre_core.extractor import Extractor  # torch takes a second to import
    from jre_core.model.folders import SHIPPED_MODELS

    names = models or SHIPPED_MODELS
    return Extractor.load(names, device=device, parser=parser, min_score=min_score, screen=screen)
