import pytest

from fairseq_egd.formats.documents.hyphens import Unwrapper

HYPHENATED = ["a settle-", "ment"]  # shows that the document hyphenates


def unwrapped(broken, *elsewhere, language="en"):
    line, following = broken.split("|")
    return Unwrapper([[line, following], *elsewhere], language).ended(line, following) + following


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("popula-|tion", "population"),
        ("of-|ﬁce", "ofﬁce"),
        ("with-|out", "without"),
        ("Scandi-|navia", "Scandinavia"),
        ("Wood-|bridge", "Woodbridge"),
        ("UNES-|CO", "UNESCO"),
        ("self-govern-|ing", "self-governing"),
        ("well-|known", "well-known"),
        ("four-|year", "four-year"),
        ("London-|based", "London-based"),
        ("Jean-|Paul", "Jean-Paul"),
        ("1914-|1918", "1914-1918"),
        ("19th-|century", "19th-century"),
        ("e-|mail", "e-mail"),
        ("pre-|and post-war", "pre- and post-war"),
        ("1914–|1918", "1914–1918"),
        ("Oslo -|a city", "Oslo - a city"),
        ("東京は|首都", "東京は首都"),
    ],
)
def test_a_hyphen_stays_only_if_it_is_the_words_own(broken, whole):
    assert unwrapped(broken, HYPHENATED, ["London"]) == whole


def test_the_documents_own_spelling_decides():
    assert unwrapped("co-|operate", ["They co-operate."]) == "co-operate"
    assert unwrapped("Mc-|Donald", ["McDonald came."]) == "McDonald"


def test_another_language():
    assert unwrapped("Bevölke-|rung", language="de") == "Bevölkerung"
    assert unwrapped("Baden-|Württemberg", language="de") == "Baden-Württemberg"


def test_a_browsers_own_sign_decides():
    printed = ["a long web\N{HYPHEN}", "site"]
    assert unwrapped("game\N{HYPHEN}|play", ["well-known"]) == "gameplay"
    assert unwrapped("non-|fiction", printed) == "non-fiction"
