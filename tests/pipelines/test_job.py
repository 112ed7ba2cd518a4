import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.job import divide
from pipelines.sources.inputs import Input


@given(st.lists(st.integers(0, 10**8), min_size=1, max_size=12), st.integers(1, 20))
def test_every_batch_has_one_owner_and_shares_are_even(sizes, n_shares):
    files = [Input(f"/{index}.xml", "", size) for index, size in enumerate(sizes)]
    shares = divide(files, n_shares)
    pieces = [piece for share in shares for piece in share]
    for file in files:
        assert all(sum(p.owns(batch) for p in pieces if p.file == file) == 1 for batch in range(40))
    even = sum(piece.weight for piece in pieces) / n_shares
    assert [sum(piece.weight for piece in share) for share in shares] == pytest.approx(
        [even] * n_shares, rel=0.25
    )


def test_one_file_is_shared_by_all_workers():
    shares = divide([Input("/a.xml", "")], 4)
    assert all(6 <= sum(map(piece.owns, range(30))) <= 9 for (piece,) in shares)
