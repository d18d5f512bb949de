import math
import random
from collections import Counter

import pytest
import torch

from fairseq_egd.errors import UserError
from fairseq_egd.nn import translator
from fairseq_egd.nn.batching import pad
from fairseq_egd.nn.cache import GPU_STRETCH, CachedDecoder
from fairseq_egd.nn.engines import in_torch
from fairseq_egd.nn.search import Search, _top
from fairseq_egd.nn.subwords import BOS, EOS, PAD, UNK
from fairseq_egd.nn.transformer import COPY_WIDTH, Shape, Transformer
from fairseq_egd.nn.translator import Translator

VOCABULARY = 14


def model(copy_head=True, width=32):
    torch.manual_seed(0)
    transformer = Transformer(Shape(VOCABULARY, width, 2, 2, copy_head))
    with torch.no_grad():
        transformer.decoder_norm.weight.mul_(3)  # so that some tokens are much likelier than others
    return transformer


def sources(count, seed=0):
    rng = random.Random(seed)
    return [[*rng.choices(range(4, VOCABULARY), k=rng.randint(0, 9)), EOS] for _ in range(count)]


@torch.no_grad()
def uncached(transformer, source, prefix):
    """Every next token's log-probability, each from a whole forward pass and a plain softmax."""
    targets = pad([[*prefix, token] for token in range(VOCABULARY)], transformer.device)
    states, written, copied = transformer(pad([source] * VOCABULARY, transformer.device), targets)
    chances = transformer.output(states[0, -1]).softmax(-1) * written[:, -1] + copied[:, -1]
    return {token: math.log(p) for token, p in enumerate(chances.tolist()) if token not in (BOS, PAD, UNK)}


def plain_beam(transformer, source, how):
    alive, ended = [(0.0, [])], []
    for step in range(how.limit(source)):
        grown = [
            (score + gain, [*tokens, token])
            for score, tokens in alive
            for token, gain in uncached(transformer, source, tokens).items()
            if token == EOS or step + 1 < how.limit(source)
        ]
        grown = sorted(grown, reverse=True)[: how.beam]
        ended += [one for one in grown if one[1][-1] == EOS]
        alive = [one for one in grown if one[1][-1] != EOS]
        if not alive or (len(ended) >= how.beam and max(ended)[0] >= alive[0][0]):
            break
    ranked = sorted(
        ((score / len(tokens) ** how.length_penalty, tokens) for score, tokens in ended), reverse=True
    )
    return ranked[: how.nbest]


@pytest.mark.parametrize("exact", [True, False], ids=["torch", "runtime"])
@pytest.mark.parametrize("copy_head", [True, False])
@pytest.mark.parametrize(("beam", "length_penalty"), [(1, 1.0), (3, 1.0), (4, 0.0)])
def test_cached_batched_search_equals_plain_uncached_search(copy_head, beam, length_penalty, exact):
    transformer, inputs = model(copy_head), sources(12)
    how = Search(beam, beam, length_penalty, length_ratio=1, length_extra=3)
    for source, found in zip(inputs, Translator(transformer, exact).search(inputs, how), strict=True):
        expected = plain_beam(transformer, source, how)
        assert [one.tokens for one in found] == [tokens for _, tokens in expected]
        assert [one.score for one in found] == pytest.approx([score for score, _ in expected], abs=1e-4)


def test_token_scores_are_those_of_scoring_the_output():
    fast, inputs = Translator(model()), sources(20)
    best = [found[0] for found in fast.search(inputs, Search(3, length_extra=4))]
    for one, scores in zip(best, fast.score(inputs, [one.tokens for one in best]), strict=True):
        assert one.token_scores == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize(
    ("width", "shortlist"), [(32, []), (256, [8, 9])], ids=["plain", "int8 and a shortlist"]
)
def test_batches_and_workers_do_not_change_results(monkeypatch, width, shortlist):
    fast = Translator(model(width=width), shortlist=shortlist)
    inputs, how = sources(40), Search(3, margin=2.0, length_extra=4)
    alone = [fast.search([source], how)[0][0].tokens for source in inputs]
    monkeypatch.setattr(translator, "CPU_BATCH", 300)
    assert [found[0].tokens for found in fast.search(inputs, how)] == alone


def test_samples_follow_the_models_distribution():
    transformer, [source] = model(), sources(1, seed=3)
    drawn = Translator(transformer).search(
        [source], Search(4000, sampling=True, length_ratio=0, length_extra=2)
    )[0]
    chances = {token: math.exp(score) for token, score in uncached(transformer, source, []).items()}
    counts = Counter(one.tokens[0] for one in drawn)
    for token, chance in chances.items():
        assert counts[token] / 4000 == pytest.approx(chance / sum(chances.values()), abs=0.03)


