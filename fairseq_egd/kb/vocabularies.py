"""What published vocabularies mean: RDF, OWL, SKOS, Dublin Core, FOAF, schema.org, Wikibase and DBpedia."""

import re

from fairseq_egd.kb.datatypes import unit_name
from fairseq_egd.kb.terms import IRI, datatype_in, literal_parts, term_name

RDF = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#"
TYPE, WIKIBASE, DBPEDIA = f"{RDF}type>", "<http://wikiba.se/ontology#", "<http://dbpedia.org/ontology/"
SUBCLASS = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
SKOLEM = "/.well-known/genid/"  # in an IRI that stands for a blank node
IS_A, WAS_A = "is a", "was a"  # the readable relations of a subject's type
TOOK_PLACE = "took place"  # and that of an event's date and place

_DC, _FOAF, _SCHEMA = r"purl\.org/dc/(?:terms|elements/1\.1)/", r"xmlns\.com/foaf/0\.1/", r"schema\.org/"
_DBO, _RDFS = r"(?:[\w-]+\.)?dbpedia\.org/(?:ontology|property)/", r"w3\.org/2000/01/rdf-schema#"
_SKOS, _DIRECT = r"w3\.org/2004/02/skos/core#", r"wikidata\.org/prop/direct/"
_OWL, _VCARD, _DOAP = r"w3\.org/2002/07/owl#", r"w3\.org/2006/vcard/ns#", r"usefulinc\.com/ns/doap#"


def _terms(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"<https?://(?:www\.)?(?:{'|'.join(patterns)})>")


# Relations.
TYPES = _terms(r"w3\.org/1999/02/22-rdf-syntax-ns#type", f"{_DIRECT}P31")
LABELS = [_terms(f"{_RDFS}label"), _terms(f"{_SKOS}prefLabel"), _terms(f"{_SCHEMA}name")]  # the best first
OTHER_LABELS = _terms(f"{_SKOS}(?:alt|hidden)Label")
NAMES = _terms(
    f"(?:{_FOAF}|{_DBO}|{_DOAP})name",
    f"{_DC}title",
    f"{_DIRECT}P1476",
    f"{_SCHEMA}headline",
    f"{_VCARD}(?:fn|organization-name)",
    r"w3\.org/2001/vcard-rdf/3\.0#FN",
    r"geonames\.org/ontology#name",
    r"rdf\.freebase\.com/ns/type\.object\.name",
    r"ogp\.me/ns#title",
)
SURNAMES = _terms(
    f"(?:{_FOAF}|{_SCHEMA}|{_VCARD})(?:surname|family(?:N|[_-]n)ame|lastName)", f"{_DIRECT}P734"
)
GIVEN_NAMES = _terms(f"(?:{_FOAF}|{_SCHEMA}|{_VCARD})(?:given(?:N|-?n)ame|firstName)", f"{_DIRECT}P735")
DESCRIPTIONS = _terms(f"(?:{_DC}|{_SCHEMA}|{_DBO})description")
PROSE = _terms(f"{_RDFS}comment", f"(?:{_DBO}|{_DC}|{_SCHEMA})abstract", f"{_SKOS}(?:definition|\\w*[nN]ote)")
VALUES = _terms(r"w3\.org/1999/02/22-rdf-syntax-ns#value", f"{_SCHEMA}value")  # a node's main one
UNITS = _terms(f"{_SCHEMA}(?:unitText|unitCode|currency)")
SETTINGS = _terms(f"{_DBO}(?:place|location|date)", f"{_SCHEMA}location")
DEATHS = _terms(f"(?:{_DBO}|{_SCHEMA})death(?:Date|Year|Place)", f"{_DIRECT}P(?:570|20)")
COORDINATES = _terms(
    r"w3\.org/2003/01/geo/wgs84_pos#\w+", r"georss\.org/georss/\w+", f"{_SCHEMA}(?:geo|latitude|longitude)"
)
_PAGES = (
    f"{_FOAF}(?:\\w*[hH]omepage|weblog|depiction|thumbnail|img|page|isPrimaryTopicOf|mbox\\w*|phone|logo)",
    f"{_SCHEMA}(?:url|image|logo|mainEntityOfPage)",
    f"{_DBO}(?:thumbnail|wikiPageExternalLink)",
    f"{_DIRECT}P(?:856|18)",
)
PAGES = _terms(*_PAGES)  # their values are documents
LINKS = _terms(  # and the others' may be things too
    *_PAGES,
    f"{_FOAF}primaryTopic",
    f"{_SCHEMA}sameAs",
    f"{_RDFS}(?:seeAlso|isDefinedBy)",
    f"{_SKOS}\\w+Match",
    f"{_OWL}(?:sameAs|differentFrom)",
)
ABOUT = _terms(f"{_SCHEMA}about")
REVISIONS = _terms(
    f"{_SCHEMA}(?:version|dateModified)", f"{_OWL}sameAs"
)  # of a Wikibase item, or its redirect
EXPORT_RELATIONS = _terms(r"wikiba\.se/ontology#\w+", f"{_DBO}wikiPage\\w+")
BOOKKEEPING = _terms(r"w3\.org/ns/prov#\w+", f"{_RDFS}(?:domain|range|subPropertyOf|subClassOf)")
# Classes.
PEOPLE = _terms(f"(?:{_FOAF}|{_SCHEMA}|{_DBO})Person", r"wikidata\.org/entity/Q5")
EVENTS = _terms(f"(?:{_SCHEMA}|{_DBO})\\w*Event")
EXPORT_CLASSES = _terms(r"wikiba\.se/ontology#\w+", f"{_OWL}NamedIndividual")
EXPORT_NODES = _terms(  # all that is said of an instance is bookkeeping
    r"wikiba\.se/ontology#(?!(?:Item|Lexeme|Form|Sense|Mediainfo)>)\w+", f"{_OWL}Ontology"
)
MACHINERY = _terms(  # an instance is part of the graph's own workings
    f"{_OWL}(?:\\w*Property|Class|Restriction)",
    f"{_RDFS}Class",
    r"w3\.org/1999/02/22-rdf-syntax-ns#Property",
)
UPPER_CLASSES = _terms(  # they tell a reader nothing
    f"{_OWL}\\w+",
    r"w3\.org/2003/01/geo/wgs84_pos#\w+",
    r"(?:ontologydesignpatterns\.org|umbel\.org|opengis\.net|wikiba\.se|dbpedia\.org/class)/.*",
    f"(?:{_FOAF}|{_SCHEMA}|{_DBO})(?:Thing|Agent|Person|Eukaryote|Wikidata:\\w+)",
    f"{_SKOS}Concept",
    r"wikidata\.org/entity/Q5",
)
BROAD_CLASSES = _terms(  # any other class of the same subject tells more
    f"(?:{_FOAF}|{_SCHEMA}|{_DBO})(?:Work|CreativeWork|WrittenWork|MusicalWork|PeriodicalLiterature|Place"
    "|Location|PopulatedPlace|NaturalPlace|ArchitecturalStructure|Infrastructure|Species|Event|SocietalEvent"
    "|Organi[sz]ation|Product)"
)
CATEGORY = re.compile(r"<.*/(?:resource|wiki)/Category:.*>")
DISAMBIGUATION = re.compile(r" \((?:[^()]* )?[a-z][a-z -]*\)$")  # of a Wikipedia title: `Simon (2004 film)`

