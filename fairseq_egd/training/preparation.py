"""From a knowledge base and unaligned texts to the folder that training reads."""

import logging
import operator
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

from fairseq_egd.errors import UserError
from fairseq_egd.formats import prepared
from fairseq_egd.formats.decisions import read_decisions
from fairseq_egd.formats.list_lines import format_list
from fairseq_egd.formats.prepared import json_lines
from fairseq_egd.formats.reading import KnowledgeBase
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Entry, Pair, Triple, Triples, clean_text
from fairseq_egd.nn.splitting import MAX_TOKENS, fit_lists, fit_texts, lists_fit, passages, texts_fit
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.pairing.decided import decided_examples
from fairseq_egd.pairing.grounding import ground
from fairseq_egd.pairing.held_out import hold_out
from fairseq_egd.pairing.list_sampling import sample_lists
from fairseq_egd.pairing.reader_labels import Labeller
from fairseq_egd.training.corpora import Corpora, Sources, read_corpora
from fairseq_egd.training.vocabulary import learn_subwords

log = logging.getLogger(__name__)

VALID_SHARE, MOST_VALID = 0.02, 300
MOST_HIDDEN = 0.1  # of the grounded pairs may be given up to keep the validation lists unseen
USUAL = 0.98  # of the lists are no longer than what the generator is asked to say at once
NEEDED_SHARE, ENOUGH_PAIRS = 0.05, 500  # fewer pairs than both of these is almost nothing
SHOWN_PAIRS, SHOWN_RELATIONS = 3, 20


def prepare(sources: Sources, out: str | os.PathLike[str]) -> None:
    """Write the prepared folder `out`, and log what went into it."""
    out = Path(out)
    _check_destination(sources, out)
    fingerprint = sources.fingerprint()
    decisions = read_decisions(*sources.decisions)
    corpora = read_corpora(sources)
    kb, skipped, split = corpora.kb, corpora.skipped, Counter[str]()
    names = _names(corpora)
    kb_lists, flat = readable_kb(kb, names)
    facts = [*flat, *(triple for triples in kb_lists for triple in triples)]
    given = _pairs(corpora.given, names)
    log.info(
        f"Read {len(corpora.texts):,} texts and {len(set(facts)):,} distinct triples "
        f"({len(kb_lists):,} lists, {len(flat):,} triples in no list)"
        + (f", and {len(given):,} true pairs" if given else "")
    )

    texts = sources.rng("texts").sample(corpora.texts, len(corpora.texts))[: sources.max_texts]
    subwords = learn_subwords(
        texts + [pair.text for pair in given],
        facts + [triple for pair in given for triple in pair.triples],
        sources.vocab_size,
        sources.rng("subwords"),
    )
    language = sources.options.language
    whole = passages(texts, corpora.documents, subwords, language)
    texts, valid_texts = _hold_out(fit_texts(texts, subwords, language, split), sources, "valid texts")
    given = [pair for pair in _within_limit(given, subwords, skipped, "true pairs") if pair.triples]

    log.info(f"Grounding {len(texts):,} texts in the KB")
    # Grounding gets the facts of the validation lists, which the reader needs, but not how they are grouped.
    lists, valid_lists = _hold_out(fit_lists(kb_lists, subwords, split, skipped), sources, "valid lists")
    hidden = set(map(frozenset, valid_lists))
    shown = [triples for triples in kb_lists if frozenset(triples) not in hidden]
    grounding = ground([*texts, *whole], shown, facts)
    pairs = [
        Pair(tuple(found.triples), text, round(found.explained, 3))
        for text, found in zip([*texts, *whole], grounding.alignments, strict=True)
    ]
    grounded = pairs[: len(texts)]
    labeller = Labeller(names.index, grounding.lexicon, language)
    labelled, decided = (
        labeller.label_corpus(pairs[len(texts) :]),
        decided_examples(decisions, names, labeller, skipped),
    )
    labelled, valid_labelled = hold_out(labelled, set(valid_texts), sources.rng("valid passages"))
    grounded = _within_limit(grounded, subwords, skipped, "grounded pairs")
    found = [pair.triples for pair in (*grounded, *given) if pair.triples]
    # About half as many lists as texts, and more while that shows more of a large graph.
    wanted = max(ceil(len(texts) / 2), min(len(flat), len(texts)))
    if kb_lists:
        wanted = min(wanted, len(flat))
    sampled = sample_lists(flat, found, wanted, sources.rng("sampling"))
    more, more_valid = _hold_out(fit_lists(sampled, subwords, split, skipped), sources, "valid samples")
    lists, valid_lists = lists + more, (valid_lists + more_valid)[:MOST_VALID]
    lists, grounded = _without(valid_lists, lists, grounded)

    never = Counter(triple.relation for triple in set(facts))
    for pair in grounded:
        for triple in pair.triples:
            del never[triple.relation]
    for one in labelled:
        for triple in one.facts:
            del never[triple.relation]
    counts = {
        "texts": len(texts),
        "lists": len(lists),
        "sampled_lists": len(sampled),
        "valid_texts": len(valid_texts),
        "valid_lists": len(valid_lists),
        "grounded": sum(bool(pair.triples) for pair in grounded),
        "passages": len(labelled),
        "facts": sum(len(one.facts) for one in labelled),
        "valid_passages": len(valid_labelled),
        "bytes": sum(len(one.text.encode()) for one in labelled),
        "given": len(given),
        "decided": len(decided),
        "words": sum(len(text.split()) for text in texts),
        "subwords": len(subwords),
        "longest_list": _usual_length(found or lists),
    }
    meta = {
        "source": _described(sources),
        "fingerprint": fingerprint,
        "counts": counts,
        "skipped": dict(sorted(skipped.items())),
        "split": dict(sorted(split.items())),
        "relations_never_grounded": sorted(never, key=lambda relation: (-never[relation], relation)),
    }
    _report(meta, grounded)
    if not lists:
        raise UserError(f"no triple of the KB is shorter than {MAX_TOKENS} subwords")
    stating = max(len(found), sum(bool(one.facts) for one in labelled))
    if stating < min(ENOUGH_PAIRS, NEEDED_SHARE * len(texts)) and not sources.allow_ungrounded:
        raise UserError(_why_ungrounded(counts["grounded"], texts, lists[0][0]))

    files: dict[str, Iterable[bytes]] = {
        prepared.SUBWORDS: [subwords.model],
        prepared.NAMES: [names.to_json().encode()],
        prepared.LEXICON: [grounding.lexicon.to_json().encode()],
        prepared.GROUNDED: json_lines(pair._asdict() for pair in grounded),
        prepared.GIVEN: json_lines(pair._asdict() for pair in given),
        prepared.DECIDED: json_lines(one._asdict() for one in decided),
        **_corpus_files("train", lists, texts, labelled),
        **_corpus_files("valid", valid_lists, valid_texts, valid_labelled),
        **_benchmark_files(corpora.benchmark, texts, names, subwords),
    }
    prepared.write_prepared(out, files, meta)
    log.info(f"Wrote {out}")


