import json
import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from fairseq_egd.errors import UserError
from fairseq_egd.formats.options import ReadOptions
from fairseq_egd.formats.prepared import Prepared, write_prepared
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Pair, Triple, readable
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.training.corpora import Sources


@pytest.fixture
def inputs(write, towns):
    def options(lists=None, texts=None):
        kb = write("kb.jsonl", [{"triples": triples} for triples in lists or [[fact] for fact, _ in towns]])
        return ["--kb", kb, "--text", write("texts.txt", texts or [text for _, text in towns])]

    return options


@pytest.fixture
def prepare(egd, tmp_path):
    def run(*options, out="data"):
        result = egd("prepare", *options, "--out", tmp_path / out)
        assert (result.status, result.out) == (0, ""), result.err
        return Prepared(tmp_path / out), result.err

    return run


@pytest.fixture
def release(write, towns, tmp_path):
    for split, category, rows in [
        ("train", "City", towns[:42]),
        ("train", "Town", towns[42:]),
        ("test", "City", towns[:2]),
        ("test", "Town", towns[-3:]),
    ]:
        entries = [
            f"<entry eid='Id{at}'><modifiedtripleset><mtriple>{' | '.join(fact)}</mtriple>"
            f"</modifiedtripleset><lex>{text}</lex></entry>"
            for at, (fact, text) in enumerate(rows)
        ]
        lines = ["<benchmark><entries>", *entries, "</entries></benchmark>"]
        write(f"release/{split}/1triples/1triple_allSolutions_{category}_{split}.xml", lines)
    return tmp_path / "release"


def contents(data):
    return {path.name: path.read_bytes() for path in data.folder.iterdir() if path.name != "meta.json"}


def whole(read):
    return read("train") + read("valid")


def test_the_corpora_are_kept_shuffled_apart_and_grounded(prepare, inputs, towns):
    truth = {text: (readable(Triple(*fact), {}),) for fact, text in towns}
    lists = [[fact] for fact, _ in towns] + [[["New_Ashby", "twinTown", "Zug"]]]
    data, report = prepare(*inputs(lists, [*truth, "", "It rained all week."]))
    assert sorted(whole(data.texts)) == sorted([*truth, "It rained all week."])
    assert len(whole(data.lists)) == 61 and len(data.lists("valid")) == len(data.texts("valid")) == 2
    in_line = [
        truth.get(text) == row for text, row in zip(data.texts("train"), data.lists("train"), strict=True)
    ]
    assert sum(in_line) < 6
    seen = {text: triples for text, triples in truth.items() if triples not in data.lists("valid")}
    assert len(seen) < len(truth)  # no text is paired with a validation list
    assert [(pair.triples, pair.text) for pair in data.grounded()] == [
        (seen.get(text, ()), text) for text in data.texts("train")
    ]
    names = Names.from_json(data.names_json())
    assert all(triples[0] in names.triples for triples in data.lists("valid"))
    assert data.given() == data.entries("test") == []
    counts = data.meta["counts"]
    assert (counts["texts"], counts["lists"], counts["longest_list"]) == (59, 59, 1)
    assert counts["words"] == len(" ".join(data.texts("train")).split())
    assert f"Grounded {counts['grounded']} of 59 texts" in report
    assert "Skipped 1: empty texts" in report and "Relations never grounded: twin town\n" in report
    with pytest.raises(UserError, match="no true training pairs"):
        data.gold()


def test_the_result_depends_on_the_seed_but_not_on_input_order_or_hashing(prepare, write, towns, tmp_path):
    def options(rows):
        kb = write("kb.tsv", ["\t".join(fact) for fact, _ in rows])
        return ["--kb", kb, "--text", write("texts.txt", [text for _, text in rows])]

    first, _ = prepare(*options(towns))
    shuffled = options(random.Random(0).sample(towns, len(towns)))
    command = [sys.executable, "-m", "fairseq_egd", "prepare", *shuffled, "--out", tmp_path / "second"]
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, "PYTHONHASHSEED": "123"})
    assert contents(Prepared(tmp_path / "second")) == contents(first)
    assert prepare(*shuffled, "--seed", 2, out="third")[0].texts("train") != first.texts("train")
    assert first.meta["counts"]["sampled_lists"] == len(whole(first.lists)) > 50


def test_one_text_and_one_triple_are_enough(prepare, inputs, towns):
    data, _ = prepare(*inputs([[towns[0][0]]], [towns[0][1]]), "--allow-ungrounded")
    assert data.texts("train") == data.texts("valid") == [towns[0][1]]


def test_smaller_subsets_lie_within_larger_ones(prepare, inputs):
    small, large = (prepare(*inputs(), "--max-texts", count, out=f"data{count}")[0] for count in (20, 40))
    assert len(whole(small.texts)) == 20 and set(whole(small.texts)) < set(whole(large.texts))
    assert len(whole(small.lists)) == 60


