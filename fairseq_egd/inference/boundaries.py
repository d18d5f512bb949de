"""Where a name that the KB lacks begins and ends. A model that has never seen it often copies only a part."""

import re
from collections.abc import Sequence

from fairseq_egd.data.triples import clean_text
from fairseq_egd.inference.knowledge import Role
from fairseq_egd.inference.passage import Passage, overlap
from fairseq_egd.inference.values import WITHIN_NAME, Value, dates_and_numbers
from fairseq_egd.pairing.grounding.lexicon import WORDS_RELATION
from fairseq_egd.text.words import is_number

NUMBERED = 0.3  # the share of a role's names that must have a number for a year to be taken as part of one
PARTICLE = 3  # letters at most in a `van` or `de`
_AFTER_NUMBER = re.compile(r"\)? ?|[-–/]")
_YEAR = re.compile(r"(1[5-9]|20)\d\d")


def whole_name(span: tuple, roles: Sequence[Role], taken: Sequence[tuple], passage: Passage) -> Value | None:
    """The span with the free words beside it that belong to the name, if there are any."""
    inner = [at for at, other in enumerate(passage.spans) if overlap(other, span)]
    if not inner:
        return None
    dates = [value for value in dates_and_numbers(passage) if value.kind == "date"]
    blocked = [other for other in (*taken, *dates) if not overlap(other, span)]
    free = {at for at, one in enumerate(passage.spans) if not any(overlap(one, other) for other in blocked)}
    first, last = inner[0], inner[-1]
    while step := _before(first, free, roles, passage):
        first -= step
    while step := _after(last, free, roles, passage):
        last += step
    start, end = min(span[0], passage.spans[first][0]), max(span[1], passage.spans[last][1])
    text = passage.text
    if text[start - 1 : start] == "(" and text.count(")", start, end) > text.count("(", start, end):
        start -= 1
    if text[end : end + 1] == "." and re.search(r"\.\w$", text[start:end]):  # S.K.
        end += 1
    return Value(start, end, "name", clean_text(text[start:end])) if (start, end) != span[:2] else None


def _before(at: int, free: set[int], roles: Sequence[Role], passage: Passage) -> int:
    """How many words before the word `at` continue the name."""
    if at - 1 not in free:
        return 0
    word, gap = passage.words[at - 1], _gap(at - 1, passage)
    if gap == "-":
        return 1
    if is_number(word):
        ordinal = gap == ". " and len(word) == 1
        return (ordinal or bool(_AFTER_NUMBER.fullmatch(gap))) and _numbered(word, roles, 0)
    if passage.looks_like_name(at - 1) and WITHIN_NAME.fullmatch(gap):
        # A title such as `President` words the relation, and is no part of the name.
        title = any(role.wording.get(word, 0) >= WORDS_RELATION for role in roles)
        return not title and passage.lexicon.content(word) > 0
    return 2 * _bridges(at - 1, at - 2, free, passage)


def _after(at: int, free: set[int], roles: Sequence[Role], passage: Passage) -> int:
    if at + 1 not in free or not WITHIN_NAME.fullmatch(_gap(at, passage)):
        return 0
    if is_number(word := passage.words[at + 1]):
        return _numbered(word, roles, -1) and not _counts_something(at + 1, free, passage)
    if passage.looks_like_name(at + 1) or any(word in role.last_words for role in roles):
        return 1
    return 2 * _bridges(at + 1, at + 2, free, passage)


def _counts_something(at: int, free: set[int], passage: Passage) -> bool:
    return (
        at + 1 in free and _gap(at, passage) == " " and passage.lexicon.content(passage.words[at + 1]) > 0.5
    )


def _numbered(number: str, roles: Sequence[Role], end: int) -> bool:
    """Whether the KB's names in these roles have numbers at this end, often enough for this one."""
    share = max((role.numbered[end] for role in roles), default=0)
    return share >= NUMBERED if _YEAR.fullmatch(number) else share > 0


def _bridges(at: int, beyond: int, free: set[int], passage: Passage) -> bool:
    """Whether a word is a particle that leads on to more of the name."""
    if beyond not in free or not passage.looks_like_name(beyond):
        return False
    if not all(WITHIN_NAME.fullmatch(_gap(one, passage)) for one in (at - 1, at)):
        return False
    word, attached = passage.words[at], _gap(at - 1, passage) in ("'", "’")
    return len(word) <= PARTICLE and (attached or word not in passage.knowledge.ordinary_words)


def _gap(at: int, passage: Passage) -> str:
    return passage.text[passage.spans[at][1] : passage.spans[at + 1][0]]
