"""Putting drafts and sentences from phrases together, without naming the subject in every one."""

import re
from collections.abc import Mapping, Sequence

from fairseq_egd.describe.aggregation import POSSESSIVES
from fairseq_egd.describe.corrections import with_articles
from fairseq_egd.describe.joining import VERB, joined
from fairseq_egd.describe.style import Style
from fairseq_egd.describe.tense import in_tense
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.text.sentences import full_stop_for, space_after

_NEW_SENTENCE = re.compile(r"\. (?:The )?$")
_OWNED = re.compile(r"The (?P<noun>(?:[a-z\d,-]+ ){1,8}?)of (?:the )?")


def in_sentences(draft: Labelled) -> list[Labelled]:
    """A draft about one subject, cut where a sentence names that again, so that the parts can be joined."""
    heads = {fact.head for fact in draft.facts}
    for start, _, name in draft.mentions[1:]:
        if {name} == heads and (stop := _NEW_SENTENCE.search(draft.text, 0, start)):
            first = draft.without([(stop.start() + 1, len(draft.text))])
            rest, said = draft.without([(0, stop.start() + 2)]), first.starts()
            earlier = tuple(fact for fact in draft.facts if fact.tail in said)
            later = tuple(fact for fact in draft.facts if fact.tail in rest.starts())
            if earlier and later and {*earlier, *later} == set(draft.facts):
                return [first._replace(facts=earlier), *in_sentences(rest._replace(facts=later))]
    return [draft]


def paragraph(
    pieces: Sequence[Labelled], short_names: Mapping[str, str], past: Mapping[str, bool], style: Style
) -> str:
    """A short name is a pronoun, or a surname. It is used while the text is about nobody else.

    `past` tells which subjects have died or ended. What is said of any that it lacks keeps its words.
    """
    text, subjects = "", set[str]()
    if style.english:
        pieces = [
            with_articles(in_tense(one, past), style) if all(f.head in past for f in one.facts) else one
            for one in joined(pieces, style)
        ]
    for piece in pieces:
        heads = {fact.head for fact in piece.facts}
        (head, *others), said = heads | subjects, piece.text
        if style.english and subjects and not others and head in short_names:
            said = _shortened(piece, head, short_names[head])
        text += (full_stop_for(text) + space_after(text + full_stop_for(text)) if text else "") + said
        # After `Bo wrote X`, `It` could be anything.
        subjects = heads | {mention.entity for mention in piece.mentions[:1]}
    return text


def _shortened(piece: Labelled, head: str, short: str) -> str:
    if not piece.mentions or (first := piece.mentions[0]).entity != head:
        return piece.text
    before, after = piece.text[: first.start], piece.text[first.end :]
    whose = POSSESSIVES.get(short, f"{short}'s")
    if before in ("", "The "):
        if after.startswith(("'s ", "’s ")):
            return whose + after[2:]
        if VERB.match(after) and not after.startswith((" are ", " were ")):
            return short + after
    elif (owned := _OWNED.fullmatch(before)) and re.match(" (?:is|was|are|were|include|began|ended) ", after):
        return f"{whose} {owned['noun']}{after[1:]}"
    return piece.text
