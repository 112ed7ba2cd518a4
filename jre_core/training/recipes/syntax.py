"""Trains the shipped tagger and parser on CRAFT, with Stanza's own trainers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from stanza.models import parser, tagger
from stanza.models.common.packed_lstm import PackedLSTM
from stanza.models.depparse.trainer import Trainer as ParserTrainer
from stanza.models.pos.trainer import Trainer as TaggerTrainer

from jre_core.lexicon import Lexicon
from jre_core.syntax.stanza_parts import FusedLSTM, as_pretrain, shipped_spelling
from jre_core.training.fast_math import fast_training_math
from jre_core.training.text_scores import read_treebank

_COMMON = """--lang en --shorthand en_craft --word_emb_dim 32 --word_cutoff 10 --optim adam
    --lr 0.003 --no_second_optim --word_dropout 0.05 --max_steps_before_stop 100000 --device cpu"""
_TAGGER = """--hidden_dim 80 --num_layers 1 --transformed_dim 64 --char_emb_dim 24
    --char_hidden_dim 48 --deep_biaff_hidden_dim 96 --share_hid --dropout 0.2 --batch_size 32
    --lr 0.005 --fix_eval_interval --eval_interval 1000 --log_step 200"""
_PARSER = """--hidden_dim 112 --num_layers 3 --transformed_dim 96 --no_char --tag_emb_dim 32
    --no_ufeats --deep_biaff_hidden_dim 72 --no_distance --no_linearization --dropout 0.2
    --batch_size 1000 --beta2 0.95 --weight_decay 0 --no_plateau --eval_interval 1000
    --log_step 200"""
_TAGGER_STEPS, _TAGGER_DECAY_STEPS = 6_000, 4_000
_PARSER_STEPS, _PARSER_DECAY_STEPS = 7_000, 3_000
_LONGEST_TRAINING_SENTENCE = 90


def train_syntax(data: Path, lexicon: Lexicon, work: Path, out: Path) -> None:
    """Write `tagger.pt` and `parser.pt` to `out`. A killed run resumes from `work`."""
    shared = [*_COMMON.split(), "--wordvec_pretrain_file", str(work / "pretrain.pt")]
    shared += ["--save_dir", str(work), "--save_name"]
    tagging = [*shared, "tagger.pt", *_TAGGER.split()]
    parsing = [*shared, "parser.pt", *_PARSER.split()]

    def files(kind: str, steps: int) -> list[str]:
        train, dev = (str(work / f"{split}.{kind}.conllu") for split in ("train", "dev"))
        return ["--train_file", train, "--eval_file", dev, "--max_steps", str(steps)]

    fused_lstm = patch.object(PackedLSTM, "forward", FusedLSTM.forward)
    with fast_training_math(torch.device("cpu")), fused_lstm:
        as_pretrain(lexicon).save(str(work / "pretrain.pt"))
        if not (work / "dev.tagged.conllu").exists():
            for split in "train", "dev":
                _write_split(data, split, work / f"{split}.gold.conllu")
            with _decaying_rate(TaggerTrainer, _TAGGER_STEPS, _TAGGER_DECAY_STEPS, lambda t: t.optimizers):
                tagger.main(tagging + files("gold", _TAGGER_STEPS))
            # The parser learns from predicted tags, which are what it will be given.
            for split in "train", "dev":
                gold, tagged = (str(work / f"{split}.{kind}.conllu") for kind in ("gold", "tagged"))
                tagger.main([*tagging, "--mode", "predict", "--eval_file", gold, "--output_file", tagged])
        with _decaying_rate(ParserTrainer, _PARSER_STEPS, _PARSER_DECAY_STEPS, lambda t: t.optimizer):
            parser.main(parsing + files("tagged", _PARSER_STEPS))
    for name in "tagger.pt", "parser.pt":
        export_checkpoint(work / name, out / name)


def export_checkpoint(source: Path, target: Path) -> None:
    """Copy a Stanza model in half precision, without the paths that it was trained from."""
    checkpoint = torch.load(source, weights_only=True)
    checkpoint["model"] = {name: weight.half() for name, weight in checkpoint["model"].items()}
    for key, value in checkpoint["config"].items():
        if isinstance(value, str) and key.endswith(("_file", "_dir", "_name")):
            checkpoint["config"][key] = None
    torch.save(checkpoint, target)


def _write_split(data: Path, split: str, path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        for sentence in read_treebank(data / "treebanks" / "craft" / f"craft-{split}.conllu.gz"):
            if len(sentence) <= _LONGEST_TRAINING_SENTENCE:
                for token in sentence:
                    form = shipped_spelling(token["form"])
                    token.update(form=form, lemma=None, feats=None, misc=None)
                sentence.metadata.clear()
                out.write(sentence.serialize())


@contextmanager
def _decaying_rate(
    trainer_class: Any,
    n_steps: int,
    n_decay_steps: int,
    optimizers: Callable[[Any], dict[str, torch.optim.Optimizer]],
) -> Iterator[None]:
    """Stanza only lowers its rate on a plateau, which a run this short never reaches."""
    update = trainer_class.update
    steps_taken = 0

    def decayed_update(trainer: Any, *args: Any, **kwargs: Any) -> Any:
        nonlocal steps_taken
        steps_taken = getattr(trainer, "global_step", steps_taken + 1)
        for optimizer in optimizers(trainer).values():
            for group in optimizer.param_groups:
                group["lr"] = trainer.args["lr"] * min(1.0, 0.015 + (n_steps - steps_taken) / n_decay_steps)
        return update(trainer, *args, **kwargs)

    with patch.object(trainer_class, "update", decayed_update):
        yield
