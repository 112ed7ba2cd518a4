"""Teaches a model's screen to pass the sentences in which the rest of the model finds relations."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from jre_core import steps
from jre_core.arrays import Floats, bounds_of
from jre_core.batching import batched_by_size
from jre_core.extractor import Extractor
from jre_core.model.inference import read_sentences
from jre_core.model.joint import JointModel
from jre_core.syntax.parsers import Parser
from jre_core.text.passage import Passage
from jre_core.text.sentences import split_sentences
from jre_core.text.tokens import Tokens, tokenize
from jre_core.training.annotations import Annotated
from jre_core.training.batches import with_unknown_words

logger = logging.getLogger(__name__)

_DRIFT_MARGIN = 0.7  # the text that is mined is never quite like the text that set the cut-off
_SENTENCES_PER_STEP = 512
_EASY_SHARE = 0.25  # of the sentences with no pair, drawn in each epoch


def train_screen(
    model: JointModel, passages: Sequence[Passage], parser: Parser, *, n_steps: int = 1500, seed: int = 0
) -> None:
    """The targets are the gate's probabilities, which cost no parse."""
    tokens = tokenize(split_sentences(passages))
    targets = _gate_targets(model, tokens, parser)
    words, lengths = model.words(tokens.types), tokens.lengths
    odds = np.cumsum(np.where(targets > 0.1, 1, _EASY_SHARE))

    random = np.random.default_rng(seed)
    optimizer = torch.optim.AdamW(model.screen.parameters(), weight_decay=0.05)
    for step in range(n_steps):
        optimizer.param_groups[0]["lr"] = 8e-3 * min(1, 1.5 * (1 - step / n_steps))
        drawn = np.searchsorted(odds, random.random(min(_SENTENCES_PER_STEP, len(odds))) * odds[-1])
        used, type_ids = np.unique(tokens.type_ids[tokens.token_index(drawn)], return_inverse=True)
        scores = model.screen(
            with_unknown_words(words.take(used), 0.02, random), type_ids, bounds_of(lengths[drawn])
        )
        loss = functional.binary_cross_entropy_with_logits(
            scores, torch.as_tensor(targets[drawn], device=model.device)
        )
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()


def with_and_without_mentions(texts: Sequence[Annotated]) -> list[Passage]:
    """Each text, and a copy with its mentions blanked: a corpus alone may hold no sentence to drop."""
    passages = [text.passage for text in texts]
    for text in texts:
        blanked = list(text.passage.text)
        for entity in text.entities:
            blanked[entity.start : entity.end] = " " * (entity.end - entity.start)
        passages.append(Passage("".join(blanked), text.passage.section_ends))
    return passages


def _gate_targets(model: JointModel, tokens: Tokens, parser: Parser) -> Floats:
    """Mostly the best pair's probability. A pair, or a lone mention, earns a little too.

    That orders the unlikely sentences, which is where the cut-off falls.
    """
    best, n_sentences = np.zeros(len(tokens.sentences), dtype=np.float32), len(tokens.sentences)
    has_type = np.zeros((n_sentences, len(model.config.task.entity_types)), dtype=np.float32)
    for index in np.array_split(np.arange(n_sentences), n_sentences // 20_000 + 1):
        part = tokens.take(index)
        parses = parser.parse(part) if model.reads_tags else None
        spans, pairs, gates = read_sentences(model, part, np.arange(len(index)), parses)
        np.maximum.at(best, index[pairs.sentences], (2 * gates).clip(1e-6, 1))
        has_type[index[np.searchsorted(part.bounds, spans.first, side="right") - 1], spans.types] = 1
    return (0.8 * best**0.4 + 0.08 * (best > 0) + 0.08 * has_type.mean(1)).astype(np.float32)


def set_screen_threshold(
    model: JointModel, passages: Sequence[Passage], parser: Parser, *, recall: float
) -> None:
    """The highest threshold that keeps this share of the rows found with no screen."""
    extractor = Extractor([model], parser, screened=False)
    of_rows, of_sentences = [], []
    for batch in batched_by_size(passages, lambda passage: len(passage.text)):
        tokens = tokenize(split_sentences(batch))
        (scores,) = steps.screen_scores([model], tokens)
        sentences = zip(tokens.sentences.text_index.tolist(), tokens.sentences.starts.tolist(), strict=True)
        score_at = dict(zip(sentences, scores.tolist(), strict=True))
        found = extractor.classify(extractor.parse(extractor.find_mentions(extractor.screen(tokens))))
        of_rows += [
            score_at[index, r.evidence_start] for index, relations in enumerate(found) for r in relations
        ]
        of_sentences.append(scores)
    # With few rows, the lowest of them says little about the next one.
    margin = _DRIFT_MARGIN * min(1.0, len(of_rows) * (1 - recall) / 3) ** 2
    threshold = margin * float(np.quantile(of_rows, 1 - recall, method="lower")) if of_rows else 0.0
    model.configure(min_screen_probability=round(threshold, 5))
    passed = np.mean(np.concatenate(of_sentences) >= threshold)
    logger.info(
        "screen: threshold %.4f from %d rows passes %.1f%% of sentences",
        threshold,
        len(of_rows),
        100 * passed,
    )
