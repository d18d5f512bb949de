"""RDF terms, spelled as in N-Triples: `<iri>`, `_:blank`, `"text"@en` and `"1"^^<datatype>`."""

import re
from json.encoder import encode_basestring
from urllib.parse import quote, unquote

from fairseq_egd.kb.datatypes import XSD, fitted, readable_value

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
LANGUAGE_TAG = r"@[A-Za-z]+(?:-[A-Za-z0-9]+)*"
_NOT_IN_IRI = r'\x00-\x20\s<>"{}|^`\\'
_UNFIT_FOR_IRI = re.compile(f"[{_NOT_IN_IRI}]")
_ESCAPE = re.compile(r"""\\(?:[tbnrf"'\\]|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})""")

IRI = re.compile(rf"<{SCHEME.pattern}[^{_NOT_IN_IRI}]*>")
BLANK = re.compile(r"_:[A-Za-z0-9]+")
# WebNLG's original triples abbreviate datatypes, as in `"1.5"^^xsd:double`.
LITERAL = re.compile(rf'"((?:[^"\\]++|{_ESCAPE.pattern})*)"({LANGUAGE_TAG}|\^\^(?:<\S+>|\w+:\w+))?')
WEB_ADDRESS = re.compile(r'(?:https?://|ftp://|mailto:|tel:)[^\s"]+')

_TITLED = re.compile(r"<https?://(?:(?:[\w-]+\.)?dbpedia\.org/resource|[\w.-]+\.wikipedia\.org/wiki)/(.+)>")
# How a document points at the one thing that it is about: `alice/profile/card#me` is Alice.
_SELF = re.compile(r"(?:/profile)?(?:/card|/foaf|/index)?(?:\.(?:ttl|rdf|html|jsonld))?/?#(?:me|this|i)$")


def iri(address: str) -> str:
    return "<" + _UNFIT_FOR_IRI.sub(lambda character: quote(character[0]), address) + ">"


def literal(value: str, suffix: str = "") -> str:
    return encode_basestring(value) + suffix  # JSON's escapes are all N-Triples escapes


def whole_characters(text: str) -> str:
    """Join surrogates, since some exporters escape one character as two. A lone one becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    return whole_characters(_ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode-escape"), text))


def literal_parts(term: str) -> tuple[str, str] | None:
    """The value of a literal and its `@language` or `^^datatype`, if `term` is one."""
    parts = LITERAL.fullmatch(term)
    return (unescaped(parts[1]), parts[2] or "") if parts else None


def suffix_for(language: str | None, datatype: str | None) -> str:
    """What follows a literal's value. `datatype` is a term, and a language wins over it."""
    return f"@{language}" if language else f"^^{datatype}" if datatype else ""


def language_in(suffix: str) -> str:
    """The language tag in what follows a literal's value, if that gives one."""
    return suffix[1:] if suffix.startswith("@") else ""


def datatype_in(suffix: str) -> str:
    """The address of the datatype in what follows a literal's value, if that gives one."""
    if suffix.startswith("^^xsd:"):
        return XSD + suffix.removeprefix("^^xsd:")
    return suffix.removeprefix("^^<").removesuffix(">") if suffix.startswith("^^<") else ""


def typed_like(value: str, suffix: str) -> str:
    """A literal with this language or datatype, or a plain one if the datatype does not allow the value."""
    if not (datatype := datatype_in(suffix)):
        return literal(value, suffix)
    value, datatype = fitted(value, datatype)
    return literal(value, f"^^<{datatype}>" if datatype else "")


def page_title(term: str) -> str:
    """Of a Wikipedia page or its DBpedia resource. It may hold a slash, as `AC/DC` does."""
    return unquote(titled[1]) if "pedia.org/" in term and (titled := _TITLED.fullmatch(term)) else ""


def term_name(term: str) -> str:
    """The last part of an IRI or the value of a literal. Any other name is its own."""
    if term.startswith("<") and IRI.fullmatch(term):
        address = term[1:-1]
        named = _SELF.sub("", address) if "#" in address else address
        last = re.split("[/#]" if "/" in named else "[:#]", named.rstrip("/#"))[-1]
        return page_title(term) or unquote(last) or address
    if term.startswith('"') and (parts := literal_parts(term)):
        value, suffix = parts
        return readable_value(value, datatype_in(suffix)) if value.strip() else term
    return term
