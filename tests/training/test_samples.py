"""What the dual loop offers for a reward."""

from statistics import fmean

from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.nn.checkpoint import KB2TXT, Checkpoint
from fairseq_egd.text.words import words_of
from fairseq_egd.training.decoding import sampled
from fairseq_egd.training.dual import Reinforcement
from fairseq_egd.training.passes import Pacing
from fairseq_egd.training.pretraining import Pretraining


def test_default_samples_are_free_of_the_noise_that_label_smoothing_teaches(sample, sample_model, toy_data):
    schedule = Pretraining(Checkpoint.load(sample_model), Prepared(toy_data), Pacing(), 1, "pdg")
    policy, subwords = schedule.snapshot(KB2TXT, policy=True), schedule.model.subwords
    sources = subwords.encode_lists([triples[:1] for triples in schedule.lists[:100]])
    known = set(words_of((sample / "texts.txt").read_text(encoding="utf-8")))

    def garbled(temperature):
        texts = map(subwords.decode_text, policy.decode(sources, sampled(temperature)))
        return fmean(not known.issuperset(words_of(text)) for text in texts)

    assert garbled(Reinforcement.temperature) < garbled(1) / 3
