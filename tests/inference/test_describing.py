import pytest

from fairseq_egd.data.prompt import parse_list
from fairseq_egd.inference.describing import Describer
from fairseq_egd.inference.plain import describe_plainly

WORKS, BORN = "Ada Lind | employer | Oslo Mills", "Ada Lind | birth place | Bergen"
BOTH = f"{WORKS} ; {BORN}"


@pytest.fixture
def describe(knowledge, scripted):
    def run(line, says, size=3, **script):
        triples = parse_list(line)
        ((text, statuses),) = Describer(scripted(says, **script), knowledge, size).describe([triples])
        return text, [statuses[triple] for triple in triples]

    return run


@pytest.mark.parametrize(
    "faulty",
    [
        "Ada Lind works for Oslo Mills.",
        "Ada Lind was born in Bergen in 1987 and works for Oslo Mills.",
        "Ada Lind was born in Bergen, Norway and works for Oslo Mills.",
        "Ada Lind was born in Bergen and works for works for works for Oslo Mills.",
        "",
    ],
    ids=["omission", "added number", "added name", "loop", "nothing"],
)
def test_a_faithful_draft_beats_a_likelier_faulty_one(describe, faulty):
    good = "Ada Lind was born in Bergen and works for Oslo Mills."
    assert describe(BOTH, {BOTH: [faulty, good]}) == (good, ["verified", "verified"])


@pytest.mark.parametrize(
    ("tail", "written", "right"),
    [
        ("1.64 (metres)", "1.64 centimetres", "1.64 metres"),
        ("1.64 (metres)", "1.64 cm", "1.64 metres"),
        ("1.64", "1.64 centimetres", "1.64"),
        ("164.0 (centimetres)", "164 cm", "164 cm"),
    ],
)
def test_a_new_number_keeps_its_own_unit(describe, tail, written, right):
    line = f"Bo Rask | height | {tail}"
    assert describe(line, {line: [f"Bo Rask is {written} tall."]})[0] == f"Bo Rask is {right} tall."


def test_words_of_one_new_name_must_not_stick_to_another(describe):
    line = "Zofia Wrzos | employer | Zenith"
    drafts = ["Zofia Wrzos works for Zenith Wrzos.", "Zofia Wrzos works for Zenith."]
    assert describe(line, {line: drafts})[0] == drafts[1]


def test_reading_back_decides_between_drafts_with_the_same_names(describe):
    wrong, right = "Oslo Mills works for Ada Lind.", "Ada Lind works for Oslo Mills."
    said = describe(WORKS, {WORKS: [wrong, right]}, reads_back=lambda text, _: 0.9 if text == right else 1e-4)
    assert said == (right, ["verified"])


def test_a_name_inside_another_does_not_count(describe):
    line = "Oslo Mills | city | Oslo"
    drafts = ["Oslo Mills is based.", "Oslo Mills is based in Oslo."]
    assert describe(line, {line: drafts})[0] == drafts[1]


def test_a_list_that_no_draft_covers_is_split(describe):
    says = {
        BOTH: ["Ada Lind was born."],
        WORKS: ["Ada Lind works for Oslo Mills"],
        BORN: ["Ada Lind was born in Bergen."],
    }
    assert describe(BOTH, says)[0] == "Ada Lind works for Oslo Mills. Ada Lind was born in Bergen."


def test_the_last_resort_is_the_triples_own_words(describe):
    said = describe(BOTH, {WORKS: ["Ada Lind works for Oslo Mills."]})
    assert said == ("Ada Lind works for Oslo Mills. Ada Lind, birth place: Bergen.", ["verified", "fallback"])


@pytest.mark.parametrize(
    ("line", "draft", "mended"),
    [
        (
            "Zofia Wrzos | employer | Oslo Mills",
            "Zofa Wros works for Oslo Mills.",
            "Zofia Wrzos works for Oslo Mills.",
        ),
        (
            "Ada Lind | birth place | Нижний Тагил",
            "Ada Lind was born in Нижй Тагил.",
            "Ada Lind was born in Нижний Тагил.",
        ),
        ("Ada Lind | height | 164.5 (centimetres)", "Ada Lind is 170 cm tall.", "Ada Lind is 164.5 cm tall."),
        (
            "Ada Lind | birth date | 1961-07-08",
            "Ada Lind was born on 4 March 1950.",
            "Ada Lind was born on 1961-07-08.",
        ),
    ],
)
def test_garbled_names_and_wrong_numbers_are_mended(describe, line, draft, mended):
    assert describe(line, {line: [draft]}) == (mended, ["verified"])


def test_a_generator_that_cannot_copy_is_given_names_it_knows(describe):
    def recite(line):
        head = "Bo Rask" if line.startswith("Bo Rask") else "Ada Lind"
        return [f"{head} works for Oslo Mills."]

    assert describe("Quimby | employer | Zenith", recite) == ("Quimby works for Zenith.", ["verified"])


def test_a_value_that_is_never_written_is_verified_by_reading_back(describe):
    line, drafts = "Ada Lind | retired | no", ["Ada Lind is retired.", "Ada Lind is not retired."]
    said = describe(line, {line: drafts}, reads_back=lambda text, _: 0.9 if "not" in text else 0.01)
    assert said == (drafts[1], ["verified"])
    assert describe(line, {line: drafts[:1]}, reads_back=lambda *_: 0.01)[1] == ["fallback"]


def test_intact_names_without_a_confirmed_relation_are_marked(describe):
    text = "Ada Lind is in Oslo Mills."
    assert describe(WORKS, {WORKS: [text]}, reads_back=lambda *_: 0.01) == (text, ["unverified"])


def test_fifty_triples_are_each_stated_once(describe):
    def say(line):
        assert len(parse_list(line)) <= 3
        return [" ".join(f"{head} works for {tail}." for head, _, tail in parse_list(line))]

    text, statuses = describe(" ; ".join(f"Bo Rask | employer | Mill {n}" for n in range(100, 150)), say)
    assert sorted(text.split(". ")) == [
        f"Bo Rask works for Mill {n}" + "." * (n == 149) for n in range(100, 150)
    ]
    assert statuses == ["verified"] * 50


def test_plain_search_splits_only_lists_far_longer_than_in_training(scripted):
    translators = scripted(lambda line: ["Text."])
    six, seven = (parse_list(" ; ".join(f"A | r | {n}" for n in range(count))) for count in (6, 7))
    texts = [text for text, _ in describe_plainly([six, seven, ()], translators, size=3)]
    assert texts == ["Text.", "Text. Text. Text.", ""]
