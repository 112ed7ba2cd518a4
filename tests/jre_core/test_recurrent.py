import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_sequence

from jre_core.recurrent import run_packed


@settings(max_examples=25)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=5), st.booleans())
def test_equals_torch_on_packed_sequences(lengths, bidirectional):
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(4, 3, bidirectional=bidirectional)
    packed = pack_sequence([torch.randn(n, 4) for n in sorted(lengths, reverse=True)])
    initial = tuple(torch.randn(2, 1 + bidirectional, len(lengths), 3))
    torch.testing.assert_close(run_packed(lstm, packed, initial).data, lstm(packed, initial)[0].data)
