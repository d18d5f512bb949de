"""Scoring both models on held-out data that has no pairs, by what survives a round trip."""

from collections.abc import Sequence
from statistics import fmean

from fairseq_egd.evaluation.system import round_trip_scores
from fairseq_egd.kb.triples import Triples
from fairseq_egd.nn.subwords import Subwords
from fairseq_egd.training.decoding import Snapshot


def round_trips(
    generator: Snapshot,
    extractor: Snapshot,
    subwords: Subwords,
    lists: Sequence[Triples],
    texts: Sequence[str],
) -> dict[str, float]:
    """`round_trip` (0-1) is the mean of the two scores; `loss` is for reconstructing, in nats a token."""
    list_tokens, text_tokens = subwords.encode_lists(lists), subwords.encode_texts(texts)
    # Only well-formed triples are passed on, or copying the text through would score best.
    extracted = subwords.encode_lists(
        [subwords.decode_list(found) for found in extractor.decode(text_tokens)]
    )
    told = generator.decode(list_tokens)
    lists_back = [subwords.decode_list(found) for found in extractor.decode(told)]
    texts_back = [subwords.decode_text(found) for found in generator.decode(extracted)]
    scores = round_trip_scores(lists, lists_back, texts, texts_back)
    means = extractor.mean_log_probabilities(told, list_tokens) + generator.mean_log_probabilities(
        extracted, text_tokens
    )
    both = (scores["round_trip_f1"] + scores["round_trip_bleu"] / 100) / 2
    return {"loss": -fmean(means), "round_trip": both, **scores}
