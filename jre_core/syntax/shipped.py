"""The shipped Stanza tagger and parser, fed with arrays in place of Stanza's documents."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from stanza.models.common.chuliu_edmonds import chuliu_edmonds, chuliu_edmonds_one_root
from stanza.models.common.packed_lstm import PackedLSTM
from stanza.models.common.vocab import ROOT_ID, VOCAB_PREFIX_SIZE
from stanza.models.depparse.model import GraphParser
from stanza.models.pos.model import Tagger
from stanza.models.pos.tag_columns import tag_columns_from_config
from stanza.models.pos.vocab import MultiVocab
from torch import Tensor, nn

from jre_core.arrays import Ints, padded_rows
from jre_core.devices import map_batches, padded_limit
from jre_core.lexicon import ASSETS, load_lexicon
from jre_core.syntax.stanza_parts import FusedLSTM, pretrained_ids, pretrained_matrix, shipped_spelling
from jre_core.syntax.trees import Parses
from jre_core.text.tokens import Tokens

SHIPPED_SYNTAX = ASSETS / "syntax"


class ShippedParser:
    def __init__(self, device: torch.device, folder: Path = SHIPPED_SYNTAX) -> None:
        self._device = device
        vectors = pretrained_matrix(load_lexicon())
        self._tagger = _load(partial(Tagger, share_hid=True), folder / "tagger.pt", vectors).to(device)
        self._parser = _load(GraphParser, folder / "parser.pt", vectors).to(device)
        tagger_vocab, parser_vocab = self._tagger.vocab, self._parser.vocab
        self.tag_names: list[str] = tagger_vocab["xpos"]._id2unit
        self.label_names: list[str] = parser_vocab["deprel"]._id2unit[VOCAB_PREFIX_SIZE:]
        self._parser_tag_ids = [
            self._tensor(parser_vocab[column].map(tagger_vocab[column]._id2unit))
            for column in ("upos", "xpos")
        ]

    @torch.inference_mode()
    def parse(self, tokens: Tokens) -> Parses:
        words = _WordIds(tokens.types, self._tagger.vocab, self._parser.vocab)
        columns = np.zeros((3, len(tokens.type_ids)), dtype=np.int64)
        parse_batch = partial(self._parse_batch, tokens, words)
        for batch, result in map_batches(parse_batch, tokens.lengths, padded_limit(self._device)):
            columns[:, tokens.token_index(batch)] = result
        tags, heads, labels = columns
        return Parses(tags, heads, labels, self.tag_names, self.label_names)

    def _parse_batch(self, tokens: Tokens, words: "_WordIds", batch: Ints) -> Ints:
        """Tags, heads and labels, as [3, token]."""
        lengths = tokens.lengths[batch]
        rows, present = padded_rows(tokens.bounds[batch], lengths)
        types = tokens.type_ids[rows]
        upos, xpos = self._tag(words, types, types[present], lengths)

        def rooted(ids: Tensor) -> Tensor:
            return nn.functional.pad(ids, (1, 0), value=ROOT_ID)

        word_ids = rooted(self._tensor(words.parser[types]))
        no_lemma = self._parser.vocab["lemma"].unit2id("_")
        states = self._parser.embed(
            word=word_ids,
            upos=rooted(self._parser_tag_ids[0][upos]),
            xpos=rooted(self._parser_tag_ids[1][xpos]),
            pretrained=rooted(self._tensor(words.pretrained[types])),
            lemma=rooted(torch.full_like(upos, no_lemma)),
            sentlens=(lengths + 1).tolist(),
            **dict.fromkeys(_UNUSED_PARSER_INPUTS),
        )
        heads = _best_trees(self._parser.unlabeled(states, states)[..., 0], lengths)[present]

        # Stanza labels every possible arc; only the chosen ones are needed.
        sentence, position = (self._tensor(index) for index in np.nonzero(present))
        dependents = states[sentence, position + 1, None]
        labels = self._parser.deprel(dependents, states[sentence, self._tensor(heads), None])
        best = labels.flatten(1).argmax(1).cpu().numpy()
        return np.stack([xpos.cpu().numpy()[present], heads - 1, best])

    def _tag(self, words: "_WordIds", grid: Ints, types: Ints, lengths: Ints) -> list[Tensor]:
        by_length = np.argsort(-words.n_chars[types], kind="stable")
        n_chars = words.n_chars[types[by_length]]
        _, predictions = self._tagger(
            word=self._tensor(words.tagger[grid]),
            word_mask=None,
            wordchars=self._tensor(words.chars[types[by_length], : n_chars[0]]),
            wordchars_mask=None,
            tags=None,
            pretrained=self._tensor(words.pretrained[grid]),
            word_orig_idx=by_length.tolist(),
            sentlens=lengths.tolist(),
            wordlens=n_chars.tolist(),
            text=None,
        )
        return list(predictions[:2])

    def _tensor(self, ids: Ints | list[int]) -> Tensor:
        return torch.as_tensor(ids, device=self._device)


_UNUSED_PARSER_INPUTS = (
    "word_mask wordchars wordchars_mask ufeats head deprel word_orig_idx wordlens text".split()
)


class _WordIds:
    """Each word type's ids in the vocabularies of the two networks."""

    def __init__(self, types: list[str], tagger: MultiVocab, parser: MultiVocab) -> None:
        words = [shipped_spelling(word) for word in types]
        self.tagger = np.array(tagger["word"].map(words), dtype=np.int64)
        self.parser = np.array(parser["word"].map(words), dtype=np.int64)
        self.pretrained = pretrained_ids(load_lexicon(), words)
        self.n_chars = np.array([len(word) for word in words], dtype=np.int64)
        _, present = padded_rows(self.n_chars, self.n_chars)
        self.chars = np.zeros(present.shape, dtype=np.int64)
        self.chars[present] = tagger["char"].map("".join(words))


