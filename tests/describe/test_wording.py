"""What a draft's words alone show to be wrong with it, and what can be put right."""

import pytest

from fairseq_egd.describe.checking import Checker
from fairseq_egd.describe.corrections import with_plain_aliases
from fairseq_egd.describe.flaws import flaw_of
from fairseq_egd.describe.orthography import tidied
from fairseq_egd.describe.style import Habit, Style
from fairseq_egd.describe.subjects import kinds_in
from fairseq_egd.describe.tense import in_tense
from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import Labelled, Mention, Named
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.reader_labels import Labeller

WORKS, BORN = "Ada Lind | employer | Oslo Mills", "Ada Lind | birth place | Bergen"


@pytest.fixture
def style(places):
    return Style(
        habits=places.habits | {"birth place": Habit(50, 50, nested=True)},
        leads=places.leads | {"origin": {"^in": 0.2, "^a+": 0.2}, "alias": {"^a": 0.05, "^as": 0.9}},
    )


@pytest.fixture
def checker(style):
    """Its extractor believes everything."""
    labeller = Labeller(KBIndex(parse_list(WORKS)), Lexicon(), "en")
    return Checker(labeller, lambda texts: [dict.fromkeys(one.facts, 0.9) for one in texts], style)


def flaw_in(one, style):
    return flaw_of(one, Lexicon(), style, kinds_in(one.facts, style))


def draft_of(facts, text):
    return Labelled(text, (), parse_list(" ; ".join(f"X | {fact}" for fact in facts.split(", "))))


@pytest.mark.parametrize(
    ("line", "draft", "flaw"),
    [
        (
            f"{BORN} ; Bo Rask | child | Ada Lind",
            "Ada Lind was born in Bergen and Bo Rask.",
            "no triple joins",
        ),
        (f"{BORN} ; Bo Rask | child | Ada Lind", "Ada Lind was born in Bergen, Bo Rask.", "no triple joins"),
        (
            f"{BORN} ; Ada Lind | birth place | Kelby",
            "Ada Lind was born in Kelby of Bergen.",
            "no triple joins",
        ),
        (f"{BORN} ; Ada Lind | birth place | Kelby", "Ada Lind was born in Kelby, Bergen.", "has no end"),
        (WORKS, "Ada Lind is an employer, Oslo Mills.", "reversed"),
    ],
)
def test_names_that_a_draft_joins_wrongly_are_a_flaw(line, draft, flaw, checker):
    assert flaw in flaw_in(checker.locate(Labelled(draft, (), parse_list(line))), Style())


@pytest.mark.parametrize(
    ("facts", "draft", "flaw"),
    [
        ("order in office | 13th", "X served as 13th.", "ordinal"),
        ("county | Fylke, spouse | Bo", "X is located in Fylke and married Bo.", "another kind"),
        ("active start | 1990, spouse | Bo", "X was formed in 1990 and married Bo.", "another kind"),
        ("birth place | Kelby, work | Tarvo", "X was born in Kelby and Tarvo.", "two relations"),
        ("birth place | Norway, work | Tarvo", "X was born in Tarvo, Norway.", "two relations"),
        ("birth name | Bo", "X (born as Bo).", "not whole"),
        ("birth year | 1884, death year | 1969", "X (1884 – 1969) was born and died.", "not whole"),
        ("genre | Jazz", "X is in Jazz.", "another kind"),
        ("relief map | Fylke", "X is a map of Fylke.", "reversed"),
        ("city | Kelby", "X is a city in Kelby.", "reversed"),
    ],
)
def test_words_that_do_not_suit_the_facts_are_a_flaw(facts, draft, flaw, checker, style):
    assert flaw in flaw_in(checker.locate(draft_of(facts, draft)), style)


@pytest.mark.parametrize(
    ("facts", "draft", "passes"),
    [
        ("origin | German", "X is in German.", False),
        ("origin | Bonn", "X is in Bonn.", True),
        ("alias | Bo", "X is a Bo.", False),
        ("active years start | 1990", "X was active in 1990.", False),
        ("active years start | 1990", "X was active from 1990.", True),
    ],
)
def test_a_value_needs_the_words_that_give_its_role(facts, draft, passes, checker):
    assert (not checker.misstated(checker.locate(draft_of(facts, draft)))) == passes


@pytest.mark.parametrize(
    ("line", "draft", "text"),
    [
        (
            "Kelby | alias | Old Mill",
            "Kelby (Romanized as Old Mill) is.",
            "Kelby (also known as Old Mill) is.",
        ),
        ("Kelby Bala | alias | Kelbī Bālā", "Kelby Bala (Romanized as Kelbī Bālā) is.", None),
    ],
)
def test_only_another_spelling_is_called_one(line, draft, text, checker, style):
    one = checker.locate(Labelled(draft, (), parse_list(line)))
    assert with_plain_aliases(one, style).text == (text or draft)


def test_a_slot_that_runs_into_a_letter_is_a_flaw():
    facts, mentions = parse_list(WORKS), (Mention(0, 8, "Ada Lind"), Mention(19, 29, "Oslo Mills"))
    good, glued = (Labelled(f"Ada Lind works for Oslo Mills{end}.", mentions, facts) for end in ("", "m"))
    flaws = [flaw_in(one, Style()) for one in (good, glued)]
    assert flaws == [None, "a name runs into a word"]


def test_a_span_that_has_an_end_is_over():
    one = draft_of("active start | 1995, active end | 2004", "X is active from 1995 to 2004.")
    assert in_tense(one, {"X": False}).text == "X was active from 1995 to 2004."


@pytest.mark.parametrize(
    ("value", "word"),
    [
        ("1996-04-27", "on"),
        ("April 27, 1996", "on"),
        ("27 April 1996", "on"),
        ("April 1996", "in"),
        ("Ligue 1 2004", "in"),
    ],
)
def test_a_day_takes_on_however_the_kb_spells_it(value, word):
    one = draft_of(f"won year | {value.replace(',', '')}", "").reworded(
        ["X won in ", Named(value, value), "."]
    )
    assert tidied(one, Style()).text == f"X won {word} {value}."