def readable_kb(kb: KnowledgeBase, names: Names) -> tuple[list[Triples], list[Triple]]:
    """The KB's lists and its flat triples, as grounding takes them: readable, and sorted."""
    readable = cache(names.readable)
    lists = sorted(tuple(map(readable, triples)) for triples in kb.lists if triples)
    return lists, sorted(set(map(readable, kb.flat)))


def _check_destination(sources: Sources, out: Path) -> None:
    prepared.check_writable(out)
    for paths in sources.inputs().values():
        for path in paths:
            if out.resolve().is_relative_to(path.resolve()):
                raise UserError(f"lies in the input {path} and would be read back; choose another --out", out)


def _names(corpora: Corpora) -> Names:
    """The names of the whole KB, held-out lists included, and of the user's true pairs."""
    kb, given = corpora.kb, corpora.given
    labels = {spelled: label for entry in given for spelled, label in entry.labels.items()}
    lists = [*kb.lists, *(entry.triples for entry in given)]
    return Names.from_kb(replace(kb, lists=lists, labels=labels | kb.labels))


def _pairs(entries: Iterable[Entry], names: Names) -> list[Pair]:
    readable = cache(names.readable)
    return [
        Pair(tuple(map(readable, entry.triples)), text)
        for entry in entries
        for text in map(clean_text, entry.texts)
        if text
    ]


def _hold_out[Item](items: list[Item], sources: Sources, purpose: str) -> tuple[list[Item], list[Item]]:
    """Shuffle, and set a little aside. A corpus of one item has to serve as both."""
    items = sources.rng(purpose).sample(items, len(items))
    held = min(MOST_VALID, ceil(VALID_SHARE * len(items)))
    return items[held:] or items, items[:held]


def _without(
    valid: list[Triples], lists: list[Triples], pairs: list[Pair]
) -> tuple[list[Triples], list[Pair]]:
    """Less those with just the facts of a validation list. A corpus of a few has to serve as both."""
    hidden = set(map(frozenset, valid))
    kept = [Pair((), pair.text, 0.0) if frozenset(pair.triples) in hidden else pair for pair in pairs]
    lost = sum(map(operator.ne, kept, pairs))
    if lost > MOST_HIDDEN * sum(bool(pair.triples) for pair in pairs):
        return lists, pairs
    return [triples for triples in lists if frozenset(triples) not in hidden] or lists, kept


