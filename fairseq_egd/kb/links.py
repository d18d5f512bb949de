"""Telling the IRIs that are web addresses, and stay whole, from those that stand for a thing."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from fairseq_egd.kb.terms import WEB_ADDRESS, page_title, term_name
from fairseq_egd.kb.vocabularies import LINKS, PAGES, TYPES

_Triple = tuple[str, str, str]

_LINK_WORDS = re.compile(
    r"(?:.*[ _-]|.*[a-z](?=[A-Z]))?"
    r"(?i:url|www|web|(?:web|home)[ _-]?(?:site|page)|(?:web|external)[ _-]?link)"
)
# A site's root, a folder, a query or a file.
_DOCUMENT = re.compile(
    r"<(?:mailto:|tel:|ftp:|https?://[^/]*>$)|/>$|\?|/Special:FilePath/"
    r"|\.(?i:s?html?|php|aspx?|jsp|jpe?g|png|gif|svg|webp|tiff?|pdf|mp[34]|ogg|zip)>$"
)
# A thing's IRI mostly has a capital, a fragment, or plain `http` without `www`.
_PAGE = re.compile(r"<(?:https://|http://www\.)[^#]*/[^A-Z#/][^#/]*>")
_HOST = re.compile(r"<https?://([^/>]*)")


@cache
def _leads_to_pages(relation: str, label: str | None) -> bool:
    return bool(PAGES.fullmatch(relation) or _LINK_WORDS.fullmatch(label or term_name(relation)))


@cache
def _leads_to_links(relation: str, label: str | None) -> bool:
    return bool(LINKS.fullmatch(relation)) or _leads_to_pages(relation, label)


def is_link(triple: _Triple, labels: Mapping[str, str]) -> bool:
    """Whether the tail is an unlabelled IRI that this triple gives as an address."""
    head, relation, tail = triple
    if not tail.startswith("<") or labels.get(tail):
        return False
    if _leads_to_links(relation, labels.get(relation)):
        return bool(WEB_ADDRESS.fullmatch(tail[1:-1]))
    if _DOCUMENT.search(tail):
        return not page_title(tail) and bool(WEB_ADDRESS.fullmatch(tail[1:-1]))
    if not _PAGE.fullmatch(tail) or page_title(tail) or TYPES.fullmatch(relation):
        return False
    own, *others = (_HOST.findall(term) for term in (tail, head, relation))
    return all(others) and own not in others


def web_addresses(triples: Collection[_Triple], labels: Mapping[str, str]) -> dict[str, str]:
    """The address of each IRI that the graph uses as nothing else. A home page may have facts of its own."""
    links = {triple for triple in triples if is_link(triple, labels)}
    if not links:
        return {}
    pages = {tail for _, relation, tail in links if _leads_to_pages(relation, labels.get(relation))}
    things = {head for head, _, _ in triples} | {triple[2] for triple in triples if triple not in links}
    return {tail: tail[1:-1] for _, _, tail in links if tail in pages or tail not in things}
