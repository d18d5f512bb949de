"""Facts that the KB lacks: which of the reader's proposals become labels."""

import json
import random
from dataclasses import replace

import pytest

from fairseq_egd.cli.main import main
from fairseq_egd.describe.style import Style
from fairseq_egd.extract.extractor import Candidate
from fairseq_egd.extract.linking import Linked
from fairseq_egd.formats.prepared import Prepared
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB, Checkpoint
from fairseq_egd.training.completion import Completing, Completion
from fairseq_egd.training.passes import Pacing
from fairseq_egd.training.pretraining import Pretraining
from fairseq_egd.training.proposals import surest, with_proposals
from fairseq_egd.training.reader_examples import ReaderCorpus
from fairseq_egd.training.rewards import SIEVES, Judge
from fairseq_egd.training.style import learn_style

BORN = Triple("Ada Lind (writer)", "birth place", "Bergen")
TEXT = Labelled(
    "Ada Lind was born in Bergen and works for Oslo Mills.",
    (Mention(0, 8, BORN.head), Mention(21, 27, "Bergen")),
    (BORN,),
)
WORKS, LIVES = BORN._replace(relation="employer", tail="Oslo Mills"), BORN._replace(relation="home")


def claim(relation, head, tail, odds):
    spans = [(TEXT.text.index(name), TEXT.text.index(name) + len(name)) for name in (head, tail)]
    return Candidate(Linked(Triple(head, relation, tail), *spans), (odds, 0.0, 1.0))


FOUND = [
    claim("birth place", "Ada Lind", "Bergen", 9),  # a label already
    claim("employer", "Ada", "Oslo Mills", 8),  # cuts a name
    claim("employer", "Ada Lind", "Oslo Mills", -1),
    claim("home", "Ada Lind", "Bergen", -2),
]


def test_the_surest_new_facts_become_labels_under_the_kbs_names():
    (completed,) = with_proposals([TEXT], surest([TEXT], [FOUND], 1, ()))
    assert completed == TEXT._replace(
        mentions=(*TEXT.mentions, Mention(42, 52, "Oslo Mills")), facts=(BORN, WORKS)
    )


def test_no_hidden_fact_is_proposed_and_none_of_a_text_that_is_known_whole():
    assert [one.fact for one in surest([TEXT], [FOUND], 5, {WORKS})] == [LIVES]
    assert not surest([TEXT._replace(complete=True)], [FOUND], 5, ())


def test_a_reward_chooses_among_the_surest():
    (chosen,) = surest([TEXT], [FOUND], 1, (), lambda claims: [fact == LIVES for fact, _ in claims])
    assert chosen.fact == LIVES


@pytest.fixture(scope="module")
def sparse(sample, sample_model, tmp_path_factory):
    """The sample's trained model beside a few of its texts and half of its KB, and the other half."""
    folder = tmp_path_factory.mktemp("sparse")
    facts = sorted({tuple(t) for line in (sample / "kb.jsonl").open() for t in json.loads(line)["triples"]})
    random.Random(0).shuffle(facts)
    (folder / "kb.jsonl").write_text("".join(json.dumps({"triples": [t]}) + "\n" for t in facts[::2]))
    files = ["--kb", str(folder / "kb.jsonl"), "--text", str(sample / "texts.txt")]
    assert main(["prepare", *files, "--max-texts", "500", "--out", str(folder / "data")]) == 0
    data = Prepared(folder / "data")
    schedule = Pretraining(
        Checkpoint.load(sample_model), data, Pacing(), 1, "grounded", corpus=ReaderCorpus(data)
    )
    return schedule, {(head.replace("_", " "), tail.replace("_", " ")) for head, _, tail in facts[1::2]}


def test_a_round_finds_what_half_a_kb_lacks_and_survives_a_checkpoint(sparse):
    schedule, lacking = sparse
    completion, resumed = (Completion(schedule, Completing(0.4), len(schedule.texts)) for _ in range(2))
    completion.begin(1)
    pairs = schedule.grounded_and_given
    added = [
        f
        for old, new in zip(pairs, completion.pairs(pairs), strict=True)
        for f in new.triples[len(old.triples) :]
    ]
    assert len(added) > 50 and sum((head, tail) in lacking for head, _, tail in added) > 0.7 * len(added)
    assert sum(one.weight for one in completion.pairs(pairs)) > sum(one.weight for one in pairs)
    resumed.restore(completion.saved())
    ours, theirs = (one.lessons(random.Random(0)) for one in (completion, resumed))
    assert [(one.text, *one[2:]) for one in ours] == [(one.text, *one[2:]) for one in theirs]
    assert 0.55 < min(one.trust for one in ours) < 0.85


def test_half_a_kb_lacks_about_as_many_facts_as_it_labels_and_none_in_a_made_text(sparse):
    schedule, _ = sparse
    completion = Completion(schedule, Completing(), len(schedule.texts))
    completion.begin(1)
    lessons = completion.lessons(random.Random(0))
    real, made = ([one for one in lessons if (one.doubt < 1) == side] for side in (True, False))
    assert 0.5 < sum(one.lacking for one in real) / sum(len(one.stated) for one in real) < 2
    assert made and not any(one.lacking for one in made)


@pytest.mark.parametrize("name", SIEVES)
def test_each_reward_prefers_the_fact_that_is_stated(sparse, name):
    schedule, _ = sparse
    judge = Judge(schedule.snapshot(KB2TXT), schedule.model.subwords, TXT2KB)
    texts = [one for one in schedule.corpus.train if [fact.relation for fact in one.facts] == ["birth place"]]
    true, false = (
        SIEVES[name](judge, [(one.facts[0]._replace(relation=r), one._replace(facts=())) for one in texts])
        for r in ("birth place", "employer")
    )
    assert len(texts) > 5 and sum(true) > sum(false)


def generator_stage(schedule, completeness, **settings):
    model = replace(schedule.model, estimate={"completeness": completeness, "facts": 100})
    corpus = ReaderCorpus(schedule.data)
    return Pretraining(
        model, schedule.data, Pacing(), 1, "grounded", corpus=corpus, directions=[KB2TXT], **settings
    )


def test_a_generator_learns_the_facts_that_the_reader_finds_and_the_style_keeps_no_new_name(sparse):
    schedule, lacking = sparse
    stage, before = generator_stage(schedule, 0.5), {pair.text: pair for pair in schedule.grounded_and_given}
    gains = [(before[new.text], new) for new in stage.pairs[KB2TXT] if new != before[new.text]]
    added = [(head, tail) for old, new in gains for head, _, tail in new.triples[len(old.triples) :]]
    assert len(added) > 200 and sum(ends in lacking for ends in added) > 0.7 * len(added)
    assert sum(new.weight - old.weight for old, new in gains) > 0.2 * len(gains)
    corpus = schedule.corpus
    ours, plain = (
        Style.from_json(stage.model.style_json, "en"),
        learn_style(corpus.train, corpus.lexicon, "en"),
    )
    assert ours.habit("birth place").texts > 1.3 * plain.habit("birth place").texts
    assert (ours.spellings, ours.broad, ours.articles) == (plain.spellings, plain.broad, plain.articles)


@pytest.mark.parametrize(("completeness", "rereading"), [(0.9, True), (0.5, False)])
def test_nothing_is_reread_with_a_full_kb_or_when_told_not_to(sparse, completeness, rereading):
    schedule, _ = sparse
    assert generator_stage(schedule, completeness, rereading=rereading).pairs == schedule.pairs
