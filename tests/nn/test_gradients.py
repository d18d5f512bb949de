import random

import pytest
import torch

from fairseq_egd.nn import gradients, likelihood
from fairseq_egd.nn.batching import Example, Packed, collate, pad, split_evenly
from fairseq_egd.nn.gradients import Learner, Term, accumulate_gradients, loss_and_gradient
from fairseq_egd.nn.muon import Muon, orthogonalise
from fairseq_egd.nn.subwords import EOS
from fairseq_egd.nn.transformer import Shape, Transformer, unchanged


@pytest.fixture(autouse=True)
def two_threads():
    """So that a step is shared among workers even where the tests themselves run a thread each."""
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def learner(copy_head=True, device="cpu", **shape):
    torch.manual_seed(0)
    made = Learner()
    made.vector.data = made.vector.data.to(device)
    made.adopt(Transformer(Shape(40, 32, 2, 2, copy_head, **shape)))
    return made


def examples(count, longest=30, seed=0):
    rng = random.Random(seed)

    def tokens():
        return [*rng.choices(range(4, 40), k=rng.randint(0, longest)), EOS]

    return [Example(tokens(), tokens(), rng.random()) for _ in range(count)]


def plain_gradient(one, batch, smoothing):
    """Each example alone, with all its logits and torch's own softmax."""
    model, total = one.network, 0
    for source, target, weight in batch:
        states, written, copied = model(pad([source], model.device), pad([target], model.device))
        scores = model.output(states[0]).log_softmax(-1)
        chosen = (scores[range(len(target)), target].exp() * written[0] + copied[0]).log()
        total -= weight * ((1 - smoothing) * chosen + smoothing * scores.mean(-1)).sum()
    return total.detach(), flat(torch.autograd.grad(total, one.weights))


def flat(parts):
    return torch.cat([part.flatten() for part in parts])


def distance(found, expected):
    return float((found - expected).norm() / expected.norm())


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("shape", [{}, {"copy_head": False}, {"t5": True, "gated": True, "tied": False}])
def test_chunked_and_packed_gradients_equal_plain_ones(packed, shape, monkeypatch, fp32):
    monkeypatch.setattr(likelihood, "CPU_CHUNK", 1)
    one, batch = learner(**shape), examples(20)
    loss, gradient = loss_and_gradient(one, collate(batch, packed), 0.1, unchanged)
    expected_loss, expected = plain_gradient(one, batch, 0.1)
    assert float(loss) == pytest.approx(float(expected_loss), rel=1e-5)
    assert distance(flat(gradient), expected) < 1e-4


def test_workers_add_up_scaled_terms(fp32):
    one, first, second = learner(), examples(9), examples(1, seed=1)
    accumulate_gradients([Term(one, first, 0.1), Term(one, second, 0.0, scale=0.5)], dropout=0.0, seed=0)
    expected = plain_gradient(one, first, 0.1)[1] + 0.5 * plain_gradient(one, second, 0.0)[1]
    assert distance(one.vector.grad, expected) < 1e-4
    one.vector.grad = None  # the next step starts from nothing
    accumulate_gradients([Term(one, second)], dropout=0.0, seed=0)
    assert distance(one.vector.grad, plain_gradient(one, second, 0.0)[1]) < 1e-4


def test_bf16_gradients_are_within_five_percent(monkeypatch):
    monkeypatch.setattr(gradients, "has_bf16", lambda device: True)
    one, batch = learner(), examples(10)
    gradient = loss_and_gradient(one, collate(batch, False), 0.1, unchanged)[1]
    assert 0 < distance(flat(gradient), plain_gradient(one, batch, 0.1)[1]) < 0.05


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_replayed_graphs_are_within_five_percent():
    one = learner(device="cuda")
    for seed in range(6):
        batch, one.vector.grad = examples(20 + 40 * (seed % 2), seed=seed), None
        accumulate_gradients([Term(one, Packed(batch) if seed > 2 else batch, 0.1)], dropout=0.0, seed=0)
        assert distance(one.vector.grad, plain_gradient(one, batch, 0.1)[1]) < 0.05


def test_dropout_keeps_the_mean_and_drops_at_its_rate():
    dropped = gradients._drop_by_bytes(torch.ones(400, 256), 0.3, torch.Generator().manual_seed(0))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_packed_batches_come_in_few_shapes_and_are_mostly_full():
    batches = [collate(part, True) for part in split_evenly(examples(6000, 60), 40, False, random.Random(0))]
    assert len({batch.weights.shape for batch in batches}) <= 4
    assert sum((batch.target[2] > 0).float().mean() for batch in batches) / 40 > 0.7


@pytest.mark.parametrize("count", [0, 3, 500])
@pytest.mark.parametrize("alike", [False, True])
def test_splitting_loses_no_example(count, alike):
    given = examples(count)
    batches = split_evenly(given, 7, alike, random.Random(0))
    assert len(batches) == 7
    assert sorted(one for batch in batches for one in batch) == sorted(given)


def test_orthogonalising_evens_out_singular_values():
    matrices = (
        torch.randn(3, 16, 64, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, 1, 16)[:, None]
    )
    values = torch.linalg.svdvals(orthogonalise(matrices).float())
    assert values.min() > 0.6 and values.max() < 1.3


def test_muon_fits_a_batch():
    one, batch = learner(), examples(8, longest=6)
    optimizer, losses = Muon([one.vector], lr=0.02), []
    for _ in range(40):
        optimizer.zero_grad()
        losses += accumulate_gradients([Term(one, batch)], dropout=0.0, seed=0)
        optimizer.step()
    assert losses[-1] < losses[0] / 10
