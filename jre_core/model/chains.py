"""Markov chains over label sequences: probabilities and decoding."""

import numpy as np

from jre_core.arrays import Floats, Ints, bounds_of


class Chains:
    """One chain for each sentence and layer, from scores of [token, layer, previous label, label].

    The label before a sentence is 0. Each token's scores are normalised alone, as in the paper, or
    over the `whole_sentence`, which makes a CRF. Either way `transitions` then holds each label's
    probability given the one before.
    """

    def __init__(self, scores: Floats, lengths: Ints, *, whole_sentence: bool) -> None:
        self._starts = bounds_of(lengths)[:-1]
        # For each step, the tokens that lie that far into their sentence.
        self._steps = [self._starts[lengths > step] + step for step in range(lengths.max(initial=0))]
        axes = (2, 3) if whole_sentence else (3,)
        weights = np.exp(scores - scores.max(axes, keepdims=True), dtype=np.float64)
        if whole_sentence:
            for tokens in self._steps[:0:-1]:
                ahead = weights[tokens].sum(3)
                weights[tokens - 1] *= (ahead / ahead.max(2, keepdims=True))[:, :, None]
        self.transitions: Floats = (weights / weights.sum(3, keepdims=True).clip(1e-300)).astype(np.float32)

    def marginals(self) -> Floats:
        """The probability of each pair of previous label and label."""
        joint = self.transitions.copy()
        joint[self._starts, :, 1:] = 0
        for tokens in self._steps[1:]:
            joint[tokens] *= joint[tokens - 1].sum(2)[..., None]
        return joint

    def _cells(self, labels: Ints) -> tuple[Ints, ...]:
        previous = np.roll(labels, 1, axis=0)
        previous[self._starts] = 0
        return *np.indices(labels.shape), previous, labels

    def given_previous(self, labels: Ints) -> Floats:
        return self.transitions[self._cells(labels)]

    def one_hot(self, labels: Ints) -> Floats:
        cells = np.zeros_like(self.transitions)
        cells[self._cells(labels)] = 1
        return cells

    def greedy(self) -> Ints:
        return self._follow(self.transitions)

    def _follow(self, preferences: Floats) -> Ints:
        choices = preferences.argmax(3)
        labels = choices[:, :, 0].copy()
        for tokens in self._steps[1:]:
            labels[tokens] = np.take_along_axis(choices[tokens], labels[tokens - 1, :, None], 2)[..., 0]
        return labels

    def likeliest(self) -> Ints:
        """Viterbi, run backwards so that the labels can be read off from the left."""
        best = self.transitions.copy()
        for tokens in self._steps[:0:-1]:
            ahead = best[tokens].max(3)
            best[tokens - 1] *= (ahead / ahead.max(2, keepdims=True))[:, :, None]
        return self._follow(best)