# DBpedia's ontology gives a plain double in these units, by what the property measures.
_BASE_UNITS = {
    "square metres": r"area(?:Total|Land|Water|Urban|Metro|Rural)?|floorArea",
    "metres": r"(?:[a-z]+(?=[A-Z]))?(?i:elevation|height|length|width|depth|distance|diameter)"
    r"|prominence|course",
    "seconds": r"runtime|duration|[a-z]+Duration",
    "grams": r"weight|mass",
    "per square kilometre": r"population(?:[A-Z][a-z]+)?Density",
}
_IDENTIFIER = re.compile(
    r"(?:.* )?(?:id|ids|identifier|uuid|guid|uri|url|code|is[bs]n|isni|doi|oclc|lccn|coden|viaf|orcid"
    r"|(?:reference|map|serial|catalog(?:ue)?|registration) number|grid reference)"
)
_OPAQUE = re.compile(
    r"[A-Za-z]{0,3}[_.:-]?\d+|.*__\d+|(?:\w+-)?[\da-fA-F]{8}-?(?:[\da-fA-F]{4}-?){3}[\da-fA-F]{8,}"
    r"|(?=.*\d)[\da-f]{12,}|[mg]\.[\da-z_]+|[A-Z]+_\d{5,}|[\da-f]{12}\.example\.org"
)


def is_opaque_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{0,3}[ _]?\d+", name))


def is_blank(term: str) -> bool:
    return term.startswith("_:") or SKOLEM in term


def is_opaque(term: str) -> bool:
    """Whether an unlabelled name or RDF term says nothing to a reader."""
    if is_blank(term) or re.fullmatch(r"[QP]\d{2,}|wd:Q\d+|wdt:P\d+", term):
        return True
    if not term.startswith("<") or not IRI.fullmatch(term):
        return False
    if "dbpedia.org/resource/" in term:  # a page's title, be it `M25` or `1984`
        return bool(re.search(r"__\w*\d+>$", term))
    return bool(_OPAQUE.fullmatch(term_name(term)))


def is_identifier(relation: str) -> bool:
    """By a relation's readable name."""
    return bool(_IDENTIFIER.fullmatch(relation))


def unit_of(relation: str, value: str) -> str:
    """The unit that DBpedia leaves to a property or a datatype."""
    datatype = datatype_in((literal_parts(value) or ("", ""))[1])
    if not (relation.startswith(DBPEDIA) and datatype.endswith(("#double", "#float"))):
        return unit_name(datatype)
    name = term_name(relation)
    return next((unit for unit, names in _BASE_UNITS.items() if re.fullmatch(names, name)), "")
