"""The rows of `speed.py` against CTranslate2, in int8 with one worker a core."""

import argparse
import contextlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean

import ctranslate2
import torch
from ctranslate2.converters import FairseqConverter, TransformersConverter
from quality import f1_of
from race import Run, fastest, race, timed
from speed_models import Bench
from transformers import AutoTokenizer

from fairseq_egd import EGD
from fairseq_egd.cli.main import main
from fairseq_egd.nn.checkpoint import KB2TXT, Checkpoint, read_checkpoint, save_model
from fairseq_egd.nn.export import export_model
from fairseq_egd.nn.search import MARGIN, Search
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.nn.transformer import Transformer
from fairseq_egd.nn.translator import Translator

THREADS = torch.get_num_threads()
BATCHES = 32, 128
BEAMS, MARGINS = (1, 2, 3, 4, 5), (1.5, 2, MARGIN)
T5_STEP = 5  # T5 gets every fifth entry
REBEL_SHAPE, REBEL_TEXTS, REBEL_BEAM = "facebook/bart-large-cnn", 64, 3


def _opened(
    folder: Path, convert: Callable[..., str], shortlist: Sequence[str] = (), words: Sequence[str] = ()
) -> ctranslate2.Translator:
    """Its vocabulary map allows the shortlist and the source's own words, as ours does."""
    if not (folder / "model.bin").exists():
        with torch.serialization.safe_globals([argparse.Namespace]):
            convert(str(folder), quantization="int8", force=True)
    if shortlist:
        lines = ["\t" + " ".join(shortlist), *(f"{word}\t{word}" for word in words)]
        (folder / "vmap.txt").write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    translator = ctranslate2.Translator(str(folder), inter_threads=THREADS, intra_threads=1)
    torch.set_num_threads(THREADS)  # CTranslate2 has just set the OpenMP that both use to one thread
    return translator


def _small_peer(bench: Bench) -> Callable[..., list[str]]:
    converter = FairseqConverter(str(bench.stock_model), str(bench.work / "stock"), "src", "tgt")
    shortlist = ["</s>", *(str(token) for token in bench.shortlist(bench.subwords) if token > 3)]
    theirs = _opened(
        bench.work / "ct2", converter.convert, shortlist, list(map(str, range(4, len(bench.subwords))))
    )

    def describe(**settings: object) -> list[str]:
        sources = [list(map(str, source[:-1])) for source in bench.subwords.encode_lists(bench.lists)]
        found = (one.hypotheses[0] for one in theirs.translate_batch(sources, **settings))
        return [bench.subwords.decode_text([int(w) for w in words if w.isdigit()]) for words in found]

    return describe


def _searching(
    bench: Bench, generator: Transformer, subwords: Subwords, peer: Callable[..., list[str]], step: int
) -> dict:
    def ours(translator: Translator, how: Search) -> Run:
        def work() -> list[str]:
            found = translator.search(subwords.encode_lists(bench.lists[::step]), how)
            return [subwords.decode_text(best.tokens) for best, *_ in found]

        return timed(work, score)

    def theirs(beam: int, vmap: bool, batch: int) -> Run:
        return timed(partial(peer, beam_size=beam, use_vmap=vmap, max_batch_size=batch), score)

    score = partial(bench.bleu, step=step)
    exact = ours(Translator(generator, exact=True), Search(5))()
    translator = Translator(generator, shortlist=bench.shortlist(subwords))
    mine = (
        {f"beam {beam}, margin {margin}": ours(translator, Search(beam, margin=margin)) for beam in BEAMS}
        for margin in MARGINS
    )
    ladders = (
        {f"beam {beam}, vmap {vmap}, batch {batch}": theirs(beam, vmap, batch) for beam in BEAMS}
        for vmap, batch in [*product([True], BATCHES), (False, BATCHES[0])]
    )
    return race(fastest(mine, exact["bleu"]), fastest(ladders, exact["bleu"])) | {"exact": exact}


def decode_small(bench: Bench) -> dict:
    generator = Checkpoint.load(bench.model).transformers[KB2TXT]
    return _searching(bench, generator, bench.subwords, _small_peer(bench), 1)


