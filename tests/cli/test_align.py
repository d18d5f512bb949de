import json


def test_one_row_a_text_in_order_with_the_text_and_id_unchanged(egd, write, towns):
    kb = write("kb.jsonl", [{"triples": [fact]} for fact, _ in towns])
    odd = "  New O\u0308stby\thas a population of 4,116.\u2028"
    rows = [{"id": at, "text": text} for at, (_, text) in enumerate(towns)]
    rows += [{"text": odd}, {"id": "blank", "text": ""}, {"id": ["x"], "text": "It rained."}]
    result = egd("align", "--kb", kb, "--text", write("texts.jsonl", rows))
    found = [json.loads(line) for line in result.out.splitlines()]
    assert result.status == 0 and "Grounded 61 of 63 texts" in result.err
    assert [{key: row[key] for key in ("id", "text") if key in row} for row in found] == rows
    expected = [[fact] for fact, _ in towns] + [[["New_Östby", "populationTotal", "4116"]], [], []]
    assert [row["triples"] for row in found] == expected
    for row in found:
        assert len(row["confidences"]) == len(row["triples"])
        assert all(0 < confidence <= 1 for confidence in row["confidences"])


def test_a_graph_with_opaque_ids_is_answered_in_its_own_terms(egd, write):
    fact = ["<urn:x:Q1>", "<urn:x:P1>", "<urn:x:Q2>"]
    labels = zip(fact, ("Нижний Новгород", "река", "Великая Волга"), strict=True)
    lines = [f'{term} <http://www.w3.org/2000/01/rdf-schema#label> "{label}"@ru .' for term, label in labels]
    kb, text = (
        write("kb.nt", [" ".join(fact) + " .", *lines]),
        write("t.txt", ["Нижний Новгород омывает река Великая Волга."]),
    )
    result = egd("align", "--kb", kb, "--text", text, "--language", "ru")
    assert json.loads(result.out)["triples"] == [fact]


def test_a_handful_of_texts_is_enough(egd, write):
    kb = write(
        "kb.txt", ["Ada | birthPlace | Kelby", "Ada | occupation | sailor", "Bo | birthPlace | Marwick"]
    )
    text = write("t.txt", ["Ada was born in Kelby.", "Ada works as a sailor.", "Bo likes rain."])
    found = [json.loads(row)["triples"] for row in egd("align", "--kb", kb, "--text", text).out.splitlines()]
    assert found == [[["Ada", "birthPlace", "Kelby"]], [["Ada", "occupation", "sailor"]], []]
