import pytest
import torch

from fairseq_egd.errors import UserError
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.batching import pad
from fairseq_egd.nn.search import Search
from fairseq_egd.nn.subwords import BOS, UNK
from fairseq_egd.nn.t5 import load_t5
from fairseq_egd.nn.translator import Translator

TEXTS = ["translate English to German: The house is wonderful.", "Das Haus ist wunderbar."]


@pytest.fixture(scope="module", params=["google-t5/t5-small", "google/flan-t5-small"])
def t5(request, downloads):
    return request.param, *load_t5(request.param, TEXTS, copy_head=False)


def test_logits_equal_the_librarys(t5):
    name, ours, subwords, origins = t5
    theirs = pytest.importorskip("transformers").T5ForConditionalGeneration.from_pretrained(name).eval()
    # Long enough to reach the farthest position buckets.
    source, target = subwords.encode_texts([" ".join([text] * 30) for text in TEXTS])
    origin = torch.tensor(origins)
    with torch.no_grad():
        states, _, _ = ours(pad([source], ours.device), pad([target], ours.device))
        expected = theirs(input_ids=origin[None, source], decoder_input_ids=origin[None, [BOS, *target[:-1]]])
        torch.testing.assert_close(ours.output(states), expected.logits[..., origin], atol=2e-3, rtol=1e-3)


def test_cached_search_gives_what_the_model_was_trained_to_say(t5):
    _, ours, subwords, _ = t5
    translator, sources = Translator(ours, exact=True), subwords.encode_texts(TEXTS[:1])
    [[best]] = translator.search(sources, Search(beam=3))
    assert subwords.decode_text(best.tokens).startswith("Das Haus ist")
    assert best.token_scores == pytest.approx(translator.score(sources, [best.tokens])[0], abs=1e-3)


def test_no_name_loses_a_character(t5):
    subwords = t5[2]
    triples = (Triple("Martínez Erdős Søren", "<h> {x}", "Жуков 東京 ½ ﬁ </s> <extra_id_0> ~^\\"),)
    [tokens] = subwords.encode_lists([triples])
    assert UNK not in tokens
    assert subwords.decode_list(tokens) == triples


def test_a_folder_without_a_model_is_refused(tmp_path):
    pytest.importorskip("safetensors")
    with pytest.raises(UserError, match="has no config.json"):
        load_t5(str(tmp_path), [], copy_head=True)


def test_a_folder_as_save_pretrained_writes_it_gives_the_same_model(t5, tmp_path):
    name, ours, subwords, _ = t5
    library = pytest.importorskip("transformers")
    library.T5ForConditionalGeneration.from_pretrained(name).save_pretrained(tmp_path)
    library.AutoTokenizer.from_pretrained(name).save_pretrained(tmp_path)
    (tmp_path / "spiece.model").unlink(missing_ok=True)
    again, pieces, _ = load_t5(str(tmp_path), TEXTS, copy_head=False)
    assert pieces.encode_texts(TEXTS) == subwords.encode_texts(TEXTS)
    torch.testing.assert_close(again.state_dict(), ours.state_dict())