def decode_t5(bench: Bench) -> dict:
    folder, generator, subwords, origins = bench.t5()
    pieces = AutoTokenizer.from_pretrained(folder).convert_ids_to_tokens(origins)
    shortlist = [pieces[token] for token in bench.shortlist(subwords)]
    theirs = _opened(
        bench.work / "ct2-t5",
        TransformersConverter(str(folder)).convert,
        ["</s>", *shortlist],
        sorted(set(pieces)),
    )
    tokens = {piece: token for token, piece in enumerate(pieces)}

    def peer(**settings: object) -> list[str]:
        sources = [[pieces[token] for token in one] for one in subwords.encode_lists(bench.lists[::T5_STEP])]
        found = (one.hypotheses[0] for one in theirs.translate_batch(sources, **settings))
        return [subwords.decode_text([tokens[piece] for piece in some if piece in tokens]) for some in found]

    return _searching(bench, generator, subwords, peer, T5_STEP)


def _command(*arguments: object, work: Path) -> list[str]:
    """A whole `egd` command, the loading of its model included, but not Python's start."""
    with (work / "out.txt").open("w", encoding="utf-8") as out, contextlib.redirect_stdout(out):
        if main(list(map(str, arguments))):
            raise SystemExit(f"failed: egd {arguments}")
    return (work / "out.txt").read_text(encoding="utf-8").splitlines()


def describe(bench: Bench, model: Path) -> dict:
    """Both sides have the same generator, and ours is checked by the reader of `model`."""
    contents, joined, inputs = read_checkpoint(model), bench.work / "checked.pt", bench.work / "lists.jsonl"
    checked = replace(
        Checkpoint.from_state_dict(contents["model"]),
        transformers={KB2TXT: Checkpoint.load(bench.model).transformers[KB2TXT]},
        subwords=bench.subwords,
        shortlist=bench.shortlist(bench.subwords),
        planned=False,
    )
    save_model(contents | {"model": checked.state_dict()}, joined)
    export_model(joined, joined)
    inputs.write_text("".join(json.dumps({"triples": one.triples}) + "\n" for one in bench.entries))
    peer = _small_peer(bench)
    ladders = (
        {f"batch {size}": timed(partial(peer, beam_size=5, use_vmap=True, max_batch_size=size), bench.bleu)}
        for size in BATCHES
    )
    ours, own = (
        timed(partial(_command, "describe", one, inputs, work=bench.work), bench.bleu)
        for one in (joined, model)
    )
    return race(ours, fastest(ladders)) | {"with_its_own_generator": own()}


def extract(bench: Bench, model: Path) -> dict:
    """The peer's weights are not REBEL's, so it is made to write as many tokens as the true triples have."""
    rows = [
        (text, triples) for one, triples in zip(bench.entries, bench.lists, strict=True) for text in one.texts
    ]
    (inputs := bench.work / "texts.txt").write_text(
        "".join(text + "\n" for text, _ in rows), encoding="utf-8"
    )
    tokenizer, some = AutoTokenizer.from_pretrained(REBEL_SHAPE), rows[:: len(rows) // REBEL_TEXTS]
    theirs = _opened(
        bench.work / "ct2-rebel", TransformersConverter(REBEL_SHAPE, load_as_float16=True).convert
    )
    length = round(
        fmean(map(len, map(partial(_as_rebel_writes, tokenizer), (triples for _, triples in some))))
    )

    def peer(batch: int) -> list:
        sources = [tokenizer.convert_ids_to_tokens(tokenizer.encode(text)) for text, _ in some]
        limits = {"min_decoding_length": length, "max_decoding_length": length}
        return theirs.translate_batch(sources, beam_size=REBEL_BEAM, max_batch_size=batch, **limits)

    ladders = ({f"batch {size}": timed(partial(peer, size))} for size in (16, 32))
    result = race(timed(partial(_command, "extract", model, inputs, work=bench.work)), fastest(ladders))
    dev = bench.data.entries("dev")
    for name, exact in ("dev_f1", False), ("dev_f1_exact", True):
        result[name] = round(f1_of(EGD.load(model, exact=exact), dev), 4)
    return result


def _as_rebel_writes(tokenizer: object, triples: Sequence[tuple[str, str, str]]) -> list[int]:
    """Each head once, and one marker before each name."""
    names = [*{head for head, _, _ in triples}, *(name for triple in triples for name in triple[1:])]
    return tokenizer.encode("".join(f" | {name}" for name in names))
