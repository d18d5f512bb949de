import json

import pytest

from fairseq_egd import EGD, UserError
from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.text.english import article_for


@pytest.fixture(scope="module")
def say(phrase_model):
    model = EGD.load(phrase_model)
    return lambda line: model.describe(parse_list(line)).text


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        ("restingPlace | Kelby", "The resting place of X is Kelby."),
        ("precededBy | Iron Gate", "X was preceded by Iron Gate."),
        ("isPartOf | Kelby", "X is part of Kelby."),
        ("memberOf | Kelby", "X is a member of Kelby."),
        ("worksFor | Tarvo Mills", "X works for Tarvo Mills."),
        ("ACTED_IN | Pale Morning", "X acted in Pale Morning."),
        ("knownFor | chess", "X is known for chess."),
        ("locatedInArea | Kelby", "X is located in Kelby."),
        ("knows | Bo", "X knows Bo."),
        ("influenced | Bo", "X influenced Bo."),
        ("founded | Leeds", "X, founded: Leeds."),
        ("causes | cancer", "X causes cancer."),
        ("ranks | Bo", "X, ranks: Bo."),
        ("may_cause | anaemia", "X may cause anaemia."),
        ("transmittedBy | mosquitoes", "X is transmitted by mosquitoes."),
        ("allergicTo | penicillin", "X is allergic to penicillin."),
        ("born | Leeds", "X was born in Leeds."),
        ("deathDate | unknown", "X, death date: unknown."),
        ("hasPool | yes", "X has a pool."),
        ("acceptsCards | no", "X does not accept cards."),
        ("petsAllowed | no", "X, pets allowed: no."),
        ("termEnd | 1999-05-01", "The term of X ended on May 1, 1999."),
        ("deathYear | 830 ; X | deathPlace | Kelby", "X died in 830 in Kelby."),
        ("CEO | Bo", "The CEO of X is Bo."),
        ("length_km | 12", "The length of X is 12 km."),
        ("salary (EUR) | 900", "The salary of X is 900 EUR."),
        ("founded | 1921", "X was founded in 1921."),
        ("starring | Bo", "X stars Bo."),
        ("editing | Bo", "The editing of X is Bo."),
        ("hasChild | Bo", "The child of X is Bo."),
        ("children | Bo", "The children of X include Bo."),
        ("numberOfStudents | 1500", "X has 1500 students."),
        ("populationTotal | 3084.0", "The total population of X is 3084."),
        ("height (in metres) | 12", "The height of X is 12 metres."),
        ("area | 4.5 (squareKilometres)", "The area of X is 4.5 square kilometres."),
        ("deathDate | 2003-11-02", "X died on November 2, 2003."),
        ("birthDate | 1683", "X was born in 1683."),
        ("familyFriendly | no", "X is not family friendly."),
        ("country | United Kingdom", "The country of X is the United Kingdom."),
        ("language | Dutch language", "The language of X is Dutch."),
        ("owner | Tarvo Inc.", "The owner of X is Tarvo Inc."),
        ("author | Bo", "X was written by Bo."),
        ("director | Bo", "The director of X is Bo."),
        ("releaseDate | 1999", "X was released in 1999."),
        ("previousOwner | Bo", "The previous owner of X is Bo."),
        ("orderInOffice | Mayor of Kelby", "X served as Mayor of Kelby."),
        ("headOffice | Kelby", "The head office of X is Kelby."),
        ("stateOfOrigin | French", "X is of French origin."),
        ("activeYearsStartYear | 1995", "X became active in 1995."),
        ("associatedAct | Bo", "X is associated with Bo."),
        ("P463 | Kelby", "X, p463: Kelby."),
    ],
)
def test_a_phrase_from_a_name_says_what_the_triple_does(say, fact, text):
    assert say(f"X | {fact}") == text


def test_phrases_join_into_sentences_and_values_into_lists(say):
    facts = "deathYear|1990, birthPlace|Kelby, birthDate|1921-05-06, genre|jazz, genre|soul, genre|ska"
    assert say(" ; ".join(f"Ada|{fact}" for fact in facts.split(", "))) == (
        "Ada was born on May 6, 1921 in Kelby and died in 1990. The genres of Ada were jazz, soul and ska."
    )
    assert say("Mill | owner | Bo ; Mill | director | Bo") == "The owner and director of Mill is Bo."
    assert say("Mill | owner | Bo ; Inn | owner | Bo") == "The owner of Mill and Inn is Bo."


@pytest.mark.parametrize(
    ("facts", "text"),
    [
        ("type|mill, alias|Y, foundedBy|Bo", "X, also known as Y, is a mill founded by Bo."),
        ("directedBy|Bo, writtenBy|Eva", "X was directed by Bo and written by Eva."),
        ("knows|Bo, type|painter", "X is a painter and knows Bo."),
        ("termEnd|1999, termStart|1995", "The term of X began in 1995 and ended in 1999."),
        ("activeYearsEndYear|2004, activeYearsStartYear|1995", "X was active from 1995 to 2004."),
        ("orderInOffice|13th, office|Mayor of Kelby", "X served as the 13th Mayor of Kelby."),
        ("type|poet, birthYear|1921, deathYear|1990", "X was a poet who was born in 1921 and died in 1990."),
        ("type|film, director|Bo, writer|Bo", "X is a film written and directed by Bo."),
        ("type|film, country|Norway", "X is a film from Norway."),
        ("type|village, country|Norway, county|Fylke", "X is a village in Fylke, Norway."),
        ("type|village, city|Kelby, district|Tarvo", "X is a village in Kelby and Tarvo."),
        ("family|Felidae, genus|Lynx", "X belongs to the genus Lynx and the family Felidae."),
        ("memberOf|Kelby Rowing Association", "X is a member of the Kelby Rowing Association."),
    ],
)
def test_phrases_about_one_subject_make_one_sentence(say, facts, text):
    assert say(" ; ".join(f"X|{fact}" for fact in facts.split(", "))) == text


