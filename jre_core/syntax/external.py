"""Any other Stanza tagger and parser, run through Stanza's own pipeline."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import stanza
import torch

from jre_core.errors import ModelError
from jre_core.syntax.trees import Parses
from jre_core.text.tokens import Tokens, plain

_FOLDER_PARTS = {
    "pos_model_path": "pos",
    "depparse_model_path": "depparse",
    "lemma_model_path": "lemma",
    **{
        f"{processor}_{part}_path": part
        for processor in ("pos", "depparse")
        for part in ("pretrain", "forward_charlm", "backward_charlm")
    },
}


class ExternalParser:
    def __init__(self, name: str, device: torch.device) -> None:
        if Path(name).is_dir():
            options = _folder_options(Path(name))
        elif re.fullmatch(r"\w+", name):
            options = {"package": name, "download_method": "reuse_resources"}
        else:
            raise ModelError(f"{name} is neither a folder nor the name of a Stanza package")
        try:
            self._pipeline = stanza.Pipeline(
                "en",
                processors="tokenize,pos,lemma,depparse",
                tokenize_pretokenized=True,
                device=str(device),
                logging_level="ERROR",
                **options,
            )
        except Exception as error:  # Stanza passes on whatever its downloads and torch raise
            raise ModelError(f"Stanza can't load {name}: {error}") from error
        self.tag_names: list[str] = ["", *self._pipeline.processors["pos"].get_known_xpos()]
        self.label_names: list[str] = self._pipeline.processors["depparse"].get_known_relations()

    def parse(self, tokens: Tokens) -> Parses:
        sentences = [[plain(word)[:100] for word in tokens.words(s)] for s in range(len(tokens.sentences))]
        words = list(self._pipeline(sentences).iter_words()) if sentences else []
        tag_ids = {tag: index for index, tag in enumerate(self.tag_names)}
        tags = np.array([tag_ids.get(word.xpos, 0) for word in words], dtype=np.int64)
        labels = np.array([self.label_names.index(word.deprel) for word in words], dtype=np.int64)
        heads = np.array([word.head - 1 for word in words], dtype=np.int64)
        return Parses(tags, heads, labels, self.tag_names, self.label_names)


def _folder_options(folder: Path) -> dict[str, Any]:
    """The models of a folder laid out as Stanza's are: `[en/]pos/NAME.pt` and so on."""
    root = folder / "en" if (folder / "en").is_dir() else folder
    options: dict[str, Any] = {}
    for option, part in _FOLDER_PARTS.items():
        found = sorted((root / part).glob("*.pt"))
        if len(found) > 1 or (not found and part in ("pos", "depparse")):
            raise ModelError(f"{root / part} must hold one .pt file, and holds {len(found)}")
        if found:
            options[option] = str(found[0])
    return {
        **options,
        "lemma_use_identity": "lemma_model_path" not in options,
        "resources_filepath": str(Path(__file__).with_name("no_resources.json")),
        "download_method": None,
        "allow_unknown_language": True,
    }
