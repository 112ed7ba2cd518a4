"""Dependency trees held in arrays, and the shortest paths through them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jre_core.arrays import Ints


@dataclass(frozen=True)
class Parses:
    """For each token of a batch: its tag, its head's position in the sentence, and its arc's label.

    A root's head is -1. `tags` and `labels` index `tag_names` and `label_names`.
    """

    tags: Ints
    heads: Ints
    labels: Ints
    tag_names: Sequence[str]
    label_names: Sequence[str]

    def take(self, tokens: Ints) -> "Parses":
        picked = self.tags[tokens], self.heads[tokens], self.labels[tokens]
        return Parses(*picked, self.tag_names, self.label_names)

    def spread(self, tokens: Ints, n_tokens: int) -> "Parses":
        """The inverse of `take`. The other tokens get zeros."""
        columns = np.zeros((3, n_tokens), dtype=np.int64)
        columns[:, tokens] = self.tags, self.heads, self.labels
        return Parses(columns[0], columns[1], columns[2], self.tag_names, self.label_names)

    def tree(self, first_token: int, words: list[str]) -> "Tree":
        span = slice(first_token, first_token + len(words))
        return Tree(
            words,
            [self.tag_names[tag] for tag in self.tags[span].tolist()],
            self.heads[span].tolist(),
            [self.label_names[label] for label in self.labels[span].tolist()],
        )


class Tree(NamedTuple):
    """One parsed sentence."""

    words: list[str]
    tags: list[str]
    heads: list[int]
    labels: list[str]


def shortest_path(heads: Sequence[int], a: int, b: int) -> tuple[list[int], list[int]]:
    """The tokens from `a` and from `b` up to their lowest common ancestor, which ends both."""
    from_a = [a]
    while heads[from_a[-1]] >= 0:
        from_a.append(heads[from_a[-1]])
    from_b = [b]
    while from_b[-1] not in from_a:
        from_b.append(heads[from_b[-1]])
    return from_a[: from_a.index(from_b[-1]) + 1], from_b


def describe_path(tree: Tree, a: int, b: int) -> str:
    """For example `aspirin <-nsubj- caused -dobj-> ulcers`. Arrows point at dependents."""
    from_a, from_b = shortest_path(tree.heads, a, b)
    up = [f"{tree.words[token]} <-{tree.labels[token]}-" for token in from_a[:-1]]
    down = [f"-{tree.labels[token]}-> {tree.words[token]}" for token in from_b[-2::-1]]
    return " ".join([*up, tree.words[from_a[-1]], *down])
