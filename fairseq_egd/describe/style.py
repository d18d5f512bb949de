"""How the user's texts write names and values, and what they say first. A model keeps this."""

import json
import re
from collections import Counter
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import NamedTuple

from fairseq_egd.describe.name_phrases import NOTHING
from fairseq_egd.kb.triples import Triple, clean_relation
from fairseq_egd.text.dates import reworded_day, reworded_month
from fairseq_egd.text.english import COUNTRIES, OF_PERSONS, is_demonym, usually_takes_article
from fairseq_egd.text.languages import locale_of, primary
from fairseq_egd.text.mentions import without_qualifier
from fairseq_egd.text.numbers import plainly, with_commas
from fairseq_egd.text.values import AMOUNT, kind_of

TYPICAL = 0.25  # the share of a relation's statements from which a word is typical of it
PLACING = 0.6  # the share of them with only `in` or a comma before the value, from which it just says where
USUAL = 0.5  # the share from which a relation's values are taken to stand in one way
PLACED = 10  # subjects; fewer may lack a word of their own by chance

# Of a relation that no text states, only its name can tell that it comes early or late.
_PLACES = {
    "birth": 0.1,
    "took place": 0.1,
    "previous": 1.1,
    "preced": 1.1,
    "subsequent": 1.2,
    "follow": 1.2,
    "death": 1.3,
}


class Habit(NamedTuple):
    """How texts treat one relation."""

    texts: int = 0  # that state it
    subjects: int = 0  # of which they do
    place: float = 1.0  # where it comes among a subject's facts, from 0 to 1
    personal: bool | None = None  # whether its subjects are `he` or `she`, if that is clear
    nested: bool = False  # whether several values read `Bergen, Norway` rather than `Bergen and Oslo`
    widest: bool = False  # whether its value always closes such a run, as a country does


