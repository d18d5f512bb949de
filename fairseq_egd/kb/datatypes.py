"""The datatypes of literals: which values each allows, and how a reader would write them."""

import json
import re
from calendar import monthrange
from decimal import Decimal
from functools import cache
from math import inf
from xml.etree import ElementTree

XSD = "http://www.w3.org/2001/XMLSchema#"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_UNITS = "http://dbpedia.org/datatype/"

# The lexical spaces of XML Schema 1.1, part 2.
_DECIMAL = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
_NUMBER = re.compile(rf"{_DECIMAL}(?:[eE][+-]?[0-9]{{1,3}})?")  # no double has a longer exponent
_YEAR = r"(?P<year>-?(?:[1-9][0-9]{3,}|0[0-9]{3}))"
_MONTH, _DAY = r"(?P<month>0[1-9]|1[0-2])", r"(?P<day>0[1-9]|[12][0-9]|3[01])"
_DATE = f"{_YEAR}-{_MONTH}-{_DAY}"
_TIME = r"(?:(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?|24:00:00(?:\.0+)?)"
_ZONE = r"(?:Z|[+-](?:(?:0[0-9]|1[0-3]):[0-5][0-9]|14:00))"
_MONTHS = r"(?:[0-9]+Y)?(?:[0-9]+M)?"
_DAYS = r"(?:[0-9]+D)?(?:T(?=.)(?:[0-9]+H)?(?:[0-9]+M)?(?:[0-9]+(?:\.[0-9]+)?S)?)?"
_BASE64 = "[A-Za-z0-9+/]"
_FORMS = {
    **dict.fromkeys(("double", "float"), rf"{_DECIMAL}(?:[eE][+-]?[0-9]+)?|[+-]?INF|NaN"),
    "decimal": _DECIMAL,
    "boolean": "true|false|0|1",
    "dateTimeStamp": f"{_DATE}T{_TIME}{_ZONE}",
    "dateTime": f"{_DATE}T{_TIME}{_ZONE}?",
    "date": f"{_DATE}{_ZONE}?",
    "gYearMonth": f"{_YEAR}-{_MONTH}{_ZONE}?",
    "gYear": f"{_YEAR}{_ZONE}?",
    "gMonthDay": f"--{_MONTH}-{_DAY}{_ZONE}?",
    "gMonth": f"--{_MONTH}{_ZONE}?",
    "gDay": f"---{_DAY}{_ZONE}?",
    "time": f"{_TIME}{_ZONE}?",
    "duration": f"-?P(?=.){_MONTHS}{_DAYS}",
    "yearMonthDuration": f"-?P(?=.){_MONTHS}",
    "dayTimeDuration": f"-?P(?=.){_DAYS}",
    "hexBinary": "(?:[0-9a-fA-F]{2})*",
    "base64Binary": f"(?:{_BASE64}{{4}})*(?:{_BASE64}{{2}}[AEIMQUYcgkosw048]=|{_BASE64}[AQgw]==)?",
    "anyURI": r"\S*",
    "string": "(?s).*",
    "normalizedString": r"[^\r\n\t]*",
    "token": r"(?:[^ \r\n\t]+(?: [^ \r\n\t]+)*)?",
    "language": "[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*",
    "NMTOKEN": r"[\w.:-]+",
    "Name": r"(?:[^\W\d]|:)[\w.:-]*",
    "NCName": r"[^\W\d][\w.-]*",
}
_BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
_INTEGER_RANGES: dict[str, tuple[float, float]] = {
    **{name: (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for name, bits in _BITS.items()},
    **{f"unsigned{name.title()}": (0, 2**bits - 1) for name, bits in _BITS.items()},
    "integer": (-inf, inf),
    "positiveInteger": (1, inf),
    "nonNegativeInteger": (0, inf),
    "negativeInteger": (-inf, -1),
    "nonPositiveInteger": (-inf, 0),
}
_GEOMETRY = re.compile(r"(?is)(?:<\S+>\s+)?[a-z ]+(?:\(.*\)| empty)")
_CALENDAR = [XSD + name for name in ("date", "gYearMonth", "gYear", "dateTime", "dateTimeStamp")]
_LEAP_YEAR = "2000"  # for a day that has no year
_YEAR_DIGITS = 4  # the least that a year is written with, and enough to tell a leap year
_MIDNIGHT = "T00:00:00Z"
# What is cut from a value to say no more than it means. Many graphs have no other way to write a day than as
# its midnight, and some write a year as its 1 January.
_MEANT = {
    **dict.fromkeys(
        ("date", "dateTime", "dateTimeStamp"), rf"\+?(-?\d+-\d\d-\d\d)(?:T00:00:00(?:\.0+)?)?{_ZONE}?"
    ),
    "gYearMonth": r"\+?(-?\d+-\d\d)(?:[-+Z].*)?",
    "gYear": r"\+?0*(-?\d+)(?:[-+Z].*)?",
    **dict.fromkeys(("decimal", "double", "float", *_INTEGER_RANGES), r"\+(.+)"),
}
_MEANT_BY_DATATYPE = {XSD + name: re.compile(pattern) for name, pattern in _MEANT.items()}
_PLURALS = {
    "foot": "feet",
    "inch": "inches",
    "degree celsius": "degrees Celsius",
    "degree fahrenheit": "degrees Fahrenheit",
    "pound sterling": "pounds sterling",
    "us dollar": "US dollars",
}
_UNCOUNTED = ("s", "hertz", "power", "yen", "won", "renminbi", "baht", "rand")  # ends that take no `s`


def is_valid(value: str, datatype: str) -> bool:
    """Any value is, for a datatype of no published vocabulary."""
    if datatype.startswith(XSD):
        return _is_valid_xsd(value, datatype.removeprefix(XSD))
    if datatype.endswith("geosparql#wktLiteral"):
        return bool(_GEOMETRY.fullmatch(value))
    try:
        if datatype == f"{_RDF}XMLLiteral":
            ElementTree.fromstring(f"<value>{value}</value>")
        elif datatype == f"{_RDF}JSON":
            json.loads(value)
    except (ElementTree.ParseError, ValueError, RecursionError):
        return False
    return datatype not in (f"{_RDF}langString", f"{_RDF}dirLangString")  # only a language tag may give these


def _is_valid_xsd(value: str, name: str) -> bool:
    if name in _INTEGER_RANGES:
        least, most = _INTEGER_RANGES[name]
        return bool(re.fullmatch("[+-]?[0-9]+", value)) and least <= Decimal(value) <= most
    if name not in _FORMS or not (form := re.fullmatch(_FORMS[name], value)):
        return False
    parts = form.groupdict()
    if not {"month", "day"} <= parts.keys():
        return True
    _, days = monthrange(int(parts.get("year", _LEAP_YEAR)[-_YEAR_DIGITS:]), int(parts["month"]))
    return int(parts["day"]) <= days


def readable_value(value: str, datatype: str) -> str:
    """`1952` for the year `1952-01-01`, and `5.2 (kilometres)` where the datatype is that unit."""
    if pattern := _MEANT_BY_DATATYPE.get(datatype):
        return meant[1] if (meant := pattern.fullmatch(value)) else value
    unit = unit_name(datatype)
    return f"{value} ({unit})" if unit and _NUMBER.fullmatch(value) else value


def fitted(value: str, datatype: str) -> tuple[str, str]:
    """A readable value as this datatype writes it. If it cannot, the value with another datatype or none."""
    if unit := unit_name(datatype):
        number = value.removesuffix(f" ({unit})")
        return (number, datatype) if number != value and _NUMBER.fullmatch(number) else (value, "")
    written = value
    if datatype == f"{XSD}decimal" and "e" in value.lower() and _NUMBER.fullmatch(value):
        written = f"{Decimal(value):f}"
    elif datatype == f"{XSD}gYear" and value.isdecimal():
        written = value.zfill(_YEAR_DIGITS)
    elif datatype.startswith(f"{XSD}dateTime") and re.fullmatch(_DATE, value):
        written = value + _MIDNIGHT
    if is_valid(written, datatype):
        return written, datatype
    others = _CALENDAR if datatype in _CALENDAR else []  # a year among days is still a year
    return value, next((other for other in others if is_valid(value, other)), "")


@cache
def unit_name(datatype: str) -> str:
    """`kilometres per second` for DBpedia's `kilometrePerSecond`, and nothing for any other's datatype."""
    if not datatype.startswith(_UNITS):
        return ""
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", datatype.removeprefix(_UNITS)).lower()
    counted, per, rest = words.partition(" per ")
    for singular, plural in _PLURALS.items():
        if counted.endswith(singular):
            return counted.removesuffix(singular) + plural + per + rest
    return counted + "s" * (not counted.endswith(_UNCOUNTED)) + per + rest