def _within_limit(pairs: list[Pair], subwords: Subwords, skipped: Counter[str], kind: str) -> list[Pair]:
    """Take the triples from each pair with a side too long to train on, and count it."""
    lists, texts = [pair.triples for pair in pairs], [pair.text for pair in pairs]
    fits = list(map(all, zip(lists_fit(lists, subwords), texts_fit(texts, subwords), strict=True)))
    skipped += Counter({f"{kind} of over {MAX_TOKENS} subwords a side": fits.count(False)})
    return [pair if fit else Pair((), pair.text, 0.0) for pair, fit in zip(pairs, fits, strict=True)]


def _usual_length(lists: Sequence[Triples]) -> int:
    """The length that nearly all `lists` stay within."""
    return sorted(map(len, lists))[ceil(USUAL * len(lists)) - 1] if lists else 0


def _described(sources: Sources) -> dict[str, Any]:
    """The options, and the inputs by name alone."""
    inputs = {role: sorted(path.name for path in paths) for role, paths in sources.inputs().items()}
    chosen = {name: getattr(sources, name) for name in ("halves", "categories", "max_texts", "seed")}
    return {**inputs, **chosen, "language": sources.options.language, "release": sources.options.release}


def _corpus_files(
    split: str, lists: list[Triples], texts: list[str], labelled: list[Labelled]
) -> dict[str, Iterator[bytes]]:
    return {
        f"{split}.labelled.jsonl": json_lines(one._asdict() for one in labelled),
        f"{split}.lists.jsonl": json_lines({"triples": triples} for triples in lists),
        f"{split}.texts.jsonl": json_lines({"text": text} for text in texts),
    }


def _benchmark_files(
    benchmark: Mapping[str, list[Entry]], texts: list[str], names: Names, subwords: Subwords
) -> dict[str, Iterator[bytes]]:
    """The paired splits, and the true pairs of the training texts."""
    training = set(texts)
    gold = [pair for pair in _pairs(benchmark.get("train", []), names) if pair.text in training]
    gold = _within_limit(gold, subwords, Counter(), "gold pairs")
    files = {prepared.GOLD: json_lines(pair._asdict() for pair in gold if pair.triples)}
    for split in "dev", "test":
        entries = benchmark.get(split, [])
        files[f"{split}.jsonl"] = json_lines(
            {key: getattr(entry, key) for key in ("triples", "texts", "id", "labels")} for entry in entries
        )
    return files


def _report(meta: Mapping[str, Any], grounded: Sequence[Pair]) -> None:
    counts, never = meta["counts"], meta["relations_never_grounded"]
    for reason, count in meta["skipped"].items():
        log.info(f"Skipped {count:,}: {reason}")
    for what, count in meta["split"].items():
        log.info(f"Over {MAX_TOKENS} subwords: {count:,} {what}")
    log.info(
        f"For training: {counts['texts']:,} texts, {counts['lists']:,} lists and {counts['subwords']:,} "
        f"subwords; held out: {counts['valid_texts']:,} texts and {counts['valid_lists']:,} lists"
    )
    if counts["sampled_lists"]:
        log.info(f"Sampled {counts['sampled_lists']:,} of the lists from the flat graph")
    found, texts = counts["grounded"], counts["texts"]
    log.info(f"Grounded {found:,} of {texts:,} texts ({found / texts:.0%})")
    log.info(
        f"For the reader: {counts['passages']:,} passages that state {counts['facts']:,} facts; "
        f"held out with their facts: {counts['valid_passages']:,}"
    )
    if counts["decided"]:
        log.info(f"The reader also learns from {counts['decided']:,} decisions")
    if never:
        more = f" and {len(never) - SHOWN_RELATIONS:,} more (see meta.json)" * (len(never) > SHOWN_RELATIONS)
        log.info(f"Relations never grounded: {', '.join(never[:SHOWN_RELATIONS])}{more}")
    for pair in [pair for pair in grounded if pair.triples][:SHOWN_PAIRS]:
        log.info(f"  {pair.text}\n    {format_list(pair.triples)}")


def _why_ungrounded(count: int, texts: Sequence[str], example: Triple) -> str:
    return (
        f"only {count:,} of {len(texts):,} texts name both ends of a triple, which is too few to learn from. "
        f'The KB has "{format_list((example,))[:120]}" and the texts have "{texts[0][:120]}". Check that '
        "they are about the same things in the same language, and that opaque ids have labels (--language); "
        "or add --pairs, or go on with --allow-ungrounded"
    )
