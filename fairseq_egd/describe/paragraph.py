"""Putting drafts and sentences from phrases together, without naming the subject in every one."""

import re
from collections.abc import Mapping, Sequence

from fairseq_egd.describe.aggregation import POSSESSIVES
from fairseq_egd.kb.labelled import Labelled
from fairseq_egd.text.sentences import full_stop_for, space_after

_OWNED = re.compile(r"The (?P<noun>(?:[a-z\d,-]+ ){1,8}?)of (?:the )?")
_JOINED = re.compile(r" (?:and|which|who|whose|where) |[.;] ")  # no longer one simple clause
_VERB = re.compile(r" (?:is|was|has|had|are|were|took|[a-z]+ed|[a-z]+s) ")


def paragraph(pieces: Sequence[Labelled], short_names: Mapping[str, str], english: bool) -> str:
    """A short name is a pronoun, or a surname. It is used while the text is about nobody else."""
    text, subjects, open_ended = "", set[str](), False
    for piece in pieces:
        heads = {fact.head for fact in piece.facts}
        (head, *others), said = heads | subjects, piece.text
        predicate = _predicate(piece, head) if english and not others else ""
        if open_ended and predicate and not _JOINED.search(predicate):
            text, open_ended = f"{text[:-1]} and{predicate}", False
            continue
        open_ended = len(heads) == 1 and bool(own := _predicate(piece, *heads)) and not _JOINED.search(own)
        if english and subjects and not others and head in short_names:
            said = _shortened(piece, head, short_names[head])
        text += (full_stop_for(text) + space_after(text + full_stop_for(text)) if text else "") + said
        subjects = heads
    return text


def _predicate(piece: Labelled, head: str) -> str:
    """What follows the head, if the piece opens with it as the subject of an English verb."""
    if not piece.mentions or (first := piece.mentions[0]).entity != head:
        return ""
    after = piece.text[first.end :]
    opens = piece.text[: first.start] in ("", "The ") and piece.mentions[-1].end < len(piece.text)
    return after if opens and _VERB.match(after) else ""


def _shortened(piece: Labelled, head: str, short: str) -> str:
    if not piece.mentions or (first := piece.mentions[0]).entity != head:
        return piece.text
    before, after = piece.text[: first.start], piece.text[first.end :]
    whose = POSSESSIVES.get(short, f"{short}'s")
    if before in ("", "The "):
        if after.startswith(("'s ", "’s ")):
            return whose + after[2:]
        if _VERB.match(after) and not after.startswith((" are ", " were ")):
            return short + after
    elif (owned := _OWNED.fullmatch(before)) and re.match(" (?:is|was|are|were|include|began|ended) ", after):
        return f"{whose} {owned['noun']}{after[1:]}"
    return piece.text
