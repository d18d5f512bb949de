"""Every score of one system in both directions: the content of scores.json."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fairseq_egd.evaluation.bleu import bleu
from fairseq_egd.evaluation.matching import triple_tallies
from fairseq_egd.evaluation.signature import signature
from fairseq_egd.evaluation.tally import Tally
from fairseq_egd.evaluation.text import Corpus, chrf, e2e_scores
from fairseq_egd.evaluation.tokens import TOKEN
from fairseq_egd.kb.triples import Entry, Triples

WHOLE = "all"  # the split of data that has none
SETTINGS = {
    "protocol": "multi-reference and micro F1; *_paper one reference and per-example F1",
    "tok": f"lower-cased {TOKEN.pattern.replace('|', ' or ')}; e2e 13a and PTB",
    "match": "whole triples",
}


class Answer(NamedTuple):
    """What a system said about one entry of readable triples and texts.

    An entry without texts has its description read back, as the one extraction. An entry without triples
    has each extraction described again, as `retold`.
    """

    entry: Entry
    description: str = ""
    extractions: tuple[Triples, ...] = ()  # one a text
    retold: tuple[str, ...] = ()

    @property
    def paired(self) -> bool:
        return bool(self.entry.triples and self.entry.texts)


def score_answers(
    answers: Sequence[Answer], data: str, split: str = WHOLE, full: bool = True, java: bool = True
) -> dict[str, Any]:
    """Entries with both triples and texts are scored against them; the others by their round trips."""
    paired = [answer for answer in answers if answer.paired]
    scores: dict[str, Any] = {}
    if paired:
        scores |= {name: tally.score() for name, tally in entry_tallies(paired).items()}
    if paired and full:
        named = corpora(paired)
        scores |= {f"chrf{ending}": chrf(corpus) for ending, corpus in named.items()}
        scores |= nested_e2e_scores(named, java)
    lists = [answer for answer in answers if answer.extractions and not answer.entry.texts]
    texts = [answer for answer in answers if answer.retold]
    scores |= round_trip_scores(
        [answer.entry.triples for answer in lists],
        [answer.extractions[0] for answer in lists],
        [text for answer in texts for text in answer.entry.texts],
        [text for answer in texts for text in answer.retold],
    )
    references = [answer.entry for answer in answers]
    return scores | {
        "entries": len(paired),
        "texts": sum(len(answer.entry.texts) for answer in paired),
        "skipped": len(answers) - len(paired),
        "signature": signature(data, split, references, **SETTINGS),
    }


def round_trip_scores(
    lists: Sequence[Triples], lists_back: Sequence[Triples], texts: Sequence[str], texts_back: Sequence[str]
) -> dict[str, float]:
    """How much survives going there and back: micro F1 for lists, BLEU for texts, each if there are any."""
    scores = {}
    if lists:
        scores["round_trip_f1"] = triple_tallies(lists_back, lists)["f1"].score()
    if texts:
        scores["round_trip_bleu"] = bleu(texts_back, [[text] for text in texts]).score()
    return scores


def entry_tallies(paired: Sequence[Answer]) -> dict[str, Tally]:
    """The cheap scores, with one row an entry: the texts of an entry are resampled together."""
    by_text = {"bleu_paper": bleu(*_multi(paired).singly()), **triple_tallies(*_lists(paired))}
    sizes = [len(answer.entry.texts) for answer in paired]
    return {"bleu": bleu(*_multi(paired))} | {name: tally.merged(sizes) for name, tally in by_text.items()}


def corpora(paired: Sequence[Answer]) -> dict[str, Corpus]:
    """What the text metrics are run on, by the ending of its keys in scores.json."""
    multi = _multi(paired)
    return {"": multi, "_paper": multi.singly(), "_extractor": Corpus.flattened(*_lists(paired))}


def nested_e2e_scores(named: Mapping[str, Corpus], java: bool) -> dict[str, Any]:
    found, unavailable = e2e_scores(list(named.values()), java)
    scores: dict[str, Any] = {f"e2e{ending}": five for ending, five in zip(named, found, strict=True)}
    return scores | ({"unavailable": unavailable} if unavailable else {})


def _multi(paired: Sequence[Answer]) -> Corpus:
    return Corpus([answer.description for answer in paired], [answer.entry.texts for answer in paired])


def _lists(paired: Sequence[Answer]) -> tuple[list[Triples], list[Triples]]:
    """For each text, what was extracted and what should have been."""
    extracted = [triples for answer in paired for triples in answer.extractions]
    return extracted, [answer.entry.triples for answer in paired for _ in answer.entry.texts]
