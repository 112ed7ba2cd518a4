import json
import shutil

import pytest

import jre_core
from jre_core.lexicon import ASSETS
from tests.support.medline import COUGH


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(ASSETS / "ade", tmp_path / "model")


def edit(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_saved_model_gives_the_same_rows(extractor, tmp_path):
    extractor.models[0].save(tmp_path)
    (ours,), (theirs,) = extractor.extract(COUGH), jre_core.load(tmp_path).extract(COUGH)
    assert (tmp_path / "lexicon.safetensors").exists()
    assert theirs.relations == ours.relations != []


def test_the_id_follows_the_content(extractor, copy):
    assert jre_core.load(copy).models[0].id == extractor.models[0].id
    edit(copy, min_score=0.9)
    assert jre_core.load(copy).models[0].id != extractor.models[0].id


def test_a_model_trained_with_another_parser_is_reported(copy):
    labels = json.loads((copy / "model.json").read_text())["dependency_labels"]
    edit(copy, dependency_labels=["obl", *labels[1:]])
    with pytest.warns(UserWarning, match="never gives obl"):
        jre_core.load(copy)


def test_a_hub_repository_is_fetched_without_its_code(monkeypatch, copy):
    asked = []
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *a, **k: asked.append((a, k)) or copy)
    assert jre_core.load("someone/a-model").models[0].config.name == "ade"
    assert asked == [(("someone/a-model",), {"allow_patterns": ["model.json", "*.safetensors"]})]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.json").unlink(), "not a model"),
        (lambda folder: (folder / "model.json").write_text("{"), "model.json"),
        (lambda folder: (folder / "weights.safetensors").write_bytes(b"\x80\x04pickle"), "weights"),
        (lambda folder: edit(folder, format_version=99), "newer release"),
        (lambda folder: edit(folder, lexicon_digest="other"), "lexicon"),
        (shutil.rmtree, "not a shipped model"),
    ],
)
def test_a_broken_model_is_named(copy, damage, message):
    damage(copy)
    with pytest.raises(jre_core.JreError, match=message) as error:
        jre_core.load(copy)
    assert str(copy) in str(error.value)


def test_the_assets_are_small_and_each_has_a_card():
    assert sum(path.stat().st_size for path in ASSETS.glob("*/*")) < 35e6
    assert [folder.name for folder in ASSETS.iterdir() if not (folder / "README.md").exists()] == []