def test_long_texts_and_lists_are_split_and_counted(prepare, inputs, towns):
    texts = [text for _, text in towns]
    endless = " ".join(f"w{at}" for at in range(900))
    huge = ["New_Ashby", "motto", endless]
    data, report = prepare(*inputs([[fact for fact, _ in towns], [huge]], [" ".join(texts), endless]))
    subwords = Subwords(data.subwords_model())
    sequences = subwords.encode_texts(whole(data.texts)) + subwords.encode_lists(whole(data.lists))
    assert max(map(len, sequences)) <= 256
    assert set(texts) < set(whole(data.texts))
    assert sorted(" ".join(whole(data.texts)).split()) == sorted(" ".join([*texts, endless]).split())
    assert sum(map(len, whole(data.lists))) == 60
    assert data.meta["split"] == {
        "long texts split into sentences": 2,
        "long sentences cut into parts": 1,
        "long lists split into connected parts": 1,
    }
    assert "Skipped 1: triples of over 256 subwords" in report


def test_a_script_with_thousands_of_characters(prepare, inputs, egd, tmp_path):
    names = ["".join(chr(0x4E00 + at + step) for step in range(6)) for at in range(0, 3000, 6)]
    facts = list(zip(names[::2], names[1::2], strict=True))
    options = inputs([[[head, "位于", tail]] for head, tail in facts], [f"{h}位于{t}。" for h, t in facts])
    data, _ = prepare(*options)
    subwords, text = Subwords(data.subwords_model()), data.texts("train")[0]
    assert subwords.decode_text(subwords.encode_texts([text])[0]) == text
    assert data.meta["counts"]["grounded"] > 200
    refused = egd("prepare", *options, "--vocab-size", 1000, "--out", tmp_path / "other")
    assert refused.status == 2
    assert (
        len(Subwords(prepare(*options, "--vocab-size", refused.err.split()[-1])[0].subwords_model())) > 3000
    )


def test_almost_nothing_grounded_stops_unless_allowed_or_made_up_by_pairs(
    egd, prepare, inputs, write, tmp_path
):
    options = inputs(texts=[f"It rained {'very ' * at}hard." for at in range(30)])
    result = egd("prepare", *options, "--out", tmp_path / "data")
    assert result.status == 2 and "only 0 of 29 texts" in result.err.splitlines()[-1]
    assert not (tmp_path / "data").exists()
    assert prepare(*options, "--allow-ungrounded")[0].meta["counts"]["grounded"] == 0
    rows = [
        {"triples": [["Old_Zug", "rainFall", amount]], "text": f"It is {amount}."}
        for amount in ("dry", "wet")
    ]
    data, report = prepare(*options, "--pairs", write("pairs.jsonl", [*rows, {"text": "Alone."}]))
    assert data.given()[0] == Pair((Triple("Old Zug", "rain fall", "dry"),), "It is dry.")
    assert Names.from_json(data.names_json()).restore(data.given()[0].triples[0]) == (
        "Old_Zug",
        "rainFall",
        "dry",
    )
    assert "Skipped 1: rows of --pairs" in report


def test_webnlg_keeps_its_true_pairs_in_one_file_and_its_test_split_spelled(prepare, release, towns):
    data, _ = prepare("--webnlg", release)
    truth = {text: (readable(Triple(*fact), {}),) for fact, text in towns}
    assert {pair.text: pair.triples for pair in data.gold()} == {t: truth[t] for t in data.texts("train")}
    entry = data.entries("test")[0]
    assert (entry.triples, entry.texts) == ((tuple(towns[0][0]),), (towns[0][1],))
    (data.folder / "train.gold.jsonl").unlink()
    assert len(Prepared(data.folder).grounded()) == 58


def test_webnlg_pairs_leave_no_trace_outside_the_gold_file(prepare, release, towns):
    first, _ = prepare("--webnlg", release)
    file = release / "train/1triples/1triple_allSolutions_City_train.xml"
    one, other = towns[3][1], towns[30][1]
    file.write_text(file.read_text().replace(one, "@").replace(other, one).replace("@", other))
    before, after = contents(first), contents(prepare("--webnlg", release, out="second")[0])
    assert [name for name in before if before[name] != after[name]] == ["train.gold.jsonl"]


def test_halves_share_no_entry(prepare, release, towns):
    data, _ = prepare("--webnlg", release, "--halves", "--allow-ungrounded")
    stated = {(readable(Triple(*fact), {}),) for fact, text in towns if text in whole(data.texts)}
    assert len(stated) == len(whole(data.lists)) == 30
    assert not stated & set(whole(data.lists))
    assert len(Names.from_json(data.names_json()).triples) == 30


