"""The criterion and its rewards, against values worked out by hand."""

import math

import pytest
import torch
from torch.nn import functional as F

from fairseq_egd.criterions.arl import ARLConfig, ARLCriterion
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import Pair, Triple
from fairseq_egd.models.egd import EGDConfig, EGDModel
from fairseq_egd.nn.batching import Example, pad
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.training.pair_repair import repair
from fairseq_egd.training.passes import Objective
from fairseq_egd.training.reader_examples import ReaderCorpus
from fairseq_egd.training.rewards import REWARDS, Judge

TEXT = "Ada was born in Kelby."
RIGHT, WRONG = Triple("Ada", "birth place", "Kelby"), Triple("Ada", "employer", "Juno Works")
SAID = {RIGHT: "Ada was born in Kelby.", WRONG: "Ada works for Juno Works."}  # 5 of 5 words in TEXT; 1 of 5


@pytest.fixture
def model(toy_data):
    torch.manual_seed(0)
    made = EGDModel(dropout=0.0)
    shape = EGDConfig(width=32, layers=1, heads=2, no_copy_head=True)
    made.fill_in(shape, Prepared(toy_data), (KB2TXT, TXT2KB), reader=False)
    return made


class Scripted:
    """A frozen model that gives the answers it was handed."""

    def __init__(self, sources, answers):
        self.answers, self.asked = dict(zip(map(tuple, sources), answers, strict=True)), 0

    def decode(self, sources):
        self.asked += len(sources)
        return [self.answers[tuple(source)] for source in sources]


def generator_as_judge(subwords):
    alone = subwords.encode_lists([(triple,) for triple in SAID])
    return Judge(Scripted(alone, subwords.encode_texts(list(SAID.values()))), subwords, TXT2KB)


@pytest.mark.parametrize("baseline", [False, True])
def test_arle_gradient_gives_each_triple_its_own_reward(model, baseline, fp32):
    subwords, extractor = model.checkpoint.subwords, model.learners[TXT2KB]
    [source], [sample, right] = (
        subwords.encode_texts([TEXT]),
        subwords.encode_lists([(RIGHT, WRONG), (RIGHT,)]),
    )
    cut = len(right) - 1
    [rewards] = REWARDS["allocated"](generator_as_judge(subwords), [source], [sample])
    assert rewards == [1.0] * cut + [0.2] * (len(sample) - cut)

    def log_probabilities(target):
        states, _, _ = extractor.network(pad([source], "cpu"), pad([target], "cpu"))
        return extractor.network.output(states[0]).log_softmax(-1)

    mean = 0.5 * baseline
    scores, sampled = log_probabilities(right), log_probabilities(sample)[range(len(sample)), sample]
    cross_entropy = -(0.9 * scores[range(len(right)), right] + 0.1 * scores.mean(-1)).mean()
    arle = -((1.0 - mean) * sampled[:cut].sum() + (0.2 - mean) * sampled[cut:].sum()) / len(sample)
    expected = torch.autograd.grad(cross_entropy + 0.3 * arle, extractor.weights)

    criterion = ARLCriterion(ARLConfig(arle_weight=0.3, baseline="mean" if baseline else "none"), task=None)
    objectives = [
        Objective("kb2kb", TXT2KB, [Example(source, right)]),
        Objective("arle", TXT2KB, [Example(source, sample, rewards)], mean_reward=0.5),
    ]
    loss, tokens, logged = criterion(model, objectives)
    assert loss / tokens == pytest.approx((cross_entropy + 0.3 * arle).item(), rel=1e-5)
    torch.testing.assert_close(
        extractor.vector.grad / tokens, torch.cat([part.flatten() for part in expected])
    )
    assert model.learners[KB2TXT].vector.grad is None
    assert float(logged["arle_loss"]) / logged["arle_loss count"] == pytest.approx(arle.item(), rel=1e-5)


def test_a_malformed_triple_earns_nothing_and_a_triple_is_verbalised_once(model):
    subwords = model.checkpoint.subwords
    judge, [whole] = generator_as_judge(subwords), subwords.encode_lists([(RIGHT,)])
    rewards = REWARDS["allocated"](judge, subwords.encode_texts([TEXT] * 3), [whole, whole, whole[1:3]])
    assert rewards == [[1.0] * len(whole)] * 2 + [[0.0, 0.0]]
    assert judge.frozen.asked == 1


