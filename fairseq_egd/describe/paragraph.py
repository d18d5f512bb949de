"""Putting drafts and sentences from phrases together, without naming the subject in every one."""

import re
from collections.abc import Mapping, Sequence

from fairseq_egd.describe.aggregation import POSSESSIVES
from fairseq_egd.describe.joining import VERB, joined
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.text.sentences import full_stop_for, space_after

_OWNED = re.compile(r"The (?P<noun>(?:[a-z\d,-]+ ){1,8}?)of (?:the )?")


def paragraph(pieces: Sequence[Labelled], short_names: Mapping[str, str], style: Style) -> str:
    """A short name is a pronoun, or a surname. It is used while the text is about nobody else."""
    text, subjects = "", set[str]()
    for piece in joined(pieces, style) if style.english else pieces:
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
