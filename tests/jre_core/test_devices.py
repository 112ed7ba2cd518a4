import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import jre_core
from jre_core.devices import choose_device, map_batches
from tests.support import medline


@pytest.mark.parametrize(
    ("n_gpus", "name", "expected"),
    [
        (0, "auto", ["cpu"] * 4),
        (2, "cpu", ["cpu"] * 4),
        (1, "auto", ["cuda:0"] * 4),
        (3, "cuda", ["cuda:0", "cuda:1", "cuda:2", "cuda:0"]),
        (2, "cuda:1", ["cuda:1"] * 4),
    ],
)
def test_workers_are_spread_over_the_gpus(monkeypatch, n_gpus, name, expected):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: n_gpus)
    assert [str(choose_device(name, worker)) for worker in range(4)] == expected


def test_cuda_with_no_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.raises(jre_core.JreError, match="0 CUDA GPUs"):
        jre_core.load("ade", device="cuda")


@given(st.lists(st.integers(1, 50)), st.integers(1, 200), st.integers(1, 5))
def test_batches_are_bounded_and_halved_until_they_fit(lengths, limit, most_that_fit):
    lengths = np.array(lengths, dtype=np.int64)

    def run(batch):
        assert len(batch) == 1 or len(batch) * lengths[batch].max() <= limit
        if len(batch) > most_that_fit:
            raise torch.OutOfMemoryError
        return batch.tolist()

    done = [index for _, result in map_batches(run, lengths, limit) for index in result]
    assert sorted(done) == list(range(len(lengths)))


def test_one_sentence_that_cannot_fit_is_an_error():
    def run(batch):
        raise torch.OutOfMemoryError

    with pytest.raises(torch.OutOfMemoryError):
        list(map_batches(run, np.array([3, 2]), 100))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_gpu_gives_the_cpu_rows(extractor):
    texts = [medline.COUGH, medline.HEPATITIS, medline.CHEESE, medline.DENIED, medline.NOTHING]
    on_gpu = jre_core.load(device="cuda")
    assert all(model.device.type == "cuda" for model in on_gpu.models)
    for ours, theirs in zip(extractor.extract(texts), on_gpu.extract(texts), strict=True):
        for a, b in zip(ours.relations + ours.negated, theirs.relations + theirs.negated, strict=True):
            assert b.as_row() == pytest.approx(a.as_row(), abs=0.005)
