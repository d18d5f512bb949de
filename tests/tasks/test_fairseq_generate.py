"""A trained model through fairseq-generate and fairseq-interactive, with data of another vocabulary."""

import json

import pytest

from fairseq_egd import EGD
from fairseq_egd.formats.list_lines import parse_list


@pytest.fixture
def generate(fairseq, toy_data, sample_model):
    return lambda *flags, command="generate", stdin="": fairseq(
        command, toy_data, "--task", "dual-egd", "--path", sample_model, *flags, stdin=stdin
    )


@pytest.fixture
def held_out(sample):
    return [json.loads(line) for line in (sample / "held_out.jsonl").read_text(encoding="utf-8").splitlines()]


def hypotheses(done):
    assert done.returncode == 0, done.stderr
    return [line.split("\t")[1:] for line in done.stdout.splitlines() if line.startswith("D-")]


def test_one_description_an_entry_as_from_python(generate, held_out, sample_model):
    expected = EGD.load(sample_model).describe_all([row["triples"] for row in held_out], fast=True)
    found = hypotheses(generate("--direction", "kb2txt", "--batch-size", 7))
    assert [text for _, text in found] == [description.text for description in expected]


def test_one_list_a_text_in_the_kbs_spelling(generate, held_out):
    found = [set(parse_list(line)) for _, line in hypotheses(generate("--direction", "txt2kb"))]
    assert len(found) == 2 * len(held_out)
    right = [
        triples == set(map(tuple, row["triples"])) for triples, row in zip(found[::2], held_out, strict=True)
    ]
    assert sum(right) > len(right) / 2


@pytest.mark.parametrize("flags", [["--lenpen", 0.5], ["--sampling", "--sampling-topk", 5]])
def test_nbest_lists_are_ranked_and_varied(generate, held_out, flags):
    found = hypotheses(generate("--beam", 3, "--nbest", 3, *flags))
    assert len(found) == 3 * len(held_out)
    assert float(found[0][0]) >= float(found[1][0]) >= float(found[2][0])
    assert len({text for _, text in found}) > 1.5 * len(held_out)


def test_a_flag_that_cannot_be_honoured_is_refused(generate):
    done = generate("--no-repeat-ngram-size", 3)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (
        2,
        "egd: --no-repeat-ngram-size is not supported by fairseq-egd",
    )


def test_interactive(generate):
    lines = 'Vera_Faro | birthPlace | Marwick\n\n{"triples": [["Juno Works", "foundingYear", "1866"]]}\n'
    born, _, founded = (text for _, text in hypotheses(generate(command="interactive", stdin=lines)))
    assert "Vera Faro" in born and "Marwick" in born and "1866" in founded
