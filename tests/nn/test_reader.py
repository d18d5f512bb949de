"""The reader's parts against plain or hand-computed forms of them."""

import math
import random

import pytest
import torch

from fairseq_egd.nn.bert import ENGLISH, LARGER, load_encoder
from fairseq_egd.nn.encoder import Encoder, EncoderShape
from fairseq_egd.nn.gradients import Learner, Term, accumulate_gradients
from fairseq_egd.nn.reader import RARE, SAME, Reader, Settings
from fairseq_egd.nn.reader_loss import Lesson, pool, reader_loss
from fairseq_egd.nn.tokenizer import Tokenizer
from fairseq_egd.nn.transformer import unchanged

TEXT = "Ada was born in Kelby. Bo works for Juno Works."


@pytest.fixture
def reader():
    torch.manual_seed(0)
    tokenizer = Tokenizer.learned([TEXT] * 3, "en")
    encoder = Encoder(EncoderShape(len(tokenizer), 32, 1, 2, 64, pretrained=False))
    return Reader(encoder, tokenizer, Settings()).with_settings(Settings([SAME, ("x", ""), ("y", "")]))


@pytest.mark.parametrize("name", [ENGLISH, LARGER])
def test_our_encoder_gives_the_librarys_states(name, downloads):
    transformers = pytest.importorskip("transformers")
    encoder, tokenizer = load_encoder(name, "en")
    tokens = torch.tensor([[tokenizer.first, *tokenizer.cut(TEXT).tokens, tokenizer.last]])
    assert tokens.tolist() == [transformers.AutoTokenizer.from_pretrained(name)(TEXT).input_ids]
    theirs = transformers.AutoModel.from_pretrained(name)(tokens).last_hidden_state
    ours = encoder(*encoder.embed(tokens, torch.zeros_like(tokens), torch.ones_like(tokens).bool()))
    torch.testing.assert_close(ours, theirs, atol=0.02, rtol=0)  # word embeddings are kept in fp16


def test_half_of_an_encoder_is_its_lower_layers(downloads):
    whole, half = (load_encoder(ENGLISH, "en", depth)[0] for depth in (1, 0.5))
    assert len(half.layers) == 3 and torch.equal(half.layers[2].mix.weight, whole.layers[2].mix.weight)


def test_windows_cover_any_text_and_overlap(reader):
    rng = random.Random(1)
    for _ in range(100):
        text = " ".join(
            rng.choices(
                ["Ada", "東京", "born.", "1,5", "e\u0301", "🙂", "\n\n", "[SEP]"], k=rng.randrange(90)
            )
        )
        pieces, size = reader.tokenizer.cut(text), rng.randint(8, 40)
        windows = list(pieces.windows(size))
        assert all(0 < len(window.tokens) <= size for window in windows)
        assert {start for window in windows for start in window.starts} == set(pieces.starts)
        assert all(b.starts[0] < a.ends[-1] for a, b in zip(windows, windows[1:], strict=False))


def test_padding_changes_no_score(reader):
    torch.nn.init.normal_(reader.label_weights)
    short, long = reader.tokenizer.cut(TEXT[:22]), reader.tokenizer.cut(TEXT)
    mentions = [((0, 0), "Ada"), ((4, 4), "Kelby")]
    alone, padded = reader.encode([short]), reader.encode([short, long])
    together, _ = reader.relate(padded, [mentions, [*mentions, ((6, 6), "Bo")]])
    torch.testing.assert_close(padded.spans[0, :6].sigmoid(), alone.spans[0].sigmoid())
    torch.testing.assert_close(together[0, :2, :2], reader.relate(alone, [mentions])[0][0], atol=1e-4, rtol=0)


def test_the_odds_of_an_entitys_mentions_add_up():
    scores = torch.tensor([[1.0, 1, 2], [1, 1, 3], [4, 5, 1]]).log()[None, :, :, None]
    pooled = pool(scores, torch.tensor([[0, 0, 1]]), 2)
    torch.testing.assert_close(pooled[0, :, :, 0].exp(), torch.tensor([[4.0, 5], [9, 1]]))


