"""What anyone's text says beyond its triples, and the words by which it takes one back."""

import re
from collections.abc import Sequence

from fairseq_egd.describe.leftovers import leftovers, runs
from fairseq_egd.describe.results import Unsupported
from fairseq_egd.extract.results import Fact
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.kb.triples import Triple, names_of
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.text.english import HEDGES
from fairseq_egd.text.mentions import Span, overlap
from fairseq_egd.text.words import is_number

_NEW_CLAUSE = re.compile(r"(?:[.;]|,? (?:and|but|while)) $")


def with_other_names(one: Labelled, lexicon: Lexicon) -> Labelled:
    """The reader must know of a name that nobody gave, or it may give that one's facts to a given name."""
    capitals = [word for word in leftovers(one, lexicon) if one.text[word.start].isupper()]
    others = [
        Mention(start, end, one.text[start:end])
        for start, end in runs(capitals, one.text)
        if _is_a_claim(one.text, start, end) and not any(overlap((start, end), m) for m in one.mentions)
    ]
    return one._replace(mentions=tuple(sorted([*one.mentions, *others])))


def is_hedged(triple: Triple, one: Labelled, lexicon: Lexicon) -> bool:
    """`near Kelby`, `the former capital` and `Jane Roe's brother`, wherever the text has the value."""
    hedges = [word for word in leftovers(one, lexicon) if word.folded in HEDGES]
    places, heads, hedged = one.mentions, {fact.head for fact in one.facts}, []
    for at, (start, end, name) in enumerate(places):
        if name == triple.tail:
            before = places[at - 1].end if at else 0
            leads = triple.head not in {mention.entity for mention in places[:at]} and at + 1 < len(places)
            gap = (end, places[at + 1].start) if leads else (before, start)
            near = any(overlap(word, gap) and "." not in one.text[word.end : gap[1]] for word in hedges)
            hedged.append(
                near or name not in heads and not leads and one.text.startswith(("'s ", "’s "), end)
            )
    return bool(hedged) and all(hedged)


def is_anothers(triple: Triple, one: Labelled, chances: dict[Triple, float]) -> bool:
    """Whether the value stands in a clause of another subject, to whom the reader would sooner give it."""
    own = {triple.head, *(fact.tail for fact in one.facts if fact.head == triple.head)}
    return any(
        subject.entity not in own
        and value.entity == triple.tail
        and _NEW_CLAUSE.search(one.text, before.end, subject.start)
        and before.entity != triple.head
        and chances.get(triple._replace(head=subject.entity), 0) > chances.get(triple, 0)
        and triple._replace(head=subject.entity) not in one.facts
        for before, subject, value in zip(one.mentions, one.mentions[1:], one.mentions[2:], strict=False)
    )


def unsupported(one: Labelled, extracted: Sequence[Fact], lexicon: Lexicon) -> list[Unsupported]:
    """The facts that were extracted and not given, and then any other name, number or run of content."""
    left, names = leftovers(one, lexicon), set(names_of(one.facts))
    own, claims = [mention for mention in one.mentions if mention.entity in names], []
    pairs, left_words = {fact[::2] for fact in one.facts}, {word.folded for word in left}

    def entity(name: str, span: Span | None) -> str:
        return next((mention.entity for mention in own if span and overlap(mention, span)), name)

    for (head, relation, tail), _, head_span, tail_span, _ in extracted:
        triple = Triple(entity(head, head_span), relation, entity(tail, tail_span))
        # A KB has near synonyms, so a second relation of a given pair needs a word of its own.
        synonym = triple[::2] in pairs and lexicon.words_for(relation).isdisjoint(left_words)
        span = tail_span if tail_span and (triple.head in names or triple.tail not in names) else head_span
        if span and not synonym and triple.head != triple.tail:
            claims.append(Unsupported(one.text[slice(*span)], span, triple))
    told = {word for claim in claims if claim.triple for word in lexicon.words_for(claim.triple.relation)}
    rest = [w for w in left if w.folded not in told and not any(overlap(w, claim.span) for claim in claims)]
    spans = (span for span in runs(rest, one.text) if _is_a_claim(one.text, *span))
    return sorted(
        claims + [Unsupported(one.text[slice(*span)], span) for span in spans], key=lambda c: c.span
    )


def _is_a_claim(text: str, start: int, end: int) -> bool:
    """One plain word is more often a turn of phrase."""
    words, opens = text[start:end], start == 0 or text[max(0, start - 2)] in ".!?"
    return " " in words or is_number(words) or words[0].isdecimal() or words[0].isupper() and not opens
