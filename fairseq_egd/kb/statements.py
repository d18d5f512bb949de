"""From the statements of RDF files to a knowledge base's labels and facts."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from fairseq_egd.kb.bookkeeping import Bookkeeping
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.labels import Fit, find_labels, fit, text_of
from fairseq_egd.kb.triples import Triple
from fairseq_egd.kb.vocabularies import DESCRIPTIONS, LABELS, NAMES, OTHER_LABELS, PROSE, is_blank
from fairseq_egd.kb.wikibase import ITEM, entity_of, find_claims

log = logging.getLogger(__name__)

SHOWN_LANGUAGES = 5  # in a message
_EMPTY = re.compile(r'"(?:\s|\\[nrt])*"(?:$|[@^])')


def add_statements(kb: KnowledgeBase, statements: Sequence[Triple], language: str, whole: bool) -> None:
    """Add the labels and facts, and count what is neither.

    `whole` keeps the names, nodes and bookkeeping, for a caller that can fold them or be asked for them.
    """
    labels = find_labels(statements, language)
    if not labels:
        _point_out_other_languages(statements, language)
    claimed = statements if whole else list(_claimed(statements, kb.skipped))
    facts = list(_without_names(claimed, labels, kb.skipped, whole))
    if not whole:
        bookkeeping = Bookkeeping(statements, labels)
        facts = list(_of_the_world(facts, bookkeeping, labels, kb.skipped))
        for page in bookkeeping.subjects:
            if not ITEM.fullmatch(entity_of(page)):  # a property keeps its label
                labels.pop(page, None)
    kb.flat += _in_language(facts, language, kb.skipped)
    for relation in {fact.relation for fact in facts} - labels.keys():
        if label := labels.get(entity_of(relation)):
            labels[relation] = label
    kb.labels.update(labels)


def _point_out_other_languages(statements: Sequence[Triple], language: str) -> None:
    labelling = _matching(statements, *LABELS)
    tags = Counter(text_of(fact.tail)[1].lower() for fact in statements if fact.relation in labelling)
    others = [tag for tag, _ in tags.most_common() if fit(tag, language) is Fit.FOREIGN]
    if found := ", ".join(others[:SHOWN_LANGUAGES]):
        log.warning("no label is in %s, only in %s; choose with --language", language, found)


def _matching(facts: Sequence[Triple], *patterns: re.Pattern[str]) -> set[str]:
    relations = {fact.relation for fact in facts}
    return {relation for relation in relations if any(pattern.fullmatch(relation) for pattern in patterns)}


def _claimed(statements: Sequence[Triple], skipped: Counter[str]) -> Iterator[Triple]:
    """Each Wikibase claim as one triple."""
    claims = find_claims(statements)
    for fact in statements:
        if not claims or fact not in claims:
            yield fact
        elif claim := claims[fact]:
            skipped += Counter(qualifiers=len(claim.qualifiers))
            yield claim.triple


def _without_names(
    statements: Sequence[Triple], labels: Mapping[str, str], skipped: Counter[str], whole: bool
) -> Iterator[Triple]:
    naming = _matching(statements, *LABELS, OTHER_LABELS, *([] if whole else [NAMES]))
    for fact in statements:
        if _EMPTY.match(fact.tail):
            skipped["triples with an empty value"] += 1
        elif fact.relation not in naming or not (name := text_of(fact.tail)[0]):
            yield fact
        elif name != labels.get(fact.head):
            skipped["further names"] += 1


def _of_the_world(
    facts: Sequence[Triple], bookkeeping: Bookkeeping, labels: Mapping[str, str], skipped: Counter[str]
) -> Iterator[Triple]:
    for fact in facts:
        head, _, tail = fact
        if reason := bookkeeping.reason(fact):
            skipped[reason] += 1
        elif (head not in labels and is_blank(head)) or (tail not in labels and is_blank(tail)):
            skipped["triples with an unlabelled blank node"] += 1
        else:
            yield fact


def _in_language(facts: Sequence[Triple], language: str, skipped: Counter[str]) -> Iterator[Triple]:
    """Of a subject's tagged values for a relation, those with the best tag.

    Where all are foreign they stay, since a native name is still a name; but a description is of no use.
    """
    tags = ["" if tail.endswith(('"', ">")) else text_of(tail)[1].lower() for _, _, tail in facts]
    best: dict[tuple[str, str], tuple[Fit, str]] = {}
    for fact, tag in zip(facts, tags, strict=True):
        if tag:
            ranked = fit(tag, language), tag
            best[fact[:2]] = min(ranked, best.get(fact[:2], ranked))
    prose = _matching(facts, DESCRIPTIONS, PROSE) if best else set()
    for fact, tag in zip(facts, tags, strict=True):
        if tag:
            suits, chosen = best[fact[:2]]
            if fact.relation in prose if suits is Fit.FOREIGN else tag != chosen:
                skipped["values in other languages"] += 1
                continue
        yield fact
