"""Does a text state these triples, and nothing else?"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fairseq_egd.data.labelled import Labelled
from fairseq_egd.data.triples import Triple, names_of
from fairseq_egd.describe.flaws import flaw_of
from fairseq_egd.describe.leads import are_alike, is_led_by_name
from fairseq_egd.describe.leftovers import leftovers, runs
from fairseq_egd.describe.locating import located
from fairseq_egd.describe.results import Unsupported
from fairseq_egd.describe.style import Style
from fairseq_egd.extract.results import MIN_CONFIDENCE, Fact
from fairseq_egd.pairing.labelling import Labeller
from fairseq_egd.text.mentions import Span, overlap
from fairseq_egd.text.words import is_number

READ_BACK = 0.2  # the extractor's probability from which a triple counts as stated
READ_BACK_DRAFT = 0.05  # less, as a draft has no word that could deny it or mean something else
READ_BACK_NAMED = 0.01  # less again after the relation's own name: the reader is never sure of a rare one
RIVAL = 0.5  # the share that it needs of another relation's between the same names
FURTHER = 0.5  # the probability from which one that was not given does

# For each text, the chance of every triple that the extractor sees between the mentions.
Weigh = Callable[[Sequence[Labelled]], list[dict[Triple, float]]]


class Verdict(NamedTuple):
    missing: list[Triple]
    further: list[Triple]  # between names that no given triple joins in that direction

    @property
    def passed(self) -> bool:
        return not self.missing and not self.further


class Checker:
    def __init__(self, labeller: Labeller, weigh: Weigh, style: Style) -> None:
        self._style = style
        self._labeller, self._lexicon, self._weigh = labeller, labeller.lexicon, weigh

    def locate(self, one: Labelled) -> Labelled:
        return located(one, self._labeller)

    def unnamed(self, one: Labelled) -> list[Triple]:
        """The triples with an end that the text lacks, unless it is a value that texts only imply."""
        named = {mention.entity for mention in one.mentions}
        return [
            triple
            for triple in one.facts
            if triple.head not in named
            or triple.tail not in named
            and not self._labeller.kb.is_closed_value(triple.relation, triple.tail)
        ]

    def flaw(self, one: Labelled) -> str | None:
        """Why a draft cannot be printed, as far as its words alone show."""
        if self.unnamed(one):
            return "a name is missing"
        return flaw_of(one, self._lexicon, self._style)

    def judge(self, texts: Sequence[Labelled], drafts: bool = False) -> list[Verdict]:
        """The extractor's view of texts whose mentions have been located. `drafts` have no `flaw`."""
        verdicts = []
        for one, chances in zip(texts, self._weigh(texts) if texts else (), strict=True):
            unnamed, joined = self.unnamed(one), {(head, tail) for head, _, tail in one.facts}
            missing = [t for t in one.facts if t in unnamed or not self._is_stated(t, chances, one, drafts)]
            further = [t for t, p in chances.items() if p >= FURTHER and (t.head, t.tail) not in joined]
            verdicts.append(Verdict(missing, [t for t in further if not self._follows(t, one)]))
        return verdicts

    def _is_stated(self, triple: Triple, chances: dict[Triple, float], one: Labelled, draft: bool) -> bool:
        """It must be likelier than its reverse, and not far less likely than another relation of the pair.

        Where texts word two relations alike, the reader can only guess which one a draft means.
        """
        pair = {t: p for t, p in chances.items() if t[::2] == triple[::2]}
        same = {triple, *(t for t in pair if draft and are_alike(triple[1], t[1], self._style.leads))}
        chance = max(pair.get(t, 0.0) for t in same)
        rival = max((p for t, p in pair.items() if t not in same and t not in one.facts), default=0.0)
        reverse = Triple(*reversed(triple))
        least = max(READ_BACK_DRAFT if draft else READ_BACK, RIVAL * rival)
        if draft and is_led_by_name(triple, one):
            least = READ_BACK_NAMED
        return chance >= least and (reverse in one.facts or chance > chances.get(reverse, 0.0))

    def _follows(self, triple: Triple, one: Labelled) -> bool:
        """`in Bergen, Norway` also gives Bergen's country. That passes only where the KB knows it is so."""
        return self._labeller.kb.holds(triple) and any(fact.tail == triple.tail for fact in one.facts)

    def unsupported(self, one: Labelled, extracted: Sequence[Fact]) -> list[Unsupported]:
        """The facts that were extracted and not given, and then any other name, number or run of content."""
        left, names = leftovers(one, self._lexicon), set(names_of(one.facts))
        own, claims = [mention for mention in one.mentions if mention.entity in names], []

        def entity(name: str, span: Span | None) -> str:
            return next((mention.entity for mention in own if span and overlap(mention, span)), name)

        for (head, relation, tail), confidence, head_span, tail_span, _ in extracted:
            triple = Triple(entity(head, head_span), relation, entity(tail, tail_span))
            # A KB has near synonyms, so a second relation of a given pair needs a word of its own.
            synonym = any(given[::2] == triple[::2] for given in one.facts) and self._lexicon.words_for(
                relation
            ).isdisjoint(word.folded for word in left)
            if confidence >= MIN_CONFIDENCE and not (
                synonym or triple.head == triple.tail or self._follows(triple, one)
            ):
                span = (
                    head_span if triple.tail in names and triple.head not in names else tail_span
                ) or head_span
                claims += [Unsupported(one.text[slice(*span)], span, triple)] if span else []
        told = {word for claim in claims if claim.triple for word in self._lexicon.words_for(claim.triple[1])}
        rest = [w for w in left if w.folded not in told and not any(overlap(w, c.span) for c in claims)]
        claims += [
            Unsupported(one.text[a:b], (a, b)) for a, b in runs(rest, one.text) if _claims(one.text, a, b)
        ]
        return sorted(claims, key=lambda claim: claim.span)


def _claims(text: str, start: int, end: int) -> bool:
    """One plain word is more often a turn of phrase than a claim."""
    words = text[start:end]
    opens = start == 0 or text[max(0, start - 2)] in ".!?"
    return " " in words or is_number(words) or words[0].isdecimal() or words[0].isupper() and not opens
