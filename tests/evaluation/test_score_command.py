import json

import pytest
from pytest import approx

TOLERANCES = {"BLEU": 0.001, "NIST": 0.001, "METEOR": 0.001, "ROUGE_L": 0.001, "CIDEr": 0.01}
ONE, TWO = "the cat sat on the mat", "a dog ran in the park"


@pytest.fixture
def score(egd, tmp_path):
    """Run `egd score` on files with this content. A list becomes JSON Lines."""

    def write(name, content):
        if isinstance(content, list):
            name, content = f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in content)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    def run(hyp, *refs, flags=("--no-java",)):
        references = [write(f"refs{at}", content) for at, content in enumerate(refs)]
        result = egd("score", "--hyp", write("hyp", hyp), "--refs", *references, "--json", *flags)
        result.scores = json.loads(result.out or "null")
        return result

    return run


@pytest.mark.parametrize("name", ["awkward", "e2e-multi", "webnlg-multi", "webnlg-single"])
def test_scores_match_the_e2e_scorer(egd, public_data, java, name):
    folder = public_data / "metric-goldens" / name
    scores = json.loads(
        egd("score", "--hyp", folder / "hyp.txt", "--refs", folder / "refs.txt", "--json").out
    )
    for metric, expected in json.loads((folder / "scores.json").read_text()).items():
        assert scores[metric] == approx(expected, abs=TOLERANCES[metric]), metric


def test_pipes_line_separators_and_texts_without_words(score, java):
    texts = 'a ||| b c d\n<a href="x|||y"> e f\u2028g\x85h\nПривет, 東京 😀 мир\n'
    scores = score(texts, texts, flags=()).scores
    assert [scores[name] for name in ("BLEU", "METEOR", "ROUGE_L")] == approx([1, 1, 1])
    scores = score("\n\n", ".\n!\n", flags=()).scores
    assert [scores[name] for name in TOLERANCES] == [0] * 5


@pytest.mark.parametrize(
    "references",
    [
        [f"{ONE}\n{TWO}"],
        [f"\ufeffother words\r\n{ONE}\r\n \r\n{TWO}\r\n\r\n"],
        [f"other words\n{TWO}\n", f"{ONE}\n\n"],
        [[{"texts": ["other words", ONE]}, {"text": TWO}]],
    ],
)
def test_layouts_of_references(score, references):
    scores = score(f"{ONE}\n{TWO}\n", *references).scores
    assert (scores["BLEU"], scores["chrF++"], scores["entries"]) == approx((1, 100, 2))


def test_an_entry_without_references_is_counted_and_an_empty_output_is_scored(score):
    scores = score(f"{ONE}\nanything\n\n", f"{ONE}\n\n\n{TWO}\n").scores
    assert (scores["entries"], scores["skipped"]) == (2, 1)
    assert scores["BLEU"] == approx(0.3679, abs=1e-4)  # all precise, at half the length


def test_the_paper_protocol_faces_each_reference_alone(score):
    files = "a b-c d\n", [{"texts": ["A b - c d", "v w x y z"]}]
    scores = score(*files, flags=("--no-java", "--paper")).scores
    assert scores["BLEU"] == approx(0.5)
    assert "protocol:paper" in scores["signature"]
    assert "protocol:multi-reference" in score(*files).scores["signature"]


def test_without_java_three_metrics_are_unavailable_with_the_remedy(score, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = score(ONE, ONE, flags=())
    assert [result.scores[name] for name in ("BLEU", "METEOR", "ROUGE_L", "CIDEr")] == [
        approx(1),
        *[None] * 3,
    ]
    assert "install a Java runtime" in result.err


@pytest.mark.parametrize(("words", "reason"), [(3000, "14,999 characters"), (400, "repeat the same word")])
def test_texts_that_would_stall_meteor_are_refused(score, java, words, reason):
    scores = score("word " * words, "word " * words, flags=()).scores
    assert scores["METEOR"] is None and reason in scores["unavailable"]


def test_plain_output(egd, tmp_path):
    (tmp_path / "refs").write_text(ONE)
    out = egd("score", "--hyp", "-", "--refs", tmp_path / "refs", "--no-java", stdin=ONE).out
    assert "BLEU: 1.0000\n" in out and "METEOR: unavailable\n" in out and "signature: data:refs|" in out


STATED = [{"triples": [["Alan_Bean", "birthPlace", "Texas"], ["Texas", "country", "USA"]], "text": ONE}]


@pytest.mark.parametrize(
    ("extracted", "flags"),
    [
        ([{"triples": [["alan bean", "birth place", "Texas"], ["USA", "country", "Texas"], ["Texas"]]}], []),
        (
            [{"triples": [STATED[0]["triples"][0], ["Texas", "", "USA"], "Texas country USA"], "text": ONE}],
            [],
        ),
        ("Alan Bean | birthPlace | Texas ; Texas | country ; a | b | c | d\n", ["--triples"]),
    ],
)
def test_malformed_and_rotated_triples_are_wrong(score, extracted, flags):
    scores = score(extracted, STATED, flags=["--no-java", *flags]).scores
    assert (scores["precision"], scores["recall"], scores["f1"]) == approx((1 / 3, 1 / 2, 2 / 5))


def test_an_id_and_its_label_in_the_references_are_one_name(score):
    stated = [{"triples": [["Q1", "job", "pilot"], ["Q1", "age", "30"]], "labels": {"Q1": "Ada"}}]
    assert score([{"triples": [["Q1", "job", "pilot"], ["Ada", "age", "30"]]}], stated).scores["f1"] == 1


def test_an_extractor_may_answer_each_text(score):
    triples = STATED[0]["triples"]
    scores = score(
        [{"triples": triples}, {"triples": []}], [{"triples": triples, "texts": [ONE, TWO]}]
    ).scores
    assert (scores["f1"], scores["f1_paper"]) == approx((2 / 3, 1 / 2))


def test_descriptions_that_repeat_their_triples_are_scored_as_text(score):
    scores = score([STATED[0] | {"text": TWO}], STATED).scores
    assert "f1" not in scores and scores["BLEU"] < 0.2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a\nb\nc\n", "a\nb\n\nc\n"], "hyp: has 3 outputs, but"),
        (["a\n", "a\n", "a\nb\n"], "refs1: has 2 lines, but"),
        (["", ""], "holds no reference texts"),
        (["a | b | c", [{"triples": [["a", "b", "c"]]}]], "add --triples"),
        ([b"a\ncaf\xe9\n", "a\nb\n"], "hyp:2: not utf-8"),
        ([[{"output": "a"}], "a\n"], "hyp.jsonl:1: the row has no"),
        ([[{"texts": ["a", "b"]}], "a\n"], "swapped"),
        ([[{"id": n, "text": "a"} for n in order] for order in ("12", "21")], "another order"),
    ],
)
def test_mistakes_get_one_line(score, files, message):
    result = score(*files)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_score_and_evaluate_give_one_digest_for_the_same_references(egd, sample, sample_model, write):
    refs = write("refs.jsonl", (sample / "held_out.jsonl").read_text(encoding="utf-8").splitlines()[:3])
    commands = [
        ["evaluate", sample_model, refs],
        ["score", "--refs", refs, "--hyp", write("texts.txt", ["Some text."] * 3)],
        ["score", "--refs", refs, "--hyp", write("lists.txt", ["a | b | c"] * 3), "--triples"],
    ]
    signatures = [json.loads(egd(*command, "--json", "--no-java").out)["signature"] for command in commands]
    assert len({signature.split("|")[2] for signature in signatures}) == 1
