"""The E2E challenge's five metrics, each on that scorer's scale and tokens, and chrF++."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from sacrebleu.metrics import CHRF

from fairseq_egd.evaluation.bleu import bleu
from fairseq_egd.evaluation.java import Unavailable, meteor, treebank_tokens
from fairseq_egd.evaluation.nist import nist
from fairseq_egd.evaluation.rouge import rouge_l
from fairseq_egd.evaluation.tokens import flat, mteval_tokens, spaced
from fairseq_egd.kb.triples import Triples

E2E_METRICS = ("BLEU", "NIST", "METEOR", "ROUGE_L", "CIDEr")
JAVA_METRICS = E2E_METRICS[2:]  # ROUGE_L and CIDEr need Java for their tokens
LONGEST_TEXT = 10_000  # characters; METEOR's time grows with the square of the length
MOST_MATCHES = 100_000  # pairs of equal words in an output and a reference, which METEOR tries one by one

_CHRF = CHRF(word_order=2)


class Corpus(NamedTuple):
    hypotheses: Sequence[str]
    references: Sequence[Sequence[str]]  # one or more for each hypothesis

    @classmethod
    def flattened(cls, extracted: Sequence[Triples], stated: Sequence[Triples]) -> "Corpus":
        return cls([flat(triples) for triples in extracted], [[flat(triples)] for triples in stated])

    def singly(self) -> "Corpus":
        """The paper protocol: each reference is an example of its own, lower-cased, punctuation split off."""
        examples = [(said, one) for said, wanted in zip(*self, strict=True) for one in wanted]
        return Corpus([spaced(said) for said, _ in examples], [[spaced(one)] for _, one in examples])


class E2EScores(NamedTuple):
    corpora: list[dict[str, float | None]]
    unavailable: str | None  # why some are None, with the remedy


def e2e_scores(corpora: Sequence[Corpus], java: bool = True) -> E2EScores:
    """Score several corpora with one run of the tokenizer."""
    scores: list[dict[str, float | None]] = [
        {"BLEU": bleu(*corpus, mteval_tokens).score() / 100, "NIST": nist(*corpus).score()}
        | dict.fromkeys(JAVA_METRICS)
        for corpus in corpora
    ]
    texts = [text for said, wanted in corpora for group in (said, *wanted) for text in group]
    try:
        if not java:
            raise Unavailable("leave out --no-java")
        if (longest := max(map(len, texts))) > LONGEST_TEXT:
            raise Unavailable(f"a text has {longest:,} characters; split those over {LONGEST_TEXT:,}")
        words = treebank_tokens(texts)
        for found, corpus in zip(scores, corpora, strict=True):
            found |= _java_scores(corpus, words)
    except Unavailable as reason:
        return E2EScores(scores, f"METEOR, ROUGE_L and CIDEr are unavailable: {reason}")
    return E2EScores(scores, None)


def chrf(corpus: Corpus) -> float:
    """sacrebleu's chrF++, 0-100, counting each distinct pair once."""
    counts = [_chrf_counts(said, tuple(wanted)) for said, wanted in zip(*corpus, strict=True)]
    return _CHRF._aggregate_and_compute(counts).score


@lru_cache(maxsize=1 << 16)
def _chrf_counts(hypothesis: str, references: tuple[str, ...]) -> list[int]:
    return _CHRF._extract_corpus_statistics([hypothesis], [[reference] for reference in references])[0]


def _too_repetitive(hypothesis: list[str], reference: list[str]) -> bool:
    long = len(hypothesis) * len(reference) > MOST_MATCHES
    return long and sum(map(reference.count, hypothesis)) > MOST_MATCHES


def _java_scores(corpus: Corpus, words: Mapping[str, list[str]]) -> dict[str, float]:
    from pycocoevalcap.cider.cider import Cider

    pairs = [(words[text], [words[one] for one in group]) for text, group in zip(*corpus, strict=True)]
    if any(_too_repetitive(hypothesis, one) for hypothesis, group in pairs for one in group):
        raise Unavailable("an output and its reference repeat the same word hundreds of times; shorten them")
    said = [" ".join(hypothesis) for hypothesis, _ in pairs]
    wanted = [[" ".join(one) for one in group] for _, group in pairs]
    cider = 0.0  # pycocoevalcap fails when no reference has a word
    if any(map(any, wanted)):
        cider, _ = Cider().compute_score(dict(enumerate(wanted)), {at: [one] for at, one in enumerate(said)})
    return {
        "METEOR": meteor(said, wanted),
        "ROUGE_L": fmean(rouge_l(hypothesis, *group) for hypothesis, group in pairs),
        "CIDEr": float(cider),
    }