@pytest.mark.parametrize(
    ("reward", "expected"), [("allocated", 3 / 5), ("rouge", 2.44 * 0.6 * 0.75 / (0.75 + 1.44 * 0.6))]
)
def test_the_generator_is_rewarded_by_what_is_read_back(model, reward, expected):
    subwords = model.checkpoint.subwords
    source, recovered = subwords.encode_lists([(RIGHT,), (RIGHT._replace(tail="Juno Works"),)])
    samples = subwords.encode_texts([TEXT])
    [rewards] = REWARDS[reward](Judge(Scripted(samples, [recovered]), subwords, KB2TXT), [source], samples)
    assert rewards == pytest.approx([expected] * len(samples[0]))


def test_the_likelihood_reward_is_the_chance_of_a_token_of_the_source(model):
    frozen = Scripted([], [])
    frozen.mean_log_probabilities = lambda sources, targets: [math.log(1 / len(t)) for t in targets]
    judge = Judge(frozen, model.checkpoint.subwords, KB2TXT)
    assert REWARDS["likelihood"](judge, [[7, 8, 9, 2]], [[7, 2]]) == [pytest.approx([0.25, 0.25])]


@pytest.mark.parametrize(
    ("grounded", "extracted", "known", "expected"),
    [
        ((WRONG,), (RIGHT,), True, (RIGHT,)),
        ((RIGHT,), (WRONG,), True, (RIGHT,)),
        ((), (RIGHT,), False, ()),
        ((RIGHT, WRONG), (RIGHT, WRONG), True, (RIGHT, WRONG)),
    ],
)
def test_rewards_settle_what_grounding_and_the_extractor_dispute(model, grounded, extracted, known, expected):
    names = type("Names", (), {"holds": staticmethod(lambda triple: known)})
    judge = generator_as_judge(model.checkpoint.subwords)
    [pair] = repair([Pair(grounded, TEXT, 0.5)], [extracted], judge, names, Lexicon())
    assert pair.triples == expected


def test_arle_weights_each_triple_that_a_reader_proposed(toy_data, fp32, monkeypatch):
    monkeypatch.setattr("fairseq_egd.nn.gradients.DROPOUT", 0.0)
    data, model = Prepared(toy_data), EGDModel(dropout=0.0)
    model.fill_in(EGDConfig(width=32, layers=1, heads=2, encoder="scratch"), data, [TXT2KB], reader=True)
    corpus = ReaderCorpus(data)
    reader = model.checkpoint.reader.with_settings(corpus.settings_for(model.checkpoint.reader))
    torch.nn.init.normal_(reader.label_weights, std=0.1)
    model.learners[TXT2KB].adopt(reader)
    text, other = "Ada was born in Kelby.", Triple("Ada", "employer", "Kelby")
    proposal = Labelled(text, (Mention(0, 3, "Ada"), Mention(16, 21, "Kelby")), (RIGHT, other))
    lessons = list(corpus.lessons(reader, proposal, {RIGHT: 1.0, other: 0.2}))
    real = Objective("kb2kb", TXT2KB, lessons)
    criterion = ARLCriterion(ARLConfig(ce_weight=0.0, arle_weight=1.0), None)
    criterion(model, [real, Objective("arle", TXT2KB, lessons, mean_reward=0.6)])

    spans = [
        ((first, last), name)
        for (first, last, _), name in zip(lessons[0].mentions, ("Ada", "Kelby"), strict=True)
    ]
    scores, _ = reader.relate(reader.encode([lessons[0].window]), [spans])
    right, wrong = (
        F.logsigmoid(scores[0, 0, 1, reader.label_numbers[t.relation, ""]]) for t in (RIGHT, other)
    )
    by_hand = torch.autograd.grad(
        -(0.4 * right - 0.4 * wrong), model.learners[TXT2KB].weights, materialize_grads=True
    )
    torch.testing.assert_close(
        model.learners[TXT2KB].vector.grad, torch.cat([part.flatten() for part in by_hand])
    )
