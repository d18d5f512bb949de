"""Varying labelled texts in ways that suit any language, so that the reader goes by wording, not names."""

import random
from collections import defaultdict
from collections.abc import Sequence

from fairseq_egd.kb.index import TYPICAL, KBIndex
from fairseq_egd.kb.labelled import Labelled, Named, Part
from fairseq_egd.pairing.invented_names import Inventors
from fairseq_egd.pairing.value_swapping import redraw_digits
from fairseq_egd.text.dates import YEAR
from fairseq_egd.text.mentions import Likeness, likeness, without_qualifier
from fairseq_egd.text.sentences import space_after
from fairseq_egd.text.values import is_value
from fairseq_egd.text.words import is_unspaced, written_words

Role = tuple[str, bool]  # a relation, and whether it is the head's side

RENAMED = 0.6  # of the entities of a text that is renamed
INVENTED = 0.3  # of the new names; the others play the same role in some other text
ABBREVIATED = 0.2  # of the invented names
HEADING_WORDS = 3  # at most


class Variation:
    def __init__(self, corpus: Sequence[Labelled], kb: KBIndex) -> None:
        self.kb = kb
        players: dict[Role, dict[str, None]] = defaultdict(dict)
        for one in corpus:
            fullest = fullest_mentions(one)
            for entity, role in _roles(one):
                if entity in fullest:
                    players[role][fullest[entity]] = None
        self._players = {role: list(names) for role, names in players.items()}
        self._inventors = Inventors(
            dict.fromkeys(n for names in players.values() for n in names if not is_value(n))
        )

    def players(self, role: Role) -> list[str]:
        """How texts write those who play a role; failing that, how the KB does."""
        if role not in self._players:
            usage = self.kb.usage(role[0])
            names = [name for name, _ in (usage.heads if role[1] else usage.tails).most_common(TYPICAL)]
            self._players[role] = list(map(without_qualifier, names))
        return self._players[role]

    def other_name(self, words: str, role: Role, rng: random.Random) -> str:
        if rng.random() >= INVENTED and (players := self.players(role)):
            return rng.choice(players)
        if is_value(words):
            return words if YEAR.search(words) else redraw_digits(words, rng)
        name = self._inventors.for_name(words).name(rng)
        if is_unspaced(words):
            return name.partition(" ")[0]
        if words.islower():
            return name.lower()
        return _abbreviated(name, rng) if words.istitle() and rng.random() < ABBREVIATED else name

    def renamed(self, one: Labelled, rng: random.Random, share: float = RENAMED) -> Labelled:
        """With other words for some entities. The labels keep the old names."""
        fullest, new = fullest_mentions(one), dict[str, str]()
        for entity, role in dict(rng.sample(roles := _roles(one), len(roles))).items():
            if entity in fullest and rng.random() < share:
                name = self.other_name(fullest[entity], role, rng)
                if name not in one.text and name not in new.values():
                    new[entity] = name

        def rename(part: Part) -> Part:
            if isinstance(part, str) or part.entity not in new:
                return part
            return part._replace(words=_in_the_manner_of(part.words, fullest[part.entity], new[part.entity]))

        return one.reworded(map(rename, one.parts()))

    def joined(self, first: Labelled, second: Labelled) -> Labelled:
        """One text after the other. What the KB has between them is not stated."""
        facts = tuple(dict.fromkeys(first.facts + second.facts))
        both = Labelled("", (), facts, first.complete and second.complete)
        return both.reworded([*first.parts(), space_after(first.text), *second.parts()])

    def headed(self, one: Labelled, other: Labelled, rng: random.Random) -> Labelled:
        """Under a heading that states nothing: its first name, a new one, or a few of the other's words."""
        words = written_words(" ".join(part for part in other.parts() if isinstance(part, str)))
        start = rng.randrange(len(words) or 1)
        topic = " ".join(words[start : start + rng.randint(1, HEADING_WORDS)])
        headings: list[Part] = [topic.capitalize(), topic.title()]
        for mention in one.mentions[:1]:
            new = self._inventors.for_name(one.written(mention)).name(rng)
            headings += Named(one.written(mention), mention.entity), Named(new, f"\0{new}"), new.capitalize()
        return one.reworded([rng.choice(headings), "\n\n", *one.parts()])


def recased(one: Labelled, rng: random.Random) -> Labelled:
    case = rng.choice((str.upper, str.lower, str.title))
    return one.reworded(
        case(p) if isinstance(p, str) else p._replace(words=case(p.words)) for p in one.parts()
    )


def fullest_mentions(one: Labelled) -> dict[str, str]:
    return {m.entity: one.written(m) for m in sorted(one.mentions, key=lambda m: m.end - m.start)}


def initials(name: str) -> str:
    return "".join(word[0] for word in name.split()).upper()


def _abbreviated(name: str, rng: random.Random) -> str:
    """With an initial or two, or an opening like `St.`, in the name's own letters."""
    letters, words = [letter for letter in name if letter.isalpha()] or ["a"], name.split()
    first, second = rng.choices(letters, k=2)
    short = rng.choice((f"{first}.".upper(), f"{first}. {second}.".upper(), f"{first}{second}.".title()))
    words.insert(rng.randrange(len(words)), short)
    return " ".join(words)


def _roles(one: Labelled) -> list[tuple[str, Role]]:
    return [
        pair
        for head, relation, tail in one.facts
        for pair in ((head, (relation, True)), (tail, (relation, False)))
    ]


def _in_the_manner_of(written: str, full: str, name: str) -> str:
    """The new name, shortened as the old one was here."""
    kind = likeness(written, full) if " " in name else Likeness.SAME
    if kind == Likeness.PART:
        return name.split()[0 if full.startswith(written) else -1]
    return initials(name) if kind == Likeness.ACRONYM else name
