"""A reviewer's decisions as examples for the reader."""

from collections import Counter
from collections.abc import Sequence

from fairseq_egd.formats.decisions import Decision
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.names import Names
from fairseq_egd.pairing.reader_labels import Labeller
from fairseq_egd.text.mentions import overlap


def decided_examples(
    decisions: Sequence[Decision], names: Names, labeller: Labeller, skipped: Counter[str]
) -> list[Labelled]:
    """A passage may state much else, so each teaches only its own fact. An unwanted one may be true."""
    examples = []
    for decision in (one for one in decisions if one.verdict != "unwanted"):
        triple, proposed = names.readable(decision.triple), names.readable(decision.proposed)
        ends = zip(triple[::2], map(decision.span, ("head", "tail")), strict=True)
        mentions = [Mention(*span, name) for name, span in ends if span]
        found = labeller.mentions(decision.text, (triple,))
        mentions += [one for one in found if not any(overlap(one, other) for other in mentions)]
        named = {mention.entity for mention in mentions}
        if triple.relation not in labeller.kb.relations:
            skipped["decisions about a relation that the KB lacks"] += 1
        elif triple.head not in named or not (
            triple.tail in named or labeller.kb.is_closed_value(*triple[1:])
        ):
            skipped["decisions whose names are not in their text"] += 1
        else:
            # A correction that keeps both names says that the proposal was false.
            judged = (triple, proposed) if set(proposed[::2]) == set(triple[::2]) else (triple,)
            facts = (triple,) * (decision.verdict == "accepted")
            examples.append(Labelled(decision.text, tuple(sorted(mentions)), facts, judged=judged))
    return sorted(examples)
