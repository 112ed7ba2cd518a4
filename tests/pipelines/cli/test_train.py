import json

import pytest

import jre_core
from jre_core.training.fitting import Fitting
from jre_core.training.paper.runs import VARIANTS
from tests.support.commands import rows, run_in_process, start, wait_for
from tests.support.corpora import write_brat, write_spert


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    return [
        "--train",
        write_spert(folder / "train.json", 120, 0),
        "--dev",
        write_spert(folder / "dev.json", 30, 1),
    ]


@pytest.fixture(scope="module")
def model(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model") / "diet"
    assert run_in_process("train", *corpus, "-o", folder, "--epochs", 12) == 0
    return folder


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def test_a_trained_model_mines_its_own_relations(jre, model, tmp_path, out):
    text = (
        "In spring otters eat acorns. Sometimes owls meet foxes near rivers. The trout walked past the moss."
    )
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "a", "abstract": text}))
    assert jre("mine", tmp_path / "a.jsonl", "-o", out, "-m", model).status == 0
    found = [(row["subject_text"], row["predicate"], row["object_text"]) for row in rows(out, "relations")]
    assert found == [("otters", "Eats", "acorns"), ("owls", "Meets", "foxes")]
    assert rows(out, "relations")[0]["model"].startswith("diet@")
    assert jre_core.load(model).models[0].config.min_screen_probability > 0


def test_evaluate(jre, model, corpus):
    scores = jre("evaluate", "-m", model, corpus[-1], "--json").summary
    assert scores["relations"]["all"]["f1"] > 90
    assert scores["relations"] == json.loads((model / "training.json").read_text())["dev"]["relations"]
    table = jre("evaluate", "-m", model, corpus[-1], "--min-score", 1, "--examples", 1).stdout
    assert all(
        text in table
        for text in ("Eats: Animal → Food", "within a sentence", "FN: entities found", "--Eats-->")
    )


def test_the_best_epoch_is_kept(jre, corpus, tmp_path, monkeypatch):
    (tmp_path / "plain.toml").write_text('base = "paper"\n')
    jre("train", *corpus, "-o", tmp_path / "short", "--epochs", 2, "--recipe", tmp_path / "plain.toml")
    assert json.loads((tmp_path / "short" / "training.json").read_text())["best_epoch"] == 2
    monkeypatch.setattr(Fitting, "best", property(lambda self: self.epochs[:2][-1]))
    jre("train", *corpus, "-o", tmp_path / "long", "--epochs", 4, "--recipe", "paper")
    assert weights(tmp_path / "long") == weights(tmp_path / "short")


def test_a_killed_run_resumes_to_the_same_weights(jre, corpus, model, tmp_path):
    arguments = "train", *corpus, "-o", tmp_path / "diet", "--epochs", 12
    process = start(*arguments)
    wait_for((tmp_path / "diet" / "checkpoint.pt").exists)
    process.kill()
    process.communicate()
    assert "--overwrite" in jre(*arguments, "--seed", 1).stderr
    ran = jre(*arguments)
    assert (ran.status, "epoch 1/" in ran.stderr) == (0, False)
    assert weights(tmp_path / "diet") == weights(model)


def test_a_finished_model_and_other_files_are_not_overwritten(jre, corpus, model, tmp_path):
    before = weights(model)
    assert "already holds this model" in jre("train", *corpus, "-o", model, "--epochs", 12).stderr
    assert (jre("train", *corpus, "-o", model, "--epochs", 1).status, weights(model)) == (2, before)
    (tmp_path / "notes.txt").write_text("mine")
    assert "holds notes.txt" in jre("train", *corpus, "-o", tmp_path, "--overwrite").stderr


@pytest.mark.parametrize("variant", ["word", "+pos", "pipeline"])
def test_ablations_are_settings_of_the_one_model(jre, corpus, tmp_path, variant):
    (tmp_path / "recipe.json").write_text(json.dumps({"base": "paper", "architecture": VARIANTS[variant]}))
    assert (
        jre(
            "train", *corpus, "-o", tmp_path / "m", "--epochs", 6, "--recipe", tmp_path / "recipe.json"
        ).status
        == 0
    )
    assert jre("evaluate", "-m", tmp_path / "m", corpus[-1], "--json").summary["relations"]["all"]["f1"] > 50


def test_what_cannot_be_represented_is_counted_and_still_scored(jre, tmp_path):
    entities = ["T1\tA 0 5\tOtter", "T2\tF 11 21\triver fish", "T3\tF 17 21\tfish", "T4\tF 23 27\tEels"]
    entities += ["T5\tF 11 16;28 31\triver too", "T6\tF 6 9\teat"]
    links = [f"R{n}\tEats Arg1:T1 Arg2:T{n}" for n in (2, 3, 4)] + [
        "R5\tLikes Arg1:T1 Arg2:T2",
        "E1\tMeal:T6",
    ]
    corpus = write_brat(tmp_path / "b", "Otter eats river fish. Eels too.", entities + links)
    assert jre("train", "--train", corpus, "--dev", corpus, "-o", tmp_path / "m", "--epochs", 1).status == 0
    record = json.loads((tmp_path / "m" / "training.json").read_text())
    assert record["not_learned_from"] == {
        "entities that overlap another": 1,
        "entities that are discontinuous": 1,
        "entities that start or end inside a token": 1,
        "relations across sentences": 1,
        "relations that are a pair's second label": 1,
        "relations with an argument that can't be represented": 1,
        "events": 1,
    }
    assert [record["dev"][kind]["all"]["gold"] for kind in ("entities", "relations")] == [6, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[schedule]\nepochs = 3", "schedule.epochs"),
        ("dropout = 2", "dropout"),
        ("[architecture]\nlstm_width = 0", "lstm_width"),
        ("=", "line 1"),
    ],
)
def test_a_bad_recipe_names_the_setting(jre, corpus, tmp_path, content, message):
    (tmp_path / "r.toml").write_text(content)
    ran = jre("train", *corpus, "-o", tmp_path / "m", "--recipe", tmp_path / "r.toml")
    assert (ran.status, message in ran.stderr) == (2, True)
