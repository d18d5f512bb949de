"""Comparing a drafted text with the triples that it should state, word by word."""

import re
from collections import Counter
from typing import NamedTuple

from fairseq_egd.data.triples import Triple, Triples
from fairseq_egd.inference.passage import PARTLY, WHOLE, Passage
from fairseq_egd.kb.index import kind_of
from fairseq_egd.pairing.grounding import Mention
from fairseq_egd.text.mentions import overlap
from fairseq_egd.text.words import is_number, name_words, words_of

_STUTTER = re.compile(r"(?<!\S)((?:\S+ ){1,6})\1{2,}")


class Review(NamedTuple):
    text: str
    order: Triples  # as the text states them
    lost: list[str]  # names and numbers that the text lacks
    vague: list[str]  # those that it may put in other words, which only reading back can tell
    added: list[str]  # names and numbers that come from no triple, and words said over and over
    stray: int  # other words that no triple accounts for
    repeats: int  # sentences said again, and tails named more often than needed

    @property
    def sound(self) -> bool:
        return not self.lost and not self.added


def names_of(triples: Triples) -> list[str]:
    return list(dict.fromkeys(name for head, _, tail in triples for name in (head, tail)))


def review(triples: Triples, passage: Passage) -> Review:
    names = names_of(triples)
    own = {name: _intact(name, triples, passage) for name in names}
    stated = tuple(mention for some in own.values() for mention in some)
    loose = {name: _reworded(name, stated, passage) for name in names if not own[name]}
    places = own | {name: [mention] for name, mention in loose.items() if mention}
    vague = [name for name in loose if loose[name] or _is_slot_value(name, triples, passage)]

    mentions = (mention for name in names for mention in passage.mentions(name))
    unexplained = set(passage.lexicon.unexplained(triples, passage.text, mentions))
    taken = [mention for some in places.values() for mention in some]
    # A year may come back alone, and a relation's name may hold a number.
    given = {word for triple in triples for part in triple for word in name_words(part)}
    extra = [
        at
        for at, (start, end) in enumerate(passage.spans)
        if (passage.text[start:end] in unexplained or is_number(passage.words[at]))
        and passage.words[at] not in given
        and not any(overlap((start, end), mention) for mention in taken)
    ]
    added = [passage.words[at] for at in extra if is_number(passage.words[at]) or passage.looks_like_name(at)]
    return Review(
        passage.text,
        _in_order(triples, places, passage),
        [name for name in loose if name not in vague],
        vague,
        added + _looped(names, passage) + _run_on(own, passage),
        len(extra) - len(added),
        _repeats(triples, own, passage.text),
    )


def _intact(name: str, triples: Triples, passage: Passage) -> list[Mention]:
    """The texts showed how a KB name may be shortened. A new one has to come whole."""
    knowledge, mentions = passage.knowledge, passage.own_mentions(name, names_of(triples))
    if not mentions or any(mention.score >= WHOLE for mention in mentions):
        return mentions
    if name not in knowledge.kb.entities:
        return mentions if set(words_of(name)) <= set(passage.words) else []
    # Another wording of a slot's value is easily negated, so it has to be read back.
    return [] if any(knowledge.fills_slot(r, name) for _, r, tail in triples if tail == name) else mentions


def _reworded(name: str, stated: tuple[Mention, ...], passage: Passage) -> Mention | None:
    """Where a KB name stands in part, or only inside another, as `Oslo` does in `Oslo Mills`."""
    if name not in passage.knowledge.kb.entities:
        return None
    mention = passage.loose_mention(name, stated)
    return mention if mention and mention.score >= PARTLY else next(iter(passage.mentions(name)), None)


def _is_slot_value(name: str, triples: Triples, passage: Passage) -> bool:
    """One of a relation's few values, in a text that names no other of them."""
    relations = [relation for _, relation, tail in triples if tail == name]
    return (
        bool(relations)
        and not any(map(str.isdecimal, name))
        and all(passage.knowledge.fills_slot(relation, name) for relation in relations)
        and not any(passage.slot_values(relation, names_of(triples)) for relation in relations)
    )


def _looped(names: list[str], passage: Passage) -> list[str]:
    loop = _STUTTER.search(" ".join(passage.words) + " ")
    return [loop[1]] if loop and not any(loop[0] in " ".join(words_of(name)) + " " for name in names) else []


def _run_on(own: dict[str, list[Mention]], passage: Passage) -> list[str]:
    """Words of new names that stick to another new name, and so make a name that nobody gave."""
    new = [name for name in own if name not in passage.knowledge.kb.entities and kind_of(name) == "name"]
    words = {word for name in new for word in words_of(name)}
    mentions = [mention for name in new for mention in own[name]]
    return [
        word
        for at, (word, (start, end)) in enumerate(zip(passage.words, passage.spans, strict=True))
        if word in words
        and passage.looks_like_name(at)
        and any(
            (one.end + 1 == start or end + 1 == one.start) and passage.text[min(one.end, end) - 1].isalnum()
            for one in mentions
        )
    ]


def _in_order(triples: Triples, places: dict[str, list[Mention]], passage: Passage) -> Triples:
    def place(triple: Triple) -> int:
        mentions = places[triple.tail]
        start = mentions[0].start if mentions else passage.cue(triple.relation)
        return len(passage.text) if start is None else start

    return tuple(sorted(triples, key=place))


def _repeats(triples: Triples, own: dict[str, list[Mention]], text: str) -> int:
    uses = Counter(name for head, _, tail in triples for name in (head, tail))
    sentences = [sentence for sentence in re.split(r"(?<=[.!?。])\s+", f"{text} ") if len(sentence) > 12]
    heads = {triple.head for triple in triples}
    again = sum(max(0, len(own[name]) - uses[name] - (name in heads)) for name in uses)
    return again + len(sentences) - len(set(sentences))
