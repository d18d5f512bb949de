"""Learning a corpus's style from its labelled passages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from statistics import fmean

from fairseq_egd.describe.lead_words import leads_in, learn_leads
from fairseq_egd.describe.ordering import learn_order
from fairseq_egd.describe.places import Size, size_named
from fairseq_egd.describe.style import Habit, Style, article_keys, qualifier_of
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.pronouns import usual_pronouns
from fairseq_egd.text.dates import date_patterns, read_date, without_ordinals
from fairseq_egd.text.values import AMOUNT, is_value
from fairseq_egd.text.variants import resembles
from fairseq_egd.text.words import words_of
from fairseq_egd.training.phrases import learn_phrases

DATES = 400  # that are looked at, as parsing one is slow
LONGEST_LIST = 12  # whose order is learned from
BROAD = 1000  # names
FEWEST = 3  # names or subjects that make a habit
CLEAR = 0.9  # the share of them that must agree
MANY, ALWAYS = 10, 0.8  # subjects that a word is said of, and the share that makes a relation its company
WIDEST = 0.95  # the share of such pairs as `Bergen, Norway` in which a country is the second
STRAY = 0.05  # the share of persons among a relation's subjects that mislabelling explains
KNOWN_PERSONS = 0.6  # and the share from which all are taken for persons, as many never get a pronoun
NESTED = 3  # times as often must a comma alone part a relation's values as `and` does
ARTICLED = 0.7  # of the names with a pattern; less than CLEAR, as writers drop articles
_BEFORE_NAME = re.compile(r" (?:in|of|by|at|to|from|for|is) (the )?$")
_AFTER_NAME = re.compile(r"[.,;]| \(| and | wh|$")


def learn_style(
    corpus: Sequence[Labelled], lexicon: Lexicon, language: str, completed: Sequence[Labelled] = ()
) -> Style:
    """`completed` is the corpus with a reader's facts. They teach wording, but no name of theirs is kept."""
    worded = completed or corpus
    style = Style(
        language, _habits(worded), spellings=_spellings(corpus), date=_date_pattern(corpus, language)
    )
    style.articles = _articles(corpus) if style.english else {}
    closing = Counter(m.entity for one in corpus for m in one.mentions if one.text.endswith(", ", 0, m.start))
    style.broad = [name for name, count in reversed(closing.most_common(BROAD)) if count > 1]
    style.qualifiers = _qualifiers(corpus)
    style.order = learn_order(one.in_text_order() for one in worded if len(one.facts) <= LONGEST_LIST)
    style.leads = _without_lone_words(learn_leads(worded), worded)
    style.regions = _regions(corpus, style)
    style.company = _company(worded, style)
    style.phrases = learn_phrases(worded, style, lexicon)
    return style


def _without_lone_words(
    leads: dict[str, dict[str, float]], corpus: Sequence[Labelled]
) -> dict[str, dict[str, float]]:
    """A model gets passed around, so it keeps no word that one text alone has, but for a relation's own."""
    texts = Counter(word for one in corpus for word in set(words_of(one.text)))

    def is_kept(word: str, relation: str) -> bool:
        return texts[word] != 1 or any(resembles(word, own) for own in words_of(relation))

    return {
        relation: {lead: share for lead, share in some.items() if is_kept(lead.removeprefix("^"), relation)}
        for relation, some in leads.items()
    }


def _regions(corpus: Sequence[Labelled], style: Style) -> list[str]:
    """Names that more often follow another place than come before one, unless that is a country."""
    votes = Counter[str]()
    for one in corpus:
        facts = [f for f in one.facts if style.is_placing(f.relation) or style.habit(f.relation).nested]
        places = {fact.tail for fact in facts if not style.gives_country(fact)}
        votes.update(fact.tail for fact in facts if size_named(fact.relation) == Size.REGION)
        for inner, outer in pairwise(one.mentions):
            if one.text[inner.end : outer.start] == ", " and {inner.entity, outer.entity} <= places:
                votes.update({outer.entity: 1, inner.entity: -1})
    return sorted(name for name, count in votes.most_common(BROAD) if count > 0)


def _habits(corpus: Sequence[Labelled]) -> dict[str, Habit]:
    texts, joints = Counter[str](), Counter[tuple[str, bool]]()
    heads: dict[str, set[str]] = defaultdict(set)
    places: dict[str, list[float]] = defaultdict(lambda: [0.5])
    sides: dict[str, list[bool]] = defaultdict(list)
    for one in corpus:
        texts.update({fact.relation for fact in one.facts})
        starts = {m.entity: m.start for m in reversed(one.mentions)}
        about: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for head, relation, tail in one.facts:
            heads[relation].add(head)
            about[head] += [(starts[tail], relation)] if tail in starts else []
        for facts in about.values():
            for rank, (_, relation) in enumerate(sorted(facts) if len(facts) > 1 else ()):
                places[relation].append(rank / (len(facts) - 1))
        joints.update(_joints(one))
        for relation, second in _sides(one):
            sides[relation].append(second)
    personal, habits = _personal(corpus, heads), {}
    for relation, count in sorted(texts.items()):
        habits[relation] = Habit(
            count,
            len(heads[relation]),
            round(fmean(places[relation]), 3),
            personal.get(relation),
            joints[relation, True] >= max(FEWEST, NESTED * joints[relation, False]),
            len(sides[relation]) >= MANY and fmean(sides[relation]) >= WIDEST,
        )
    return habits


