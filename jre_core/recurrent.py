"""LSTMs over padded batches, through the fused kernels that packed sequences can't use."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence


def reverse_within_lengths(padded: Tensor, lengths: Tensor) -> Tensor:
    """Reverse each sequence of a [time, batch, width] tensor, leaving its padding at the end."""
    n_steps, n_sequences, width = padded.shape
    steps = torch.arange(n_steps, device=padded.device)[:, None]
    source = torch.where(steps < lengths, lengths - 1 - steps, steps)
    rows = source * n_sequences + torch.arange(n_sequences, device=padded.device)
    return padded.reshape(-1, width).index_select(0, rows.flatten()).view_as(padded)


def run_directions(
    lstm: nn.LSTM, padded: Tensor, lengths: Tensor, initial: tuple[Tensor, Tensor] | None = None
) -> list[Tensor]:
    """The states of each direction of a one-layer LSTM, in the order in which it reads.

    `padded` is [time, batch, width]. States past a sequence's length are meaningless.
    """
    if initial is None:
        zeros = padded.new_zeros(2, padded.shape[1], lstm.hidden_size)
        initial = zeros, zeros
    states = []
    for direction, weights in enumerate(lstm.all_weights):
        inputs = reverse_within_lengths(padded, lengths) if direction else padded
        start = [state[direction : direction + 1] for state in initial]
        output = torch.lstm(inputs, start, [*weights], True, 1, 0.0, lstm.training, False, False)
        states.append(output[0])
    return states


def run_lstm(
    lstm: nn.LSTM, padded: Tensor, lengths: Tensor, initial: tuple[Tensor, Tensor] | None = None
) -> Tensor:
    """What a one-layer LSTM gives for the packed batch, as [time, batch, directions * hidden]."""
    forward, *backward = run_directions(lstm, padded, lengths, initial)
    return torch.cat([forward, *(reverse_within_lengths(s, lengths) for s in backward)], dim=2)


def run_packed(
    lstm: nn.LSTM, packed: PackedSequence, initial: tuple[Tensor, Tensor] | None
) -> PackedSequence:
    """`lstm(packed, initial)[0]` for a one-layer LSTM and sequences sorted longest first."""
    present = torch.arange(int(packed.batch_sizes[0])) < packed.batch_sizes[:, None]
    rows = present.flatten().nonzero()[:, 0].to(packed.data.device)
    flat = packed.data.new_zeros(present.numel(), packed.data.shape[1])
    padded = flat.index_copy(0, rows, packed.data).view(*present.shape, -1)
    states = run_lstm(lstm, padded, present.sum(0).to(rows.device), initial)
    return PackedSequence(states.flatten(0, 1).index_select(0, rows), packed.batch_sizes)