@dataclass
class Style:
    """An empty one serves a model that has seen no text."""

    language: str = "en"
    habits: dict[str, Habit] = field(default_factory=dict)
    phrases: dict[str, list[str]] = field(default_factory=dict)  # by relation, best first, not yet confirmed
    spellings: dict[str, str] = field(default_factory=dict)  # where texts differ from the KB
    articles: dict[str, bool] = field(default_factory=dict)  # see `article_keys`
    broad: list[str] = field(default_factory=list)  # names that close a run like `Bergen, Norway`; last most
    regions: list[str] = field(default_factory=list)  # places that texts put after another: `Kelby, Ohio`
    qualifiers: list[str] = field(default_factory=list)  # that texts leave out: `novel`, of `Castle (novel)`
    order: dict[str, float] = field(default_factory=dict)  # see describe/ordering.py
    leads: dict[str, dict[str, float]] = field(default_factory=dict)  # see describe/lead_words.py
    company: dict[str, list[str]] = field(
        default_factory=dict
    )  # the relations that a word never comes without
    date: str = ""  # a pattern of text/dates.py

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, sort_keys=True)

    @classmethod
    def from_json(cls, stored: str, language: str) -> "Style":
        style = cls(**json.loads(stored)) if stored else cls(language)
        style.habits = {relation: Habit(*habit) for relation, habit in style.habits.items()}
        return style

    @property
    def english(self) -> bool:
        return primary(self.language) == "en"

    def habit(self, relation: str) -> Habit:
        if relation in self.habits:
            return self.habits[relation]
        return Habit(
            place=next((place for word, place in _PLACES.items() if word in relation), Habit().place)
        )

    def written(self, name: str) -> str:
        if kind_of(name) == "date" and (day := reworded_day(name, self.date, self.language)):
            return day
        if month := reworded_month(name, self.language):
            return month
        amount = AMOUNT.fullmatch(name)
        if not amount:
            bare = without_qualifier(name) if qualifier_of(name) in self.qualifiers else name
            return self.spellings.get(name, bare)
        number, unit = self.spellings.get(name) or plainly(amount["number"]), amount["unit"]
        if not unit:
            return number
        if self.english:
            number = with_commas(number)
        # `squareKilometres` is two words, but `kW` and `K` are symbols.
        return f"{number} {clean_relation(unit) if re.fullmatch('[a-z]{3,}([A-Z][a-z]+)*', unit) else unit}"

    def written_apart(self, names: list[str]) -> dict[str, str]:
        """Each name's spelling, or its own where that would make two entities one."""
        written = {name: self.written(name) for name in names}
        uses = Counter(words.casefold() for words in written.values())
        return {
            name: name if uses[words.casefold()] > 1 and kind_of(name) == "name" else words
            for name, words in written.items()
        }

    def is_personal(self, relation: str) -> bool | None:
        """Whether its subjects are persons, if the texts or its name tell."""
        known = self.habit(relation).personal
        return True if known is None and not OF_PERSONS.isdisjoint(relation.split()) else known

    def is_placing(self, relation: str) -> bool:
        """Whether texts state it with no word of its own, as in `a village in Kelby, Norway`."""
        shares, habit = self.leads.get(relation, {}), self.habit(relation)
        worded = any(share >= TYPICAL for word, share in shares.items() if word.isalpha())
        bare = shares.get("^in", 0) + shares.get("^,", 0)
        return (
            habit.subjects >= PLACED
            and bare >= PLACING
            and "^," in shares
            and not worded
            and not habit.personal
        )

    def gives_place(self, triple: Triple) -> bool:
        """Whether English `is in` says all that the triple does."""
        named = triple.tail[0].isupper() and triple.tail.lower() not in NOTHING
        return (
            self.english and named and self.is_placing(triple.relation) and not self.gives_adjective(triple)
        )

    def gives_country(self, triple: Triple) -> bool:
        return self.is_country(triple.tail) or self.habit(triple.relation).widest

    def gives_adjective(self, triple: Triple) -> bool:
        """`Italian` as a nationality, or as a country."""
        modifies = self.takes_adjectives(triple.relation)
        return self.english and is_demonym(triple.tail) and (modifies or self.gives_country(triple))

    def takes_adjectives(self, relation: str) -> bool:
        """Whether its values come before a noun, as in `is a Swedish singer`."""
        return self.leads.get(relation, {}).get("^a+", 0) >= USUAL

    def gives_noun(self, relation: str) -> bool:
        """Whether its values follow `a`, as in `is a village`."""
        return self.leads.get(relation, {}).get("^a", 0) >= USUAL

    def is_bracketed(self, relation: str) -> bool:
        return self.leads.get(relation, {}).get("^(", 0) >= TYPICAL

    def is_country(self, name: str) -> bool:
        return self.breadth(name) == len(self.broad) or self.english and name in COUNTRIES

    def is_region(self, name: str) -> bool:
        return name in self._regions

    @cached_property
    def _regions(self) -> frozenset[str]:
        return frozenset(self.regions or self.broad)

    def breadth(self, name: str) -> int:
        return self._breadths.get(name, -1)

    @cached_property
    def _breadths(self) -> dict[str, int]:
        territories = map(without_qualifier, locale_of(self.language).territories.values())
        countries = dict.fromkeys(territories, len(self.broad))
        return {name: at for at, name in enumerate(self.broad)} | countries

    def takes_article(self, name: str) -> bool:
        """Whether English puts `the` before the name."""
        known = (self.articles[key] for key in article_keys(name) if key in self.articles)
        usual = self.english and usually_takes_article(name)
        return next(known, usual) and not name.lower().startswith("the ") and " The " not in name


def qualifier_of(name: str) -> str:
    """The last word in a name's closing bracket, if it is a common noun."""
    word = name.removeprefix(without_qualifier(name)).strip(" ()").rpartition(" ")[2]
    return word if word.isalnum() and word[0].islower() else ""


def article_keys(name: str) -> list[str]:
    """The name, and the patterns by which it is like others: `University of *`, `* Sea` and `United *`."""
    words = name.partition(", ")[0].partition(" (")[0].split()
    if len(words) < 2:
        return [name]
    opening = [f"{words[0]} of *"] if words[1] == "of" else [f"* {words[-1]}", f"{words[0]} *"]
    return [name, *opening]
