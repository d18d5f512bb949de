"""Mending grounded pairs with what the two models have learned."""

from collections.abc import Sequence

from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.labelled import in_tail_order
from fairseq_egd.kb.triples import Pair, Triple, Triples
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.training.rewards import Judge

# The reward that a triple needs when only one of grounding and the extractor proposes it.
KEEP_GROUNDED, ADD_EXTRACTED = 0.5, 0.8


def repair(
    pairs: Sequence[Pair], extracted: Sequence[Triples], judge: Judge, kb: KBIndex, lexicon: Lexicon
) -> list[Pair]:
    """Keep what both propose for a text, and let the generator's reward settle the rest."""
    disputes = {}
    for at, (pair, proposed) in enumerate(zip(pairs, extracted, strict=True)):
        doubted = [triple for triple in pair.triples if triple not in proposed]
        new = [
            triple for triple in dict.fromkeys(proposed) if triple not in pair.triples and kb.holds(triple)
        ]
        if doubted or new:
            disputes[at] = doubted, new
    texts = judge.subwords.encode_texts([pairs[at].text for at in disputes])
    claims = [(doubted + new, text) for (doubted, new), text in zip(disputes.values(), texts, strict=True)]
    repaired = list(pairs)
    for (at, (doubted, new)), rewards in zip(disputes.items(), judge.triple_rewards(claims), strict=True):
        pair, reward = pairs[at], dict(zip(doubted + new, rewards, strict=True))
        kept = [triple for triple in pair.triples if reward.get(triple, 1.0) >= KEEP_GROUNDED]
        # Common words alone earn a short triple a good reward, so a new one must also explain something.
        left = len(lexicon.unexplained(kept, pair.text))
        for triple in new:
            if (
                reward[triple] >= ADD_EXTRACTED
                and (fewer := len(lexicon.unexplained([*kept, triple], pair.text))) < left
            ):
                kept, left = [*kept, triple], fewer
        if tuple(kept) != pair.triples:
            repaired[at] = with_triples(pair, in_text_order(kept, pair.text, lexicon), lexicon)
    return repaired


def with_triples(pair: Pair, triples: Triples, lexicon: Lexicon) -> Pair:
    """Its weight follows how much of the text they leave unexplained."""
    before, left = (len(lexicon.unexplained(some, pair.text)) for some in (pair.triples, triples))
    return Pair(triples, pair.text, max(0.0, 1 - (1 - pair.weight) * (left + 1) / (before + 1)))


def in_text_order(triples: Sequence[Triple], text: str, lexicon: Lexicon) -> Triples:
    """The extractor learns best when it can read from left to right."""
    tails = {triple.tail for triple in triples} if len(triples) > 1 else ()
    return in_tail_order(triples, {tail: at.start for tail in tails if (at := lexicon.find(tail, text))})
