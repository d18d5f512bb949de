"""Where the KB is sparse, the finished reader labels what it lacks, for the generator to learn from.

A generator would otherwise see most of a text as words that no triple asked for.
"""

import logging
from collections.abc import Sequence

from fairseq_egd.extract.extractor import ReaderExtractor, confidence
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Pair
from fairseq_egd.nn.reader import Reader
from fairseq_egd.training.decoding import across_ranks
from fairseq_egd.training.pair_repair import with_triples
from fairseq_egd.training.proposals import surest, with_proposals
from fairseq_egd.training.reader_examples import ReaderCorpus

log = logging.getLogger(__name__)

SURE = 0.6  # confidence; a false fact teaches a false wording, so above the default


def reread(reader: Reader, corpus: ReaderCorpus, pairs: Sequence[Pair]) -> tuple[list[Labelled], list[Pair]]:
    """The training passages and the pairs, each with the new facts that the reader is fairly sure of."""
    known = {one.text: one for one in corpus.train}
    for pair in pairs:  # a document's sentences are no passages
        if pair.text not in known:
            known[pair.text] = corpus.labeller.label_pair(pair)._replace(complete=False)
    extractor, texts = ReaderExtractor(reader, corpus.kb, corpus.lexicon, graphs={}), list(known)
    weights = reader.settings.calibration
    found = [
        [
            one
            for one in some
            if confidence(weights, one.signs) >= SURE and not corpus.kb.holds(one.linked.triple)
        ]
        for some in across_ranks(lambda share: extractor.candidates(texts[share]), len(texts))
    ]
    accepted = surest(list(known.values()), found, sum(map(len, found)), hidden=())
    log.info(f"the reader finds {len(accepted):,} facts that the KB lacks")
    completed = dict(zip(texts, with_proposals(list(known.values()), accepted), strict=True))

    def gaining(pair: Pair) -> Pair:
        new = completed[pair.text].facts[len(known[pair.text].facts) :]
        return with_triples(pair, (*pair.triples, *new), corpus.lexicon) if new else pair

    return [completed[one.text] for one in corpus.train], list(map(gaining, pairs))
