"""The data and the models that `speed.py` gives to both sides. Each is made once, and kept in a folder."""

import random
import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from peers import GPU, PLUGIN, QUIET, fairseq, give_stock_our_weights, stock_flags, write_stock_data

from fairseq_egd.evaluation.bleu import bleu
from fairseq_egd.formats.prepared import GOLD, META, Prepared
from fairseq_egd.kb.names import Names
from fairseq_egd.models.egd import ARCHITECTURES
from fairseq_egd.nn.batching import Example, pad, split_evenly
from fairseq_egd.nn.checkpoint import KB2TXT, Checkpoint, read_checkpoint
from fairseq_egd.nn.gradients import Learner, Term, accumulate_gradients
from fairseq_egd.nn.hardware import best_device, has_bf16
from fairseq_egd.nn.hub import T5_SMALL
from fairseq_egd.nn.muon import Muon
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.nn.t5 import load_t5
from fairseq_egd.nn.transformer import Transformer
from fairseq_egd.training.corpora import Sources
from fairseq_egd.training.passes import Pacing, rise_and_fall
from fairseq_egd.training.preparation import prepare
from fairseq_egd.training.pretraining import Pretraining
from fairseq_egd.training.shortlist import shortlist_for

T5_EXAMPLES, T5_BATCH, T5_RATE = 1200, 12, 1e-3


class Bench:
    def __init__(self, release: Path, work: Path, examples: int) -> None:
        self.work, self.examples = work, examples
        if not (work / "data" / META).exists():
            prepare(Sources(webnlg=release), work / "data")
        self.data = Prepared(work / "data")
        self.subwords = Subwords(self.data.subwords_model())
        self.entries, names = self.data.entries("test"), Names.from_json(self.data.names_json())
        self.lists = [tuple(map(names.readable, one.triples)) for one in self.entries]
        self.inputs = self.subwords.encode_lists(self.lists)

    def bleu(self, texts: Sequence[str], step: int = 1) -> float:
        """Of texts for every `step`th entry."""
        return round(bleu(texts, [entry.texts for entry in self.entries[::step]]).score(), 2)

    def pairs(self, subwords: Subwords) -> list[Example]:
        gold = self.data.gold()
        lists = subwords.encode_lists([pair.triples for pair in gold])
        return list(map(Example, lists, subwords.encode_texts([pair.text for pair in gold])))

    def shortlist(self, subwords: Subwords) -> list[int]:
        """From the training pairs alone. CTranslate2's vocabulary map gets the same."""
        return shortlist_for(self.pairs(subwords))

    def few_pairs(self, count: int) -> Prepared:
        """A copy of the data with only `count` true pairs, of all lengths."""
        folder = shutil.copytree(self.data.folder, self.work / "few", dirs_exist_ok=True)
        lines = (folder / GOLD).read_bytes().splitlines(keepends=True)
        (folder / GOLD).write_bytes(b"".join(random.Random(0).sample(lines, count)))
        return Prepared(folder)

    def stock_data(self, pairs: int) -> str:
        """Both directions of some true pairs, as our task trains on both."""
        gold = self.few_pairs(pairs).gold()
        lists = self.subwords.encode_lists([pair.triples for pair in gold])
        texts = self.subwords.encode_texts([pair.text for pair in gold])
        train = list(zip(lists + texts, texts + lists, strict=True))
        return write_stock_data(
            self.work / "stock", len(self.subwords), train=train, test=[(s, s) for s in self.inputs]
        )

    @cached_property
    def model(self) -> Path:
        """A small generator, trained on true pairs for as long as a benchmark can afford."""
        path = self.work / "ours/checkpoint_last.pt"
        if (self.work / "trained").exists():
            return path
        flags = "--task pseudo-pretrain --pairing gold --arch egd_small --no-copy-head"
        flags += " --pass-size 8 --max-update 1"
        fairseq("train", f"{self.data.folder} --user-dir {PLUGIN} {flags} {QUIET} --save-dir {path.parent}")
        contents = read_checkpoint(path)
        model, learner = Checkpoint.from_state_dict(contents["model"]), Learner()
        learner.vector.data = learner.vector.data.to(best_device())
        learner.adopt(model.transformers[KB2TXT])
        pacing = Pacing(max_tokens=16384 if GPU else 4096, pass_size=self.examples)
        schedule, optimizer = Pretraining(model, self.data, pacing, 1, "gold"), Muon([learner.vector], 0.0)
        for batch in range(schedule.batches):  # fairseq-train would spend as long again on the extractor
            optimizer.zero_grad()
            examples = schedule.objectives(1, batch)[0].examples
            accumulate_gradients([Term(learner, examples, 0.1, 1 / pacing.max_tokens)], 0.0, batch)
            optimizer.param_groups[0]["lr"] = 5e-3 * schedule.rate_factor(1, batch)
            optimizer.step()
        torch.save(contents | {"model": model.state_dict()}, path)
        (self.work / "trained").touch()
        return path

    @cached_property
    def stock_model(self) -> Path:
        folder = self.work / "stock-model"
        shutil.rmtree(folder, ignore_errors=True)
        flags = f"{stock_flags(**ARCHITECTURES['egd_small'])} {QUIET} --save-dir {folder}"
        flags += " --max-tokens 512 --max-epoch 1"
        fairseq("train", f"{self.stock_data(2).removesuffix(' --fp16')} {flags}")
        give_stock_our_weights(
            Checkpoint.load(self.model).transformers[KB2TXT], folder / "checkpoint_last.pt"
        )
        return folder / "checkpoint_last.pt"

    def t5(self) -> tuple[Path, Transformer, Subwords, list[int]]:
        """T5-small, tuned by `transformers` on a few true pairs: its folder, and our form of it."""
        from transformers import AutoTokenizer, T5ForConditionalGeneration

        folder, corpus = self.work / "t5", self.data.texts("train")
        if not (folder / "tokenizer.json").exists():
            (_, subwords, origins), rng = load_t5(T5_SMALL, corpus, copy_head=False), random.Random(0)
            examples = rng.sample(self.pairs(subwords), T5_EXAMPLES)
            batches, theirs = (
                split_evenly(examples, T5_EXAMPLES // T5_BATCH, True, rng),
                torch.tensor(origins),
            )
            model, cpu = T5ForConditionalGeneration.from_pretrained(T5_SMALL), torch.device("cpu")
            optimizer = torch.optim.AdamW(model.parameters(), fused=True)
            for done, batch in enumerate(batches, 1):
                source, target = (pad([one[side] for one in batch], cpu) for side in (0, 1))
                labels = theirs[target.tokens].masked_fill(target.segments == 0, -100)
                with torch.autocast("cpu", enabled=has_bf16(cpu)):
                    model(theirs[source.tokens], source.segments, labels=labels).loss.backward()
                optimizer.param_groups[0]["lr"] = T5_RATE * rise_and_fall(done / len(batches))
                optimizer.step()
                optimizer.zero_grad()
            model.save_pretrained(folder)
            AutoTokenizer.from_pretrained(T5_SMALL).save_pretrained(folder)
        return folder, *load_t5(str(folder), corpus, copy_head=False)
