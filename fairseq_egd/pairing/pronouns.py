"""Whom an English text means by `he`, `she` and `it`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from fairseq_egd.kb.labelled import Labelled, Mention
from fairseq_egd.pairing.english_frames import PRONOUNS
from fairseq_egd.text.english import LINKING_PREPOSITIONS
from fairseq_egd.text.mentions import overlap

GENDERED = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]im|[Hh]is|[Hh]er|himself|herself|hers)\b")
GENDERS = {"male": "He", "man": "He", "female": "She", "woman": "She"}  # values that give one
_OPENING = re.compile(rf"[.!] ({'|'.join(PRONOUNS)}) [^.]*$")
_OWNED = re.compile(rf" (?!(?:{'|'.join(LINKING_PREPOSITIONS)}|an?|the|and)\b)\w")


def usual_pronouns(corpus: Sequence[Labelled]) -> dict[str, str]:
    """The pronoun that opens the sentences which go on about each entity."""
    uses: Counter[tuple[str, str]] = Counter()
    for one in corpus:
        for before, mention in zip(one.mentions, one.mentions[1:], strict=False):
            if opening := _OPENING.search(one.text, before.end, mention.start):
                heads = {fact.head for fact in one.facts if fact.tail == mention.entity}
                if len(heads) == 1:
                    uses[heads.pop(), opening[1]] += 1
    return dict(pair for pair, _ in reversed(uses.most_common()))


def gendered_mentions(one: Labelled) -> Iterator[tuple[Mention, bool]]:
    """Each `he`, `his` or `her`, taken for the subject of the nearest fact, and whether it is possessive."""
    tails = [
        (mention, fact.head) for mention in one.mentions for fact in one.facts if fact.tail == mention[2]
    ]
    for word in GENDERED.finditer(one.text) if tails else ():
        if not any(overlap(word.span(), mention) for mention in one.mentions):
            subject = next((head for mention, head in tails if mention.start > word.start()), tails[-1][1])
            owns = word[0].lower() in ("his", "her") and bool(_OWNED.match(one.text, word.end()))
            yield Mention(*word.span(), subject), owns
