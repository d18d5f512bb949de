"""Where a text has the names that a seq2seq extractor wrote, which it often copies badly."""

from collections.abc import Sequence

from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.text.dates import find_dates
from fairseq_egd.text.mentions import (
    Span,
    capitalised_runs,
    inside,
    loose_mention,
    overlap,
    without_qualifier,
)
from fairseq_egd.text.numbers import find_numbers
from fairseq_egd.text.values import kind_of
from fairseq_egd.text.words import name_words, spans_of, words_of


def places_of(names: Sequence[str], text: str, lexicon: Lexicon, language: str) -> dict[str, Span]:
    """Each name whole, nearly, or as the one value of its kind that is left."""
    found, places = {name: lexicon.find_all(name, text) for name in names}, dict[str, Span]()
    for name, mentions in found.items():
        # `Abilene Airport` does not state `Abilene`.
        if own := [
            one for one in mentions if not any(inside(one, o) for some in found.values() for o in some)
        ]:
            places[name] = max(own, key=lambda one: one.score)[:2]
    for name in (name for name in names if name not in places):
        if len(near := _near(name, text, list(places.values()), lexicon, language)) == 1:
            places[name] = near[0]
    # A new name is often copied only in part.
    for start, end in capitalised_runs(text, lexicon.ordinary):
        inner = [name for name, span in places.items() if overlap(span, (start, end))]
        if len(inner) == 1 and kind_of(inner[0]) == "name":
            places[inner[0]] = min(start, places[inner[0]][0]), max(end, places[inner[0]][1])
    return places


def _near(name: str, text: str, taken: list[Span], lexicon: Lexicon, language: str) -> list[Span]:
    def is_free(span: tuple) -> bool:
        return not any(overlap(span, other) for other in taken)

    if kind_of(name) == "name":
        spans = spans_of(text)
        telling = [word for word in name_words(without_qualifier(name)) if lexicon.content(word)]
        run = loose_mention(telling, words_of(text), list(map(is_free, spans)))
        return [(spans[run[0]][0], spans[run[1]][1])] if run else []
    dates = list(find_dates(text, language))
    if kind_of(name) == "date":
        return list(filter(is_free, dates))
    taken = taken + dates
    return [one[:2] for one in find_numbers(text, language, lexicon.decimal_comma) if is_free(one)]