def _load(network_class: type[nn.Module] | partial[nn.Module], path: Path, vectors: Tensor) -> Tagger:
    checkpoint = torch.load(path, weights_only=True, map_location="cpu")
    config = checkpoint["config"]
    config["tag_columns"] = tag_columns_from_config(config.get("tag_columns"))
    network = network_class(config, MultiVocab.load_state_dict(checkpoint["vocab"]), vectors)
    network.load_state_dict({**checkpoint["model"], "pretrained_emb.weight": vectors})
    for module in network.modules():
        if isinstance(module, PackedLSTM):
            module.__class__ = FusedLSTM
    return network.eval()


def _best_trees(scores: Tensor, lengths: Ints) -> Ints:
    """Heads as [sentence, word], counted from the root at 0. `scores` is [sentence, word, head]."""
    nodes = torch.arange(scores.shape[1], device=scores.device)
    padding = nodes > torch.as_tensor(lengths, device=scores.device)[:, None]
    forbidden = padding[:, None, :] | (nodes == nodes[:, None])
    log_probabilities = scores.masked_fill(forbidden, -torch.inf).log_softmax(2).cpu().numpy()
    is_word = (~padding & (nodes > 0)).cpu().numpy()
    heads = log_probabilities.argmax(2) * is_word

    # Each word's best head nearly always makes a tree, so the search runs only on the rest.
    ancestors = heads
    for _ in range(heads.shape[1].bit_length()):
        ancestors = np.take_along_axis(ancestors, ancestors, axis=1)
    for sentence in np.flatnonzero(ancestors.any(1) | (((heads == 0) & is_word).sum(1) != 1)):
        size = lengths[sentence] + 1
        arcs = log_probabilities[sentence, :size, :size]
        # Insisting on one root is far slower, and the best tree seldom has several.
        tree = chuliu_edmonds(arcs.astype(np.float64))
        heads[sentence, :size] = tree if (tree[1:] == 0).sum() == 1 else chuliu_edmonds_one_root(arcs)
    return np.asarray(heads[:, 1:], dtype=np.int64)
