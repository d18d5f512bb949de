"""Finding each relation's phrases among the corpus's simplest statements."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from fairseq_egd.describe.leftovers import is_content
from fairseq_egd.describe.slots import fillable
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.pairing.clauses import Clause, clauses_of
from fairseq_egd.pairing.english_frames import AUXILIARIES
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.pairing.pronouns import GENDERED
from fairseq_egd.text.english import LINKING_PREPOSITIONS
from fairseq_egd.text.variants import STEM, resembles
from fairseq_egd.text.words import name_words, words_of

KEPT = 3  # for each relation
SUBJECTS = 3  # of which a phrase must be said, lest it hold what is true of only one
OWN_WORDS = 2.0  # how much more a phrase counts if it has a word of the relation's name
FURTHER_WORDS = 0.2  # and how much less for each other beside it: the `musical` of `musical genre`
AWKWARD = 0.3  # if it cannot follow another about its head, or wants a plural one
RIVAL = 4  # a phrase without content is another relation's if that has it this many times as often
_WHOLE_VERB = re.compile(
    rf" (?:{'|'.join(AUXILIARIES)}) (?:.*\b(?:{'|'.join(LINKING_PREPOSITIONS)}) (?:the )?|an? )"
)
_PLURAL = re.compile(r"\{head\} (?!also|later)(?:are|were|\w*[^\Wsd]) ")
_GOING_ON = re.compile(r",| (?:and|in|on|from|who|which|that) ")


def learn_phrases(corpus: Sequence[Labelled], style: Style, lexicon: Lexicon) -> dict[str, list[str]]:
    heads: dict[tuple[str, str], list[str]] = defaultdict(list)
    adjectives: Counter[str] = Counter()  # by relation: the values that stood as `Swedish` does below
    for whole in corpus:
        one, modifiers = _simplified(whole, style)
        adjectives.update(relation for _, relation, tail in one.facts if tail in modifiers)
        for clause in clauses_of(one):
            for head, relation, _ in clause.facts if _is_whole(clause, one.text) else ():
                heads[relation, _phrase(clause, head)].append(head)
    ranked, most = defaultdict(list), defaultdict[str, int](int)
    for (_, phrase), some in heads.items():
        most[phrase] = max(most[phrase], len(set(some)))
    for (relation, phrase), some in heads.items():
        if adjectives[relation] > len(some) and relation not in phrase:
            continue  # neither `is a Swedish` nor `is from Swedish`
        if merit := _merit(phrase, relation, some, most[phrase], style, lexicon):
            ranked[relation].append((-merit, phrase))
    return {relation: [phrase for _, phrase in sorted(some)[:KEPT]] for relation, some in ranked.items()}


def _simplified(one: Labelled, style: Style) -> tuple[Labelled, set[str]]:
    """`Ada Lind (1950) is a Swedish singer` becomes `Ada Lind is a singer`. Also gives `Swedish`."""
    mentions: list[Mention] = []
    for mention in filter(None, (fillable(one, mention, style) for mention in one.mentions)):
        if not mentions or mentions[-1].end <= mention.start:
            mentions.append(mention)
    cuts = [
        bracket.span()
        for bracket in re.finditer(r" \([^()]*\)", one.text)
        if not any(m.start < bracket.start() < m.end for m in mentions)
    ]
    one = one._replace(mentions=tuple(mentions)).without(cuts)
    modifiers = [
        first._replace(end=second.start)
        for first, second in pairwise(one.mentions if style.english else ())
        if second.start == first.end + 1 and one.text.endswith((" a ", " an "), 0, first.start)
    ]
    return one.without([m[:2] for m in modifiers]), {m.entity for m in modifiers}


def _is_whole(clause: Clause, text: str) -> bool:
    """Whether it can stand as a sentence."""
    words = clause.before + clause.first.words + clause.middle + clause.second.words + clause.after
    following = text.partition(words)[2]
    if re.match(r"[.!](?:\s|$)|。|$", following):
        return True
    alone = not (clause.before + clause.after).removeprefix("The ")
    return alone and bool(_WHOLE_VERB.fullmatch(clause.middle) and _GOING_ON.match(following))


def _phrase(clause: Clause, head: str) -> str:
    first, second = ("{head}", "{tail}") if clause.first.entity == head else ("{tail}", "{head}")
    phrase = clause.before + first + clause.middle + second + clause.after
    # An article that belongs to the name is put back with the name.
    phrase = re.sub(r"\b[Tt]he (?=\{head\}|\{tail\}(?:$| is | are ))", "", phrase)
    return phrase.replace(" an {", " a {").replace("’", "'")


def _merit(phrase: str, relation: str, heads: list[str], most: int, style: Style, lexicon: Lexicon) -> float:
    """0 for one that says more than the relation does, or too little."""
    words, subjects = words_of(re.sub(r"\{\w+\}", " ", phrase)), len(set(heads))
    own = [w for w in words if len(w) > STEM and any(resembles(w, other) for other in name_words(relation))]
    further = [word for word in words if is_content(word, lexicon) and word not in own]
    bare = style.english and set(words) <= {*AUXILIARIES, "s", "the"}
    if bare or GENDERED.search(phrase) or not lexicon.words_for(relation).issuperset(further):
        return 0
    if not own and not further and most >= RIVAL * subjects:
        return 0
    if subjects < SUBJECTS and (further or not own or len(heads) < SUBJECTS):
        return 0
    awkward = phrase.index("{tail}") < phrase.index("{head}") or style.english and _PLURAL.match(phrase)
    wording = OWN_WORDS * FURTHER_WORDS ** len(further) if own else 1
    return (subjects + math.sqrt(len(heads))) * wording * (AWKWARD if awkward else 1)