def test_categories(prepare, egd, release, tmp_path):
    data, _ = prepare("--webnlg", release, "--categories", "town")
    assert (len(whole(data.texts)), len(data.entries("test"))) == (18, 3)
    result = egd("prepare", "--webnlg", release, "--categories", "Food", "--out", tmp_path / "other")
    assert result.status == 2 and "only City, Town" in result.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "either --webnlg, or both --kb and --text"),
        ("--kb kb.jsonl", "either --webnlg, or both --kb and --text"),
        ("--webnlg . --text texts.txt", "either --webnlg, or both --kb and --text"),
        ("--kb kb.jsonl --text texts.txt --halves", "need --webnlg"),
        ("--kb kb.jsonl --text texts.txt --max-texts 0", "at least 1"),
        ("--kb kb.jsonl --text absent.txt", "absent.txt: No such file"),
        ("--kb kb.jsonl --text blank.txt", "blank.txt: no texts"),
        ("--kb kb.jsonl --text pipe", "pipe: is a pipe"),
        ("--kb kb.jsonl --text .", "lies in the input"),
        ("--kb kb.jsonl --text texts.txt --pairs kb.jsonl", "both triples and a text"),
    ],
)
def test_mistakes_get_one_line(egd, inputs, write, tmp_path, monkeypatch, options, cause):
    inputs()
    write("blank.txt", [""])
    os.mkfifo(tmp_path / "pipe")
    monkeypatch.chdir(tmp_path)
    result = egd("prepare", *options.split(), "--out", "data")
    assert result.status == 2 and cause in result.err and result.err.count("\n") == 1


def test_only_our_own_folder_is_rewritten_and_other_files_in_it_stay(egd, prepare, inputs, write, tmp_path):
    theirs = write("theirs/meta.json", ["{}"])
    for out in theirs, theirs.parent:
        result = egd("prepare", *inputs(), "--out", out)
        assert result.status == 2 and "left alone" in result.err
    assert os.listdir(theirs.parent) == ["meta.json"] and theirs.read_text() == "{}\n"
    prepare(*inputs())
    notes = write("data/notes.txt", ["mine"])
    assert prepare(*inputs(), "--max-texts", 30)[0].meta["counts"]["texts"] == 29
    assert notes.read_text() == "mine\n"


def test_a_failed_write_leaves_the_old_data_whole(prepare, inputs):
    def full_disk():
        yield b"half"
        raise OSError("No space left on device")

    data, _ = prepare(*inputs())
    texts = data.texts("train")
    with pytest.raises(OSError, match="No space"):
        write_prepared(data.folder, {"train.texts.jsonl": [b""], "names.json": full_disk()}, {})
    assert Prepared(data.folder).texts("train") == texts


def test_a_stop_between_two_files_leaves_a_folder_that_is_refused_then_rewritten(
    egd, prepare, inputs, monkeypatch
):
    def stop_at_lexicon(path, target):
        if path.name == "lexicon.json":
            raise KeyboardInterrupt
        os.replace(path, target)

    data, _ = prepare(*inputs())
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stop_at_lexicon)
        assert egd("prepare", *inputs(), "--seed", 2, "--out", data.folder).status == 130
    with pytest.raises(UserError, match="interrupted"):
        Prepared(data.folder)
    assert prepare(*inputs())[0].meta == data.meta


def test_other_folders_and_newer_formats_are_refused(prepare, inputs, tmp_path):
    with pytest.raises(UserError, match="not a folder of prepared data"):
        Prepared(tmp_path)
    data, _ = prepare(*inputs())
    (data.folder / "meta.json").write_text(json.dumps({**data.meta, "version": 99}))
    with pytest.raises(UserError, match="format version 99"):
        Prepared(data.folder)


def test_the_fingerprint_follows_contents_and_options_but_not_places(prepare, inputs, write):
    _, kb, _, text = options = inputs()
    sources = Sources(kb=(kb,), text=(text,))
    first = sources.fingerprint()
    assert prepare(*options)[0].meta["fingerprint"] == first
    moved = write("elsewhere/copy.txt", text.read_text().splitlines())
    assert replace(sources, text=(moved,)).fingerprint() == first
    changes = [{"seed": 2}, {"max_texts": 9}, {"pairs": kb}, {"options": ReadOptions(language="de")}]
    others = [replace(sources, **change).fingerprint() for change in changes]
    in_folder = replace(sources, text=(moved.parent,))
    others.append(in_folder.fingerprint())
    write("elsewhere/deep/more.txt", ["More."])
    text.write_text(text.read_text().replace("4100", "4101"))
    assert len({first, *others, in_folder.fingerprint(), sources.fingerprint()}) == 8
