"""English word forms, for building a sentence from a relation's name."""

import re

from fairseq_egd.text.dates import looks_like_day, looks_like_year_or_month
from fairseq_egd.text.dictionary import inflected, lemmas


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# They hold a sentence together and claim nothing themselves.
FUNCTION_WORDS = _words(
    """a an the this that these those it its they their them there which who whom whose where when what while
    and also both as well too is are was were be been being has have had having s of in on at to by for from
    with within into one another other such including located situated can he she his her him"""
)
# They only link words. The others mean something themselves: `near` may state a relation.
LINKING_PREPOSITIONS = ("of", "by", "in", "to", "at", "for", "from", "with", "on", "as")
PREPOSITIONS = _words("into after before near under over within about against between through").union(
    LINKING_PREPOSITIONS
)
# One of these before a value takes back the plain statement.
HEDGES = _words(
    "not never no former formerly ex near nearly almost outside allegedly reportedly supposedly future"
)
# Verbs. Their past with a preposition is not passive: `died in`, unlike `founded in`.
INTRANSITIVE = _words(
    """die live work act appear play graduate study serve compete participate belong reside occur happen
    originate come go move perform star teach fight retire collaborate contribute return emigrate travel vote
    speak arrive lie flow depend consist result succeed invest specialise specialize"""
)
# Their passive tells of something that happened once. Any other may still hold, and gets `is`.
DONE_ONCE = _words(
    """found establish form create invent discover design build construct make manufacture develop write
    compose paint direct produce record release publish launch open close complete precede follow succeed
    replace acquire buy sell hire appoint elect select choose educate train bury kill add award influence
    inaugurate dissolve"""
)
PLACED = _words("found find establish form open close build locate base make release publish record bury")
HOLDING = _words("star feature contain include")  # `starring` is a verb, where `editing` is a noun
# As a relation's name, `causes` is far more often the verb than the plural.
RELATING = _words(
    """cause treat supply take cross use produce border lead love like need support target affect block cover
    control feature host hold make offer play run sell serve visit work link report sponsor fund study
    influence match attack help import export flow"""
)
# In a relation's name, they show that its subject may be a person.
OF_PERSONS = _words(
    """birth born death died spouse married child children father mother sibling relative educated education
    occupation profession employer nationality citizenship residence gender"""
)
# And these, that it is none.
OF_THINGS = _words(
    """founded founding opened opening released release published publisher genus headquarters population
    starring"""
)
# And these, that it is no more.
OF_THE_PAST = _words("death died dissolved dissolution defunct demolished demolition")
# Nouns for what a subject is.
WORKS = _words("album single song film movie book novel play opera painting sculpture poem series show game")
PLACES = _words(
    """settlement village town city hamlet municipality commune suburb district place mountain hill peak lake
    island building church castle bridge station airport school park stadium"""
)
# Nouns for whoever made a thing or has it, and what is then said of the thing.
AGENTS = {
    "author": "was written",
    "writer": "was written",
    "composer": "was composed",
    "designer": "was designed",
    "developer": "was developed",
    "founder": "was founded",
    "illustrator": "was illustrated",
    "producer": "was produced",
    "publisher": "is published",
    "operator": "is operated",
}
# And those that say so only of a work: a firm's director did not direct it once.
MAKERS = {
    "director": "was directed",
    "editor": "was edited",
    "artist": "is",
    "band": "is",
}
# Nouns whose verbs no rule could find.
HAPPENINGS = {
    "birth": "was born",
    "death": "died",
    "construction": "was built",
    "formation": "was formed",
    "foundation": "was founded",
    "founding": "was founded",
    "opening": "opened",
    "publication": "was published",
    "release": "was released",
}
# As a relation's name, they take a common noun.
SORTS = _words("genre style format position occupation profession field industry instrument")
OFFICES = _words(
    """president minister governor mayor secretary senator member speaker chairman chair chancellor ambassador
    justice judge commissioner representative bishop archbishop leader premier treasurer director general"""
)
RANKS = ("genus", "tribe", "subfamily", "family", "order", "class", "division", "phylum", "kingdom", "domain")
# Beside the names that CLDR gives.
HOME_NATIONS = frozenset(("England", "Scotland", "Wales", "Northern Ireland"))
BRITAIN = frozenset(("United Kingdom", "UK", "U.K.", "Britain", "Great Britain"))
COUNTRIES = _words("Burma Turkey U.S. U.S.A. US USA Yugoslavia").union(
    HOME_NATIONS, BRITAIN, ("Czech Republic", "Soviet Union", "United States of America")
)
# Where spelling and sound part: `an hour`, `a university`, `an MBA`, `an 18th`.
_AN = re.compile(
    r"[FHLMNRSX](?:[A-Z]{0,2}\b|[^AEIOUa-z\W][A-Z]{2}\b|\.)|(?i:hour|heir|hono|honest|8|1[18](?:\d\d)?(?!\d))"
)
_A = re.compile(r"U(?:[A-Z]{0,3}\b|\.)|(?i:eu|ewe|onc?e\b|uk|uni(?![nmd])|u[bcfglrstv][aeiou])")
_DEMONYM = re.compile(
    r"[A-Z][a-z]+(?:[a-z]ian|ish|ese|ican|ean)|French|German|Dutch|Swiss|Greek|Welsh|Czech|Thai|Cuban|Kenyan"
    r"|Israeli|Iraqi|Pakistani|Icelandic|Argentine|Saudi"
)
# Names of lands, waters, bodies and events that English does not write without `the`.
_ARTICLED = re.compile(
    r"United (?:States|Kingdom|Nations|Arab Emirates)(?: of .*)?|Netherlands|Philippines"
    r"|U\.S\.(?:A\.)?|USA?|UK"
    r"|(?:[A-Z\d]\S+ )+(?:Republic|Empire|Union|Islands|Mountains|Ocean|Sea|River|Association|Authority"
    r"|Agency|Society|Institute|Committee|Commission|Foundation|Fund|Party|Army|Navy|Corps|Force|Division"
    r"|League|Cup|Championships?|Conference|Award|Prize|War|Museum|Time Zone)(?: (?:of|for) .*| \(.*\))?"
    r"|(?:Republic|Kingdom|Federation|University|Ministry|Department|Battle|Order|[a-z]+) of .*"
)
_FIRM = r"(?:Ltd|Inc|Corp|plc|LLC|GmbH)\.?|Records|Airlines|Airways"
_ORGANISATION = re.compile(
    rf".+ (?:{_FIRM}|School|College|University|Academy|Company|Corporation|Hospital|Club|Airport|Station)"
)
_OF_A_KIND = re.compile(
    r"(?:Canton|Province|State|Diocese|Duchy|Isle|Gulf|Siege|Treaty|Church|Bank|House|Academy) of [A-Z].*"
    r"|(?!The )(?:[A-Z]\S+ )+(?:Alps|Andes|Range|Valley|Desert|Wars|Constabulary|Orchestra|Festival|Medal)"
)
# And those that it writes without.
_BARE = re.compile(
    rf"(?:Mount|Lake|Cape|Fort) .+|.+ (?:{_FIRM}|Island|County|Province|Region|Township|Street|Avenue|Airport"
    r"|High School|College|University|Park|Castle)"
)