def _joints(one: Labelled) -> Iterator[tuple[str, bool]]:
    """For two values of a relation side by side: whether a comma alone parts them."""
    for first, second in pairwise(one.mentions):
        if (joint := one.text[first.end : second.start]) in (", ", " and ", ", and "):
            roles = one.shared_roles(first.entity, second.entity)
            yield from ((relation, joint == ", ") for _, relation in roles)


def _sides(one: Labelled) -> Iterator[tuple[str, bool]]:
    """For two values that a comma parts: their relations, and whether each is the second one's."""
    for pair in pairwise(one.mentions):
        if one.text[pair[0].end : pair[1].start] == ", ":
            for second, end in enumerate(pair):
                yield from ((fact.relation, bool(second)) for fact in one.facts if fact.tail == end.entity)


def _personal(corpus: Sequence[Labelled], heads: Mapping[str, set[str]]) -> dict[str, bool]:
    """Whether a relation's subjects are persons, where their pronouns or other relations make it clear."""
    pronouns, personal = usual_pronouns(corpus), {}
    for relation, subjects in heads.items():
        some = [pronouns[head] != "It" for head in subjects if head in pronouns]
        if len(some) >= FEWEST and max(share := fmean(some), 1 - share) >= CLEAR:
            personal[relation] = share > 0.5
    persons = {head for head, pronoun in pronouns.items() if pronoun != "It"}
    persons.update(*(heads[relation] for relation in personal if personal[relation]))
    for relation, subjects in heads.items() if any(personal.values()) else ():
        share = len(subjects & persons) / len(subjects)
        if len(subjects) >= MANY and not STRAY < share < KNOWN_PERSONS:
            personal.setdefault(relation, share > STRAY)
    return personal


def _spellings(corpus: Sequence[Labelled]) -> dict[str, str]:
    """A name keeps its letters, and all of its words unless most texts drop the same ones."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for one in corpus:
        for entity, written in {m.entity: one.written(m) for m in reversed(one.mentions)}.items():
            uses[entity][written] += 1
    spellings = {}
    for name, forms in sorted(uses.items()):
        if amount := AMOUNT.fullmatch(name):
            fitting = [form for form in forms if words_of(form) == words_of(amount["number"])]
        else:
            usual = {form for form, count in forms.items() if count >= FEWEST and 2 * count > forms.total()}
            fitting = [f for f in forms if f.lower() == name.lower() or f in usual and _shortens(f, name)]
        if fitting and ((form := max(fitting, key=forms.__getitem__)) != name or amount):
            spellings[name] = form
    return spellings


def _company(corpus: Sequence[Labelled], style: Style) -> dict[str, list[str]]:
    """`Romanized as` may lead up to an alias only in texts about villages, and be false of any other."""
    uses: dict[str, dict[str, set[str]]] = defaultdict(dict)  # by word and subject: what all its texts state
    for one in corpus:
        for facts, _, words, _ in leads_in(one):
            for word in words:
                here = {fact.relation for fact in one.facts}
                uses[word][facts[0].head] = uses[word].get(facts[0].head, here) & here
    named = {word for relation in style.habits for word in words_of(relation)}
    company = {}
    for word, subjects in sorted(uses.items()):
        if len(subjects) >= MANY and word not in named:
            beside = Counter(relation for relations in subjects.values() for relation in relations)
            always = (relation for relation, count in beside.items() if count >= ALWAYS * len(subjects))
            company[word] = sorted(
                relation for relation in always if word not in style.leads.get(relation, ())
            )
    return {word: relations for word, relations in company.items() if relations}


def _qualifiers(corpus: Sequence[Labelled]) -> list[str]:
    bare = defaultdict(list)
    for one in corpus:
        for mention in one.mentions:
            if (word := qualifier_of(mention.entity)) and not AMOUNT.fullmatch(mention.entity):
                bare[word].append("(" not in one.written(mention))
    return sorted(word for word, some in bare.items() if len(some) >= FEWEST and fmean(some) > 0.5)


def _shortens(form: str, name: str) -> bool:
    closed = form.count("(") == form.count(")") and not is_value(name)
    return closed and f" {form.lower()} " in f" {name.lower().replace(', ', ' , ')} "


def _date_pattern(corpus: Sequence[Labelled], language: str) -> str:
    written = (one.written(mention) for one in corpus for mention in one.mentions)
    dates = (words for words in map(without_ordinals, written) if read_date(words, language))
    patterns = Counter(one for date in islice(dates, DATES) for one in sorted(date_patterns(date, language)))
    return max(
        patterns,
        key=lambda one: (patterns[one], "{dd}" in one and "{MM}" in one, "{d}" in one, len(one)),
        default="",
    )


def _articles(corpus: Sequence[Labelled]) -> dict[str, bool]:
    """Judged after a preposition and at a clause's end, where `the` can belong to nothing but the name."""
    uses = defaultdict(list)
    for one in corpus:
        for start, end, name in one.mentions:
            before = _BEFORE_NAME.search(one.text, max(0, start - len(" from the ")), start)
            if before and _AFTER_NAME.match(one.text, end) and name[0].isupper():
                uses[name].append(bool(before[1]))
    own, alike = {name: fmean(some) > 0.5 for name, some in uses.items()}, defaultdict(list)
    for name, takes in own.items():
        for key in article_keys(name)[1:]:
            alike[key].append(takes)
    patterns = {key: True for key, some in alike.items() if len(some) >= FEWEST and fmean(some) > ARTICLED}
    by_rule = Style(articles=patterns).takes_article
    # Writers drop an article more often than they add one, so one text cannot overrule a pattern.
    sure = (name for name, takes in own.items() if takes or len(uses[name]) > 1)
    return patterns | {name: own[name] for name in sure if own[name] != by_rule(name)}