@pytest.mark.parametrize("narrow", [{"top_k": 1}, {"top_p": 1e-6}, {"temperature": 1e-4}])
def test_narrow_sampling_is_greedy(narrow):
    fast, inputs = Translator(model()), sources(8)
    drawn, greedy = (
        fast.search(inputs, Search(length_extra=4, **how)) for how in ({"sampling": True, **narrow}, {})
    )
    assert [found[0].tokens for found in drawn] == [found[0].tokens for found in greedy]


@pytest.mark.parametrize("size", [512, 1000, 3952])
def test_top_by_columns_equals_topk(size):
    chances = torch.rand(32, size, generator=torch.Generator().manual_seed(size))
    chances[0, [5, 133, 261]], chances[1, -2:] = torch.tensor([3.0, 4, 5]), torch.tensor([2.0, 3])
    assert all(map(torch.equal, _top(chances, 5), chances.topk(5)))


@pytest.mark.parametrize("copy_head", [True, False])
def test_a_shortlist_leaves_its_own_tokens_and_the_sources(copy_head):
    transformer, source = model(copy_head), [11, 8, 11, 13, EOS]
    translator, allowed = Translator(transformer, shortlist=[8, 9]), [*range(7), 8, 9, 11, 13]
    how = Search(12, 12, length_ratio=0, length_extra=2)
    found = translator.search([source, [12, 10, 7, 7, 12, 10, EOS]], how)[0]
    with torch.no_grad():
        rows = pad([[token] for token in allowed], transformer.device)
        states, written, copied = transformer(pad([source] * len(allowed), transformer.device), rows)
        chances = transformer.output(states[0, 0])[allowed].softmax(-1) * written[:, 0] + copied[:, 0]
    expected = {
        t: math.log(p) for t, p in zip(allowed, chances.tolist(), strict=True) if t not in (BOS, PAD, UNK)
    }
    assert {one.tokens[0]: one.token_scores[0] for one in found} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("exact", [True, False], ids=["torch", "runtime"])
def test_drafting_from_the_source_changes_nothing_but_the_number_of_steps(exact):
    torch.manual_seed(0)
    transformer = Transformer(Shape(VOCABULARY, 32, 2, 2, True, t5=True))
    transformer.decoder_bias.normal_()
    transformer.copy_query.bias.data[COPY_WIDTH : COPY_WIDTH + 2] = torch.tensor(
        [-2, 1]
    )  # it mostly copies runs
    fast, steps = Translator(transformer, exact), []
    inputs = [[*random.Random(seed).sample(range(7, VOCABULARY), 7), 5, 9, 8, EOS] for seed in range(12)]
    together, step = fast.search(inputs, Search(length_extra=0)), fast.engine.step
    fast.engine = fast.engine._replace(step=lambda *tensors: steps.append(1) or step(*tensors))
    for source, [expected] in zip(inputs, together, strict=True):
        [[found]] = fast.search([source], Search(length_extra=0))
        assert found.tokens == expected.tokens
        assert found.token_scores == pytest.approx(expected.token_scores, abs=1e-4)
    assert len(steps) < 0.8 * sum(len(one.tokens) for [one] in together)


def test_a_step_as_a_gpu_takes_it_is_close_to_a_cpus(monkeypatch):
    """In bf16, and without leaving any hypothesis out."""
    monkeypatch.setattr("fairseq_egd.nn.attention.SHORT", 0)
    rows, previous = pad(sources(3), torch.device("cpu")), torch.arange(5, 11).view(3, 2)
    with torch.inference_mode():
        plain, narrow = (CachedDecoder(in_torch(one), rows, 2) for one in (model(), model().bfloat16()))
        for _ in range(2):
            expected = plain.chances(previous, previous > 0)
            torch.testing.assert_close(narrow.chances(previous, None), expected, atol=0.05, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("beam", [1, 3])
def test_replayed_steps_equal_a_cpus(beam):
    transformer, inputs = model(), sources(12)
    with torch.no_grad():
        transformer.output.weight[EOS] = 0  # so that outputs last for several stretches
        transformer.copy_query.bias[COPY_WIDTH] = 5
    how = Search(beam, length_ratio=4, length_extra=20)
    expected = Translator(transformer, exact=True).search(inputs, how)
    on_gpu = Translator(transformer.cuda(), exact=True)
    assert max(len(one.tokens) for [one] in expected) > 2 * GPU_STRETCH
    for _ in range(2):  # the second reuses the first one's memory
        assert [one.tokens for [one] in on_gpu.search(inputs, how)] == [one.tokens for [one] in expected]
    drawn = [on_gpu.search(inputs, Search(sampling=True), seed) for seed in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_an_input_past_the_limit_is_refused():
    with pytest.raises(UserError, match="at most 1,024"):
        Translator(model()).search([[5] * 1025], Search())
