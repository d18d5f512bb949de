"""What the reader is given to learn from."""

import json
import random

import pytest

from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled, Named
from fairseq_egd.kb.triples import Pair, Triple
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.held_out import hidden_facts, hold_out
from fairseq_egd.pairing.reader_labels import Labeller
from fairseq_egd.training.reader_examples import ReaderCorpus

KB = parse_list(
    "Jon Varga | employer | Tarvo Clock Works ; Jon Varga | born | 1950-03-04 ; "
    "Jon Varga | home | Ithaca, New York ; Jon Varga | state | New York ; "
    "Tarvo Clock Works | staff | 2500000 ; Jon Varga | height | 170.0 (centimetres)"
)
LABELLER = Labeller(KBIndex(KB), Lexicon(), "en")


def marked(one):
    return "".join(f"[{part.words}]" if isinstance(part, Named) else part for part in one.parts())


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("[Jon Varga] joined [Tarvo Clock Works] ([TCW]). Mr. [Varga] left [TCW] for Varga Hall.", KB[:1]),
        ("[Jon Varga], born [March 4th, 1950], is [170] centimetres tall.", (KB[1], KB[5])),
        ("[Jon Varga] lives in [Ithaca], [New York].", KB[2:4]),
        ("[Jon Varga] lives in [Ithaca, New York].", KB[2:3]),
        ("[Tarvo Works] has [2.5 million] staff.", KB[4:5]),
    ],
)
def test_mentions_are_marked_in_every_form(text, stated):
    assert marked(LABELLER.label_pair(Pair(stated, text.replace("[", "").replace("]", "")))) == text


def test_co_mention_counts_only_where_grounding_could_not_rule_it_out():
    text = "Jon Varga, born 1950-03-04, saw Tarvo Clock Works."
    stating = Pair(KB[:1], "Jon Varga works for Tarvo Clock Works.")
    _, explained, document = LABELLER.label_corpus(
        [stating, Pair(KB[1:2], text, 0.9), Pair(KB[1:2], text, 0.2)]
    )
    assert explained.facts == KB[1:2]
    assert set(document.facts) == set(KB[:2])


def test_held_out_facts_are_in_no_training_text():
    corpus = [Labelled(f"text {at}", facts=(Triple("a", "r", str(at // 3)),)) for at in range(600)]
    train, held = hold_out(corpus, {"text 7"}, random.Random(1))
    assert len(train) + len(held) == 600 and corpus[7] in held and 25 <= len(held) <= 30
    assert len(hidden_facts(train, held)) == len(held) // 3


def test_varied_texts_keep_their_labels_on_their_words(toy_data):
    corpus = ReaderCorpus(Prepared(toy_data))
    varied = corpus.varied(corpus.train * 4, 1.0, random.Random(1))
    assert (
        0.2 < sum(not one.facts for one in varied if one.complete) / sum(one.complete for one in varied) < 0.6
    )
    for one in varied:
        assert all(one.written(mention).strip() == one.written(mention) != "" for mention in one.mentions)
        assert {name for fact in one.facts for name in fact[::2]} <= {
            mention.entity for mention in one.mentions
        }
        assert not (one.text.endswith("?") and one.facts)


def test_a_folders_sentences_are_grounded_and_labelled_together(egd, sample, tmp_path):
    (tmp_path / "kb.txt").write_text("Jon Varga | employer | Tarvo Works ; Jon Varga | birthPlace | Kelby\n")
    (folder := tmp_path / "documents").mkdir()
    (folder / "a.txt").write_text("Jon Varga works for Tarvo Works. The keen angler was born in Kelby.")
    corpora = ["--kb", tmp_path / "kb.txt", sample / "kb.jsonl", "--text", folder, sample / "texts.txt"]
    second = json.loads(egd("align", *corpora).out.splitlines()[1])
    assert second["triples"] == [["Jon Varga", "birthPlace", "Kelby"]]
    assert egd("prepare", *corpora, "--out", tmp_path / "data").status == 0
    passages = [one for split in ("train", "valid") for one in Prepared(tmp_path / "data").labelled(split)]
    (passage,) = [one for one in passages if "angler" in one.text]
    assert {fact.tail for fact in passage.facts} == {"Tarvo Works", "Kelby"}
