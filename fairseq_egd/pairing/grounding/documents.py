"""Grounding the sentences of documents, where a fact may take its subject from an earlier one."""

from collections.abc import Sequence

from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.pairing.grounding.alignment import Alignment
from fairseq_egd.pairing.grounding.grounder import ground
from fairseq_egd.pairing.grounding.lexicon import Lexicon
from fairseq_egd.text.sentences import join_sentences

RUN = 12  # sentences that are read together; runs overlap by half


def ground_documents(
    documents: Sequence[Sequence[str]], lists: Sequence[Triples], flat: Sequence[Triple] = ()
) -> list[Alignment]:
    """One alignment a sentence. A fact that no sentence states alone goes on the one that completes it."""
    sentences: list[str] = []
    runs = []
    for document in documents:
        first = len(sentences)
        sentences += document
        if len(document) > 1:
            starts = range(first, max(first + 1, len(sentences) - RUN // 2), RUN // 2)
            runs += [range(start, min(start + RUN, len(sentences))) for start in starts]
    joined = [join_sentences(sentences[run.start : run.stop])[0] for run in runs]
    alignments, lexicon = ground([*sentences, *joined], lists, flat)
    for run, together in zip(runs, alignments[len(sentences) :], strict=True):
        for triple, confidence in zip(together.triples, together.confidences, strict=True):
            unstated = not any(triple in alignments[at].triples for at in run)
            if unstated and (at := _completing(triple, run, sentences, lexicon)) is not None:
                triples, confidences, explained = alignments[at]
                alignments[at] = Alignment((*triples, triple), (*confidences, confidence), explained)
    return alignments[: len(sentences)]


def _completing(triple: Triple, run: range, sentences: Sequence[str], lexicon: Lexicon) -> int | None:
    """The later sentence of the closest two that name its ends."""
    heads, tails = ([at for at in run if lexicon.find(name, sentences[at])] for name in triple[::2])
    apart = [(abs(tail - head), max(head, tail)) for head in heads for tail in tails]
    return min(apart)[1] if apart else None