def test_the_loss_doubts_only_what_the_kb_cannot_vouch_for(reader, monkeypatch):
    monkeypatch.setattr("fairseq_egd.nn.reader_loss._span_loss", lambda text, lessons: (0.0, [[]]))
    for weight in (reader.by_meaning.weight, *reader.cues.gates.parameters()):
        torch.nn.init.zeros_(weight)  # so that every score is RARE
    mentions = [(0, 0, 0), (4, 4, 1), (6, 6, 2)]  # Ada, Kelby and Bo
    # Ada has x with Kelby. The KB lists Bo's values of y.
    lesson = Lesson(TEXT, reader.tokenizer.cut(TEXT), mentions, {(0, 1, 1): 1.0}, [[], [], [2]], 0.25)
    # The weights of Ada-Kelby, Kelby-Ada, Ada-Bo, Kelby-Bo, Bo-Ada and Bo-Kelby.
    negatives = [1, 2, 0.5, 0.5, 1.25, 1.25]
    by_hand = math.log1p(math.exp(-RARE)) + sum(math.log1p(n * math.exp(RARE)) for n in negatives)
    assert reader_loss(reader, [lesson], unchanged).item() == pytest.approx(by_hand, rel=1e-5)
    # A sparse KB halves them all, and those with Bo again if he is only the reader's guess.
    monkeypatch.setattr("fairseq_egd.nn.reader_loss._span_loss", lambda text, lessons: (0.0, [[(6, 6)]]))
    lesson = lesson._replace(mentions=mentions[:2], vouched=[[], []], trust=0.5)
    by_hand = math.log1p(math.exp(-RARE)) + sum(
        math.log1p(n * math.exp(RARE)) for n in [0.5, 1] + [0.125] * 4
    )
    assert reader_loss(reader, [lesson], unchanged).item() == pytest.approx(by_hand, rel=1e-5)


@pytest.mark.parametrize(("lacking", "left"), [(0.4, [1, 2, 3]), (1, [1, 2]), (2, [1]), (99, [])])
def test_the_likeliest_negatives_are_spared_but_no_fact_and_no_text_that_is_known_whole(
    reader, monkeypatch, lacking, left
):
    monkeypatch.setattr("fairseq_egd.nn.reader_loss._span_loss", lambda text, lessons: (0.0, [[], []]))
    odds = torch.ones(2, 2, 2, 3)  # of two windows, with two names, and SAME, x and y
    odds[:, 0, 1, 1:], odds[:, 1, 0, 1:] = torch.tensor([9.0, 3]), torch.tensor([1.0, 2])
    monkeypatch.setattr(reader, "relate", lambda *_: (odds.log(), torch.zeros(2, 2, 2, dtype=torch.int64)))
    whole = Lesson(TEXT, reader.tokenizer.cut(TEXT), [(0, 0, 0), (4, 4, 1)], {(0, 1, 1): 1.0}, [[], []])

    def by_hand(negatives):
        return math.log1p(1 / 9) + math.log1p(3 * (3 in negatives)) + math.log1p(sum(negatives[:2]))

    loss = reader_loss(reader, [whole, whole._replace(lacking=lacking)], unchanged)
    assert loss.item() == pytest.approx(by_hand([1, 2, 3]) + by_hand(left), rel=1e-5)


def test_new_labels_leave_the_old_ones_as_they_were(reader):
    torch.nn.init.normal_(reader.label_weights)
    grown = reader.with_settings(Settings([SAME, ("a", ""), ("y", "")]))
    assert torch.equal(grown.label_weights[2], reader.label_weights[2]) and not grown.label_weights[1].any()


def test_a_pretrained_encoder_learns_low_rank_terms_and_alike_in_bf16(reader, monkeypatch):
    encoder = Encoder(EncoderShape(len(reader.tokenizer), 32, 2, 2, 64, frozen=1, rank=4))
    for table in encoder.words, encoder.places:
        table.normal_()
    reader = Reader(encoder, reader.tokenizer, Settings()).with_settings(reader.settings)
    lesson = Lesson(TEXT, reader.tokenizer.cut(TEXT), [(0, 0, 0), (4, 4, 1)], {(0, 1, 1): 1.0})
    learner, gradients = Learner(), []
    learner.adopt(reader)
    for bf16 in False, True:
        monkeypatch.setattr("fairseq_egd.nn.gradients.has_bf16", lambda device, bf16=bf16: bf16)
        learner.vector.grad = None
        accumulate_gradients([Term(learner, [lesson])], 0.0, seed=1)
        gradients.append(learner.vector.grad.clone())
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99
    matrices = {name for name, w in encoder.layers.named_parameters() if w.requires_grad and w.dim() == 2}
    assert matrices == {
        f"1.{part}.{half}.weight" for part in ("attend", "mix", "widen", "narrow") for half in ("down", "up")
    }
