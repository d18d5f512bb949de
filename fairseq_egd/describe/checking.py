"""Does a text state these triples, and nothing else?"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from fairseq_egd.describe.claims import is_anothers, is_hedged, unsupported, with_other_names
from fairseq_egd.describe.corrections import with_plain_aliases, without_stray_articles
from fairseq_egd.describe.excess import excess_words, trimmed
from fairseq_egd.describe.flaws import flaw_of
from fairseq_egd.describe.lead_words import are_alike, lead_by_name, misplaced
from fairseq_egd.describe.leftovers import Word
from fairseq_egd.describe.mentions import located, with_exact_names
from fairseq_egd.describe.orthography import tidied
from fairseq_egd.describe.places import with_places_in_order
from fairseq_egd.describe.results import Unsupported
from fairseq_egd.describe.style import Style
from fairseq_egd.describe.subjects import Kind
from fairseq_egd.extract.results import MIN_CONFIDENCE, Fact
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.kb.triples import Triple
from fairseq_egd.pairing.reader_labels import Labeller

READ_BACK = 0.2  # the extractor's probability from which a triple counts as stated
READ_BACK_DRAFT = 0.05  # less, as a draft has no word that could deny it or mean something else
READ_BACK_NAMED = 0.01  # less again after the relation's own name: the reader is never sure of a rare one
RIVAL = 0.5  # the share that it needs of another relation's between the same names
FURTHER = 0.5  # the probability from which one that was not given does

# For each text, the chance of every triple that the extractor sees between the mentions.
Weigh = Callable[[Sequence[Labelled]], list[dict[Triple, float]]]
# Before that, the facts of at least some confidence that it finds in each text by itself.
ExtractAndWeigh = Callable[[Sequence[Labelled], float], tuple[list[list[Fact]], list[dict[Triple, float]]]]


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

    def mended(self, draft: Labelled) -> Labelled:
        """Located, and put right in what needs no new word. It has still to pass the check."""
        one = self.locate(with_exact_names(draft, self._style))
        if self._style.english:
            one = trimmed(one, self._excess(one))
            for mend in with_places_in_order, with_plain_aliases, without_stray_articles:
                one = mend(one, self._style)
        return tidied(one, self._style)

    def misstated(self, one: Labelled) -> list[Triple]:
        """The triples that a draft's words alone show it not to state."""
        return self.unnamed(one) or misplaced(one, self._style)

    def flaw(self, one: Labelled, kinds: Mapping[str, Kind]) -> str | None:
        """Why a draft cannot be printed, as far as its words alone show."""
        if self.unnamed(one):
            return "a name is missing"
        if self._excess(one):
            return "words are left over"
        if misplaced(one, self._style):
            return "a value follows another relation's words"
        return flaw_of(one, self._lexicon, self._style, kinds)

    def _excess(self, one: Labelled) -> list[Word]:
        new_subject = any(fact.head not in self._labeller.kb.entities for fact in one.facts)
        return excess_words(one, self._lexicon, self._style, new_subject)

    def judge(self, texts: Sequence[Labelled], drafts: bool = False) -> list[Verdict]:
        """The extractor's view of texts whose mentions have been located. `drafts` have no `flaw`."""
        return list(map(partial(self._verdict, draft=drafts), texts, self._weigh(texts) if texts else ()))

    def _verdict(self, one: Labelled, chances: dict[Triple, float], draft: bool = False) -> Verdict:
        unnamed, joined = self.unnamed(one), {(head, tail) for head, _, tail in one.facts}
        missing = [t for t in one.facts if t in unnamed or not self._is_stated(t, chances, one, draft)]
        further = [t for t, p in chances.items() if p >= FURTHER and (t.head, t.tail) not in joined]
        further = [t for t in further if not self._follows(t, one) and not (draft and self._nests(t, one))]
        return Verdict(missing, further)

    def _is_stated(self, triple: Triple, chances: dict[Triple, float], one: Labelled, draft: bool) -> bool:
        """It must be likelier than its reverse, and not far less likely than another relation of the pair.

        Where texts word two relations alike, the reader can only guess which one a draft means.
        """
        pair = {t: p for t, p in chances.items() if t[::2] == triple[::2]}
        same = {triple, *(t for t in pair if draft and are_alike(triple[1], t[1], self._style))}
        chance = max(pair.get(t, 0.0) for t in same)
        rival = max((p for t, p in pair.items() if t not in same and t not in one.facts), default=0.0)
        reverse = Triple(*reversed(triple))
        least = max(READ_BACK_DRAFT if draft else READ_BACK, RIVAL * rival)
        if all(mention.entity != triple.tail for mention in one.mentions):
            least = MIN_CONFIDENCE  # only the reader can tell `family friendly` from its denial
        elif draft and (lead := lead_by_name(triple, one)):
            if lead.last == "^by" and len({fact.head for fact in one.facts}) == 1:
                return chance >= chances.get(reverse, 0.0)  # `published by` leaves no doubt of the roles
            least = READ_BACK_NAMED
        elif draft and self._style.gives_place(triple):
            least = max(READ_BACK_NAMED, RIVAL * rival)  # its chance is shared with all that `in` may mean
        if is_anothers(triple, one, chances):
            return False
        return chance >= least and (reverse in one.facts or chance > chances.get(reverse, 0.0))

    def _follows(self, triple: Triple, one: Labelled) -> bool:
        """`in Bergen, Norway` also gives Bergen's country. That passes only where the KB knows it is so."""
        return self._labeller.kb.holds(triple) and any(fact.tail == triple.tail for fact in one.facts)

    def _nests(self, triple: Triple, one: Labelled) -> bool:
        """`in Kelby, Norway`, where both place one subject. Phrases would say the same."""
        roles = one.shared_roles(triple.head, triple.tail)
        return self._style.is_country(triple.tail) and any(self._style.habit(r).nested for _, r in roles)

    def check(
        self, texts: Sequence[Labelled], extract_and_weigh: ExtractAndWeigh
    ) -> list[tuple[Labelled, list[Triple], list[Unsupported]]]:
        """For anyone's texts: each one located, what it lacks and what it adds."""
        texts = [with_other_names(self.locate(one), self._lexicon) for one in texts]
        results = []
        for one, facts, chances in zip(texts, *extract_and_weigh(texts, MIN_CONFIDENCE), strict=True):
            unread = self._verdict(one, chances).missing
            missing = [t for t in one.facts if t in unread or is_hedged(t, one, self._lexicon)]
            further = [fact for fact in facts if not self._follows(fact.triple, one)]
            results.append((one, missing, unsupported(one, further, self._lexicon)))
        return results
