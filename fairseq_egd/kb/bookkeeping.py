"""The triples that an export adds about itself, or that only mark a gap: none is a fact of the world."""

import re
from collections.abc import Mapping, Sequence

from fairseq_egd.kb.triples import Triple
from fairseq_egd.kb.vocabularies import (
    ABOUT,
    EXPORT_CLASSES,
    EXPORT_NODES,
    EXPORT_RELATIONS,
    REVISIONS,
    SKOLEM,
    TYPE,
    is_blank,
)
from fairseq_egd.kb.wikibase import ITEM, entity_of, use_of

BOOKKEEPING, UNKNOWN = "bookkeeping", "unknown values"
_EXPORT_SUBJECT = re.compile(
    r"<http://wikiba\.se/.*|<.*/Special:EntityData/.*"
    r"|<http://www\.wikidata\.org/(?:entity/P\d|entity/statement/|prop/|reference/|value/).*"
)
_STATEMENT = re.compile(r"<.*/statement/[QqPpLl]\d+-.*")
_NO_VALUE = re.compile(r"<.*/prop/novalue/P\d+>")
_WIKI_PAGE = re.compile(r"<https?://[^/]+/wiki/.*")


class Bookkeeping:
    """A look-alike is not enough: anyone's `…/entity/P1` may be a person, and `…/prop/P1` a relation."""

    def __init__(self, facts: Sequence[Triple], labels: Mapping[str, str]) -> None:
        self._heads, self._labels = {fact.head for fact in facts}, labels
        self._uses = {relation: use_of(relation) for relation in {fact.relation for fact in facts}}
        wikibase = {relation: use for relation, use in self._uses.items() if use}
        self._relations = {relation for relation, use in wikibase.items() if use != "direct/"}
        self._relations.update(filter(EXPORT_RELATIONS.fullmatch, self._uses))
        self._of_items = set(filter(REVISIONS.fullmatch, self._uses if wikibase else ()))
        of_nodes = {relation for relation, use in wikibase.items() if not use.startswith("direct")}
        about = set(filter(ABOUT.fullmatch, self._uses))
        self.subjects = {
            head
            for head, relation, tail in facts
            if relation in of_nodes
            or (relation == TYPE and EXPORT_NODES.fullmatch(tail))
            or (relation in about and ITEM.fullmatch(tail) and _WIKI_PAGE.fullmatch(head))  # a site link
        }
        self.subjects.update(filter(_EXPORT_SUBJECT.fullmatch, self._heads))
        self.subjects.update(wikibase, map(entity_of, wikibase))  # the properties themselves

    def reason(self, fact: Triple) -> str:
        """Why this is no fact, if it is none."""
        head, relation, tail = fact
        use = self._uses.get(relation, "direct/")  # only a folded statement has a relation that is new
        if (
            head in self.subjects
            or relation in self._relations
            or (relation == TYPE and (EXPORT_CLASSES.fullmatch(tail) or _NO_VALUE.fullmatch(tail)))
            or (relation in self._of_items and ITEM.fullmatch(head))
            or (use == "" and (tail in self.subjects or _STATEMENT.fullmatch(tail)))
        ):
            return BOOKKEEPING
        if use and is_blank(tail) and (SKOLEM in tail or not (tail in self._labels or tail in self._heads)):
            return UNKNOWN
        return ""