@pytest.mark.parametrize(
    ("name", "mentor", "short"),
    [
        ("Ada Lind", "Bo", "Lind's"),
        ("Ada Lind", "Bo Lind", "of Ada Lind"),
        ("Ada Ruiz Lind", "Bo", "of Ada Ruiz"),
    ],
)
def test_a_person_goes_by_a_surname_that_is_sure(say, name, mentor, short):
    assert short in say(f"{name} | birthYear | 1921 ; {name} | mentor | {mentor}")


def test_a_pronoun_needs_a_fact(say):
    facts = "Ada | birthYear | 1921 ; Ada | spouse | Bo"
    assert say(facts) == "Ada was born in 1921. The spouse of Ada is Bo."
    assert say(f"{facts} ; Ada | gender | female").endswith("Her spouse is Bo, and her gender is female.")


@pytest.mark.parametrize(
    "words",
    [
        "an engineer",
        "an hour",
        "an MBA",
        "an 18th",
        "an umpire",
        "a university",
        "a UK firm",
        "a euro",
        "a NATO base",
    ],
)
def test_articles(words):
    article, _, rest = words.partition(" ")
    assert article_for(rest) == article


def test_other_languages_keep_the_neutral_form(egd, tmp_path):
    (tmp_path / "kb.tsv").write_text("Ada\tGeburtsort\tBonn\n")
    assert (
        egd("train", "--kb", tmp_path / "kb.tsv", "--language", "de", "--out", tmp_path / "m.pt").status == 0
    )
    said = egd(
        "describe", tmp_path / "m.pt", stdin="Ada | Kind | Bo ; Ada | Kind | Eva ; Ada | Tag | 1950-03-04"
    )
    assert said.out == "Ada, kind: Bo und Eva. Ada, tag: 4. März 1950.\n"


def test_printed_phrases_can_be_edited_and_passed_back(egd, phrase_model, tmp_path):
    table = egd("phrases", phrase_model).out
    assert table.splitlines() == [
        "relation\tphrase",
        "birth place\t{head} was born in {tail}",
        "employer\tThe employer of {head} is {tail}",
        "retired = no\t{head} is not retired",
        "retired = yes\t{head} is retired",
    ]
    edited = table.replace("The employer of {head} is", "{head} works for").replace(
        "is not retired", "works on"
    )
    (tmp_path / "mine.tsv").write_text(edited)
    lines = "Eva | employer | Acme\nEva | retired | No\n"
    said = egd("describe", phrase_model, "--phrases", tmp_path / "mine.tsv", stdin=lines)
    assert said.out == "Eva works for Acme.\nEva works on.\n"


@pytest.mark.parametrize(
    "saved",
    [
        "employer\t{head} works for {tail}",
        "\ufeffMy phrases\r\n\r\nRelation;Phrase\r\nEmployer;{Head} works for { tail }.\r\n;\r\n",
        'relation,phrase\n"employer","{head} works for {tail}",\n',
    ],
)
def test_a_phrase_file_as_people_save_it(phrase_model, tmp_path, saved):
    (tmp_path / "mine.csv").write_text(saved, encoding="utf-8", newline="")
    model = EGD.load(phrase_model, phrases=tmp_path / "mine.csv")
    assert model.describe([("Eva", "employer", "{head}")]).text == "Eva works for {head}."


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("employer\t{head} has a job", "mine.tsv:1: the phrase for 'employer' needs both"),
        ("a\t{head} is {tail}\na\t{head} was {tail}", "mine.tsv:2: a second phrase"),
        ("a\t{head} is {tail}\nb\n", "mine.tsv:2: expected a relation and a phrase"),
        ("Hello", "has no phrase"),
    ],
)
def test_a_bad_phrase_file_is_refused(egd, phrase_model, tmp_path, saved, cause):
    (tmp_path / "mine.tsv").write_text(saved)
    result = egd("describe", phrase_model, "--phrases", tmp_path / "mine.tsv", stdin="a | b | c")
    assert (result.status, result.out) == (2, "") and cause in result.err


def test_a_model_of_phrases_says_what_it_cannot_do(egd, phrase_model, tmp_path):
    row = json.loads(egd("describe", phrase_model, "--to", "jsonl", stdin="Eva | employer | Acme").out)
    assert row["statuses"] == ["fallback"]
    with pytest.raises(UserError, match="train one with --text"):
        EGD.load(phrase_model).check("Eva works for Acme.", row["triples"])
    assert "train one with --text" in egd("extract", phrase_model, stdin="Hello.").err
    kb = phrase_model.with_name("kb.tsv")
    assert "without --text" in egd("train", "--kb", kb, "--recipe", "best", "--out", tmp_path / "m.pt").err