def time_preposition(relation: str, value: str) -> str:
    """`on` for a day, `in` for a year or a month, and none for any other value."""
    if looks_like_day(value):
        return "on"
    return "in" if looks_like_year_or_month(value, early=relation.endswith(("year", "date"))) else ""


def is_demonym(name: str) -> bool:
    """Whether it looks like `Italian`. So do a few places, so ask only of a value that may be either."""
    return bool(_DEMONYM.fullmatch(name))


def is_common_phrase(words: str, expected: bool = False) -> bool:
    """Whether it has a capital only as a title would: `Hard rock`, but not `Italian composer`.

    Where a common noun is `expected`, one word of the dictionary will do.
    """
    first, _, rest = words.partition(" ")
    if not first.istitle() or rest != rest.lower() or is_demonym(first):
        return False
    known = [bool(lemmas(word.lower())) for word in (first, words.split()[-1])]
    return known[0] and (expected or bool(rest) and known[1])


def is_ordinal(name: str) -> bool:
    return bool(re.fullmatch(r"\d+(?:st|nd|rd|th)", name))


def usually_takes_article(name: str) -> bool:
    return bool(_ARTICLED.fullmatch(name))


def is_organisation(name: str) -> bool:
    return bool(_ORGANISATION.fullmatch(name))


def names_its_kind(name: str) -> bool:
    """Such a name takes `the` in running text, though a title or a heading may drop it."""
    return bool(_OF_A_KIND.fullmatch(name))


def never_takes_article(name: str) -> bool:
    return bool(_BARE.fullmatch(name))


def article_for(words: str) -> str:
    vowel = re.match("[aeiouà-æè-ïò-öø-ü]", words, re.I) and not _A.match(words)
    return "an" if vowel or _AN.match(words) else "a"


def is_participle(word: str) -> bool:
    verb = lemmas(word).get("VERB", word)
    return word != verb and word == inflected(verb, "VBN")


def is_plural(word: str) -> bool:
    return word.endswith(("s", "en")) and lemmas(word).get("NOUN", word) != word
