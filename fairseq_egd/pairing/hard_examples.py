"""Hard examples made from the user's own statements: denied, asked, supposed, reversed, joined, continued."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce

from fairseq_egd.kb.labelled import Labelled, Named, Part
from fairseq_egd.kb.triples import Triple, Triples
from fairseq_egd.pairing import english_frames as english
from fairseq_egd.pairing.augmentation import Variation, initials
from fairseq_egd.pairing.clauses import Clause, clauses_of
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.pronouns import usual_pronouns
from fairseq_egd.text.dates import YEAR
from fairseq_egd.text.english import LINKING_PREPOSITIONS
from fairseq_egd.text.languages import primary
from fairseq_egd.text.numerals import NUMERAL
from fairseq_egd.text.values import is_value
from fairseq_egd.text.words import words_of

BY_NAME = 0.25  # of the statements are made from a relation's name, which rare relations need
# The chance of each variation. They were set by eye: often enough to be learned, and never the only way.
RENAMED = 0.4  # of the names; the rest stay, as what the KB holds must not be read into a text either
ASIDE = 0.3  # words between a subject and its verb
SAME_KIND, RESPECTIVELY = 0.4, 0.15  # of a second statement
ASSERTED = 0.45  # of the frames, so that a frame alone tells nothing
USUAL = 0.7  # the commoner of two forms: a denial by itself, `X's father`, an acronym that was introduced
IN_ORDER = 0.8  # of two names that are only mentioned together
OPTIONAL = 0.5  # a word that may as well be left out
PRONOUN, FIRST_NAME = 0.65, 0.25  # for a subject that comes again
FILLER, INTERLUDE = 0.2, 0.3  # before it comes again: sentences about nothing, or one about another
RENAMED_ACROSS = 0.25  # of the names of two sentences, which are harder to follow
LIST_LENGTHS, FILLERS = (3, 10), (1, 3)  # sentences
TRIES = 10  # for a statement with a count or an amount, which few have

Maker = Callable[[Clause, random.Random], Labelled]


class HardExamples:
    def __init__(
        self, corpus: Sequence[Labelled], variation: Variation, lexicon: Lexicon, language: str
    ) -> None:
        self.variation, self.english = variation, primary(language) == "en"
        by_relation, self._about = defaultdict(list), defaultdict(list)
        for clause in dict.fromkeys(clause for one in corpus for clause in clauses_of(one)):
            by_relation[clause.facts[0].relation].append(clause)
            if not clause.before or clause.before == "The ":
                self._about[clause.first.entity].append(clause)
        self._clauses = list(by_relation.values())
        self._weights = [len(some) ** 0.5 for some in self._clauses]  # so that rare relations get a turn
        self._relations = sorted(set(variation.kb.usages) - set(lexicon.flags))
        self._pronouns = usual_pronouns(corpus)
        telling = lexicon.telling.union(word for relation in self._relations for word in words_of(relation))
        telling -= {*LINKING_PREPOSITIONS, *english.AUXILIARIES, *english.HAVE, "a", "and", "or", "about"}
        self._unrelated, self._relatives = (
            [phrase for phrase in phrases if telling.isdisjoint(words_of(phrase))] or ["and"]
            for phrases in (english.UNRELATED, english.RELATIVES)
        )
        # How often each kind is made. Those that a corpus never shows by itself get most.
        makers: dict[Maker, float] = {
            self._listed: 1,
            self._plain: 2,
            self._reversed: 2,
            self._asked: 1,
            self._two_statements: 2,
        }
        if self.english:
            makers |= {self._framed: 4, self._denied: 3, self._of_a_relative: 1, self._co_mentioned: 4}
            makers |= {self._conjoined: 2, self._contrasted: 1, self._carried_on: 4, self._other_number: 1}
            makers |= {self._relative_clause: 1}
        self._makers = makers
        self._full_width = 2 * sum(one.text.endswith("。") for one in corpus) > len(corpus)

    @property
    def statements(self) -> int:
        """How many there are to start from."""
        return sum(map(len, self._clauses)) + self.english * len(self._relations)

    def make(self, rng: random.Random, clause: Clause | None = None) -> Labelled:
        (maker,) = rng.choices(list(self._makers), list(self._makers.values()))
        clause = clause or self._clause(rng)
        made = maker(
            clause if maker in (self._carried_on, self._relative_clause) else self._renamed(clause, rng), rng
        )
        return made.reworded(map(_in_full_width, made.parts())) if self._full_width else made

    def _clause(self, rng: random.Random) -> Clause:
        if self.english and (not self._clauses or rng.random() < BY_NAME):
            return self._from_name(rng.choice(self._relations), rng)
        return rng.choice(rng.choices(self._clauses, self._weights)[0])

    def _from_name(self, relation: str, rng: random.Random) -> Clause:
        head, tail = (
            Named(rng.choice(self.variation.players((relation, side))), f"\0{side}{rng.random()}")
            for side in (True, False)
        )
        facts, words = (Triple(head.entity, relation, tail.entity),), relation.split()
        if words[0] in (*english.AUXILIARIES, *english.HAVE):
            return Clause("", head, f" {relation} ", tail, "", facts)
        if words[-1] in LINKING_PREPOSITIONS or words[0].endswith("ed"):
            return Clause("", head, f" is {relation} ", tail, "", facts)
        forms = [(f"The {relation} of ", head, " is ", tail), ("", tail, f" is the {relation} of ", head)]
        forms += [("", head, f"'s {relation} is ", tail), ("", head, f" has the {relation} ", tail)]
        forms += [("", head, f" has a {relation} of ", tail)] * (2 * is_value(tail.words))
        return Clause(*rng.choice(forms), "", facts)

    def _renamed(self, clause: Clause, rng: random.Random) -> Clause:
        first, second = (
            self._other(clause, named, rng)._replace(entity=named.entity) if rng.random() < RENAMED else named
            for named in (clause.first, clause.second)
        )
        return clause._replace(first=first, second=second) if first.words != second.words else clause

    def _other(self, clause: Clause, named: Named, rng: random.Random) -> Named:
        words = self.variation.other_name(named.words, clause.role(named), rng)
        return named if words == named.words else Named(words, f"\0{words}")

    def _recast(self, clause: Clause, rng: random.Random) -> Clause:
        """The same words about two other entities."""
        first, second = (self._other(clause, named, rng) for named in (clause.first, clause.second))
        facts = clause._replace(facts=clause.facts_with(clause.first, first)).facts_with(
            clause.second, second
        )
        return clause._replace(first=first, second=second, facts=facts)

    def _listed(self, clause: Clause, rng: random.Random) -> Labelled:
        """A run of sentences of one pattern, as in a register."""
        sentences = (self._plain(self._recast(clause, rng), rng) for _ in range(rng.randint(*LIST_LENGTHS)))
        return reduce(self.variation.joined, sentences)

    def _plain(self, clause: Clause, rng: random.Random) -> Labelled:
        if self.english and clause.middle[0] == " " and rng.random() < ASIDE:
            clause = clause._replace(middle=f", {rng.choice(english.ASIDES)},{clause.middle}")
        return _text([*clause.parts(), "."], clause.facts)

    def _reversed(self, clause: Clause, rng: random.Random) -> Labelled:
        first, second = clause.first, clause.second
        if not any(is_value(one.words) or one.words.islower() for one in (first, second)):
            clause = clause._replace(
                first=first._replace(words=second.words), second=second._replace(words=first.words)
            )
        return self._plain(clause, rng)

    def _asked(self, clause: Clause, rng: random.Random) -> Labelled:
        verb, _, rest = clause.middle[1:].partition(" ")
        if not self.english or clause.middle[0] != " ":
            return _text([*clause.parts(), "?"])
        if verb in english.AUXILIARIES:
            return _text([f"{verb.title()} ", *_within(clause._replace(middle=f" {rest}")), "?"])
        return _text([rng.choice(("Did ", "Does ")), *_within(clause), "?"])

    def _two_statements(self, clause: Clause, rng: random.Random) -> Labelled:
        """The second is often of the same kind, so that only the order tells whose value is whose."""
        other = self._recast(clause if rng.random() < SAME_KIND else self._clause(rng), rng)
        first, second, facts = other.first, other.second, other.facts
        if self.english and other[:5:2] == clause[:5:2] and not clause.before and rng.random() < RESPECTIVELY:
            subjects: list[Part] = [clause.first, " and ", first, _plural(clause.middle)]
            ending = f"{clause.after} respectively."
            return _text([*subjects, clause.second, " and ", second, ending], clause.facts + facts)
        joint = rng.choice((". ", " and ", ", while ", "; ") if self.english else (". ", "; "))
        return _text(
            [*clause.parts(), joint, *(other.parts() if joint == ". " else _within(other)), "."],
            clause.facts + facts,
        )

    def _framed(self, clause: Clause, rng: random.Random) -> Labelled:
        asserted = rng.random() < ASSERTED
        before, after = rng.choice(english.ASSERTING if asserted else english.UNASSERTING).split("{}")
        return _text(
            [before, *(_within(clause) if before else clause.parts()), after], clause.facts * asserted
        )

    def _denied(self, clause: Clause, rng: random.Random) -> Labelled:
        denied = _text([*clause._replace(middle=_negated(clause.middle, rng)).parts(), "."])
        if rng.random() < USUAL:
            return denied
        # A denial reaches no further than its clause.
        beside = self._plain(self._renamed(self._clause(rng), rng), rng)
        first, second = rng.sample([denied, beside], 2)
        return self.variation.joined(first, second)

    def _of_a_relative(self, clause: Clause, rng: random.Random) -> Labelled:
        relative = rng.choice(self._relatives)
        if clause.before or rng.random() < USUAL:
            return _text([*clause._replace(middle=f"'s {relative}{clause.middle}").parts(), "."])
        return _text([f"{rng.choice(('A', 'The'))} {relative} of ", *clause.parts(), "."])

    def _co_mentioned(self, clause: Clause, rng: random.Random) -> Labelled:
        first, second = (
            (clause.first, clause.second) if rng.random() < IN_ORDER else (clause.second, clause.first)
        )
        words = rng.choice(self._unrelated)
        if is_value(second.words):
            words = rng.choice((f"{words} us {rng.choice(('in', 'on', 'at', 'for'))}", words))
        article = rng.choice(("a ", "the ", "")) if second.words.islower() else ""
        ending = (
            " were both on the list."
            if words in ("and", "or")
            else rng.choice((".", ".", " last week.", " again."))
        )
        return _text([first, f" {words} {article}", second, ending])

    def _conjoined(self, clause: Clause, rng: random.Random) -> Labelled:
        parts, at = clause.parts(), rng.choice((1, 3, 3))
        named = clause.first if at == 1 else clause.second
        others = [self._other(clause, named, rng) for _ in range(rng.choice((1, 1, 2)))]
        if is_value(named.words) or named in others:
            return self._plain(clause, rng)
        article = (
            "a " if at == 3 and clause.middle.endswith((" a ", " an ")) and rng.random() < OPTIONAL else ""
        )
        joints = [f", {article}"] * (len(others) - 1) + [f" and {article}"]
        if at == 1 and not clause.before:
            parts[2] = _plural(clause.middle)
        parts[at + 1 : at + 1] = [part for pair in zip(joints, others, strict=True) for part in pair]
        return _text(
            [*parts, "."], clause.facts + tuple(f for one in others for f in clause.facts_with(named, one))
        )

    def _contrasted(self, clause: Clause, rng: random.Random) -> Labelled:
        instead, last = rng.choice(english.INSTEAD), clause.middle.split()[-1]
        joint = f"{'' if instead[0] == ',' else ' '}{instead} " + f"{last} " * (
            last in LINKING_PREPOSITIONS and rng.random() < OPTIONAL
        )
        return _text([*clause.parts(), joint, self._other(clause, clause.second, rng), "."], clause.facts)

    def _carried_on(self, clause: Clause, rng: random.Random) -> Labelled:
        """A second sentence about either entity, called by a pronoun, a part of its name or its initials."""
        named = rng.choice((clause.first, clause.second, clause.second))
        named = named if named.entity in self._about else clause.first
        if named.entity not in self._about:
            return self._plain(clause, rng)
        sequel, parts = rng.choice(self._about[named.entity]), clause.parts()
        pronoun, words = self._pronouns.get(named.entity), named.words.split()
        rival = self._pronouns.get((clause.second if named == clause.first else clause.first).entity)
        subject: list[Part] = [sequel.before, sequel.first]
        if (
            pronoun
            and sequel.middle[0] == " "
            and (pronoun != rival or named == clause.first)
            and rng.random() < PRONOUN
        ):
            subject = [pronoun]
        elif pronoun in english.TITLES and len(words) > 1:
            title = rng.choice(("", "", rng.choice(english.TITLES[pronoun])))
            subject = [
                title,
                named._replace(words=words[0 if not title and rng.random() < FIRST_NAME else -1]),
            ]
        elif len(words) > 1 and named.words.istitle():
            subject = [short := named._replace(words=initials(named.words))]
            at = parts.index(named) + 1
            parts[at:at] = [" (", short, ")"] * (rng.random() < USUAL)
        text, between = _text([*parts, "."], clause.facts), self._clause(rng)
        if rng.random() < FILLER:
            for filler in rng.sample(english.FILLERS, rng.randint(*FILLERS)):
                text = self.variation.joined(text, _text([filler]))
        elif rng.random() < INTERLUDE and self._pronouns.get(between.first.entity) not in (None, pronoun):
            text = self.variation.joined(text, self._plain(between, rng))
        text = self.variation.joined(text, _text([*subject, *sequel.parts()[2:], "."], sequel.facts))
        return self.variation.renamed(text, rng, RENAMED_ACROSS)

    def _relative_clause(self, clause: Clause, rng: random.Random) -> Labelled:
        """Two statements about one subject, of which either may be denied."""
        other = rng.choice(self._about.get(clause.first.entity) or [clause])
        if clause.before or other.second == clause.second or " " not in (clause.middle[0], other.middle[0]):
            return self._plain(clause, rng)
        both = [other, clause]
        if (at := rng.randrange(3)) < 2:
            both[at] = both[at]._replace(middle=_negated(both[at].middle, rng), facts=())
        who = "who" if self._pronouns.get(clause.first.entity) in english.TITLES else "which"
        opening, joint = rng.choice(((f", {who}", ","), (f", {who}", ","), ("", " but"), ("", " and")))
        parts = [clause.first, opening, *both[0].parts()[2:], joint, *both[1].parts()[2:], "."]
        return self.variation.renamed(_text(parts, both[0].facts + both[1].facts), rng, RENAMED)

    def _other_number(self, clause: Clause, rng: random.Random) -> Labelled:
        for _ in range(TRIES):
            if NUMERAL.fullmatch(clause.second.words) and not YEAR.fullmatch(clause.second.words):
                return self._plain(
                    clause._replace(second=clause.second._replace(words=english.a_number(rng))), rng
                )
            clause = self._renamed(self._clause(rng), rng)
        return self._plain(clause, rng)


def _text(parts: Sequence[Part], facts: Triples = ()) -> Labelled:
    return Labelled("", (), tuple(dict.fromkeys(facts)), complete=True).reworded(parts)


def _in_full_width(part: Part) -> Part:
    """With the signs of Chinese and Japanese."""
    return (
        re.sub(r"([.;?]) ?", lambda sign: "。、？"[".;?".index(sign[1])], part)
        if isinstance(part, str)
        else part
    )


def _negated(middle: str, rng: random.Random) -> str:
    """The words between two mentions, so that they deny or only suppose."""
    words = middle.split(" ")
    at = next((at for at, word in enumerate(words) if word in (*english.AUXILIARIES, *english.HAVE)), 1)
    verb = words[at] if len(words) > 2 else "is"
    if verb in english.AUXILIARIES:
        words[at : at + 1] = [rng.choice(english.UNASSERTED_BEING).format(verb)]
    elif len(words) == 3 and rng.random() < OPTIONAL:
        words[at] = rng.choice(english.WITHOUT).format(verb)
    elif verb in english.HAVE:
        words[at] = rng.choice(english.UNASSERTED_HAVING)
    else:
        words.insert(at, rng.choice(english.UNASSERTED_DOING))
    return " ".join(words)


def _plural(middle: str) -> str:
    return re.sub(
        r"^ (is|was|has) ", lambda verb: {"is": " are ", "was": " were ", "has": " have "}[verb[1]], middle
    )


def _within(clause: Clause) -> list[Part]:
    """Its parts as they stand after other words."""
    return clause._replace(before=clause.before[:1].lower() + clause.before[1:]).parts()
