"""RDF terms, spelled as in N-Triples: `<iri>`, `_:blank`, `"text"@en` and `"1"^^<datatype>`."""

import json
import re
from calendar import monthrange
from urllib.parse import quote, unquote

XSD = "http://www.w3.org/2001/XMLSchema#"

_NOT_IN_IRI = r'\x00-\x20\s<>"{}|^`\\'
IRI = re.compile(rf"<[A-Za-z][A-Za-z0-9+.-]*:[^{_NOT_IN_IRI}]*>")
BLANK = re.compile(r"_:[A-Za-z0-9]+")
# WebNLG's original triples abbreviate datatypes, as in `"1.5"^^xsd:double`.
LITERAL = re.compile(
    r'("(?:[^"\\]|\\["\\bfnrt]|\\u00[0-9a-fA-F]{2})*")(@[A-Za-z]+(?:-[A-Za-z0-9]+)*|\^\^(?:<\S+>|\w+:\w+))?'
)

_INTEGER = r"[+-]?[0-9]+"
_DECIMAL = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)"
_YEAR = r"-?[0-9]{4,}"
_MONTH = _YEAR + r"-(0[1-9]|1[0-2])"
_DATE = _MONTH + r"-(0[1-9]|[12][0-9]|3[01])"
_TIME = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2})?"
_MIDNIGHT = "T00:00:00Z"
_LEXICAL_FORMS = {
    **dict.fromkeys(("integer", "int", "long", "short", "byte"), _INTEGER),
    **dict.fromkeys(("nonNegativeInteger", "unsignedInt", "unsignedLong"), r"\+?[0-9]+"),
    **dict.fromkeys(("double", "float"), _DECIMAL + r"([eE][+-]?[0-9]+)?"),
    "positiveInteger": r"\+?0*[1-9][0-9]*",
    "decimal": _DECIMAL,
    "boolean": "true|false|0|1",
    "gYear": _YEAR,
    "gYearMonth": _MONTH,
    "date": _DATE,
    "time": _TIME,
    "dateTime": f"{_DATE}T{_TIME}",
}


def iri(address: str) -> str:
    return "<" + re.sub(f"[{_NOT_IN_IRI}]", lambda character: quote(character[0]), address) + ">"


def literal(value: str, suffix: str = "") -> str:
    return json.dumps(value, ensure_ascii=False) + suffix  # JSON's escapes are all N-Triples escapes


def literal_parts(term: str) -> tuple[str, str] | None:
    """The value of a literal and its `@language` or `^^datatype`, if `term` is one."""
    parts = LITERAL.fullmatch(term)
    return (json.loads(parts[1], strict=False), parts[2] or "") if parts else None


def typed_like(value: str, suffix: str) -> str:
    """A literal with this language or datatype, or a plain one if the datatype does not allow the value."""
    datatype = suffix.removeprefix(f"^^<{XSD}").removesuffix(">")
    if datatype == "dateTime" and re.fullmatch(_DATE, value):
        value += _MIDNIGHT
    allowed = bool(re.fullmatch(_LEXICAL_FORMS.get(datatype, "(?s).*"), value))
    if allowed and datatype in ("date", "dateTime"):
        year, month, day = value.partition("T")[0].rsplit("-", 2)
        allowed = int(day) <= monthrange(int(year[-4:]), int(month))[1]
    return literal(value, suffix if allowed else "")


def term_name(term: str) -> str:
    """The last part of an IRI or the value of a literal. Any other name is its own."""
    if term.startswith("<") and IRI.fullmatch(term):
        address = term[1:-1]
        last = re.split("[/#]" if "/" in address else "[:#]", address.rstrip("/#"))[-1]
        return unquote(last) or address
    if term.startswith('"') and (parts := literal_parts(term)):
        value, suffix = parts
        if suffix.endswith("#dateTime>"):  # many graphs have no other way to write a day
            value = value.removesuffix(_MIDNIGHT)
        if suffix.endswith(("#dateTime>", "#decimal>", "#integer>")):
            value = value.removeprefix("+")
        return value if value.strip() else term
    return term
