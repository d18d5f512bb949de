"""From the facts chosen for a text to its result: only those it supports, and how sure each is."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fairseq_egd.kb.triples import Triples
from fairseq_egd.pairing.grounding.cover import Cover
from fairseq_egd.pairing.grounding.lexicon import Lexicon
from fairseq_egd.pairing.grounding.masks import FULL, PER_NAT, weaken, words_outside
from fairseq_egd.pairing.grounding.options import Option, Options

CLEAR_WORDING = 2.0  # nats
PRONOUN = 0.5  # scales the figures of a text that never names its subject
TEACH_WORDING = 100  # texts; fewer cannot show how relations are worded, so two names are enough
FEW_HEADS = 20  # a tail with more cannot tell which one a pronoun means
A_WORD = 0.9  # the content of nearly a whole word
MOST_MARGIN, MOST_DOUBT, LEAST_LEAD, MOST_LEAD = 4.0, 3.0, -0.5, 2.5  # nats; more tells nothing further
# Of the signs of a fact's confidence. benchmarks/fit_confidence.py fits them to WebNLG v2's dev pairs.
WEIGHTS = (0.79, 0.13, -0.76, 0.87, 2.71)


class Alignment(NamedTuple):
    triples: Triples = ()  # in the text's order
    confidences: tuple[float, ...] = ()  # one a triple, 0-1
    explained: float = 0.0  # the share of the text's content that the triples account for


def align(cover: Cover, lexicon: Lexicon, use_pronouns: bool) -> Alignment:
    options = cover.options
    chosen, scale = [option for option in cover.chosen if is_supported(option, cover)], 1.0
    if not chosen and use_pronouns:
        chosen, scale = _about_unnamed_subject(options, lexicon), PRONOUN
    if not chosen:
        return Alignment()
    missed, content = _unexplained(chosen, options, lexicon)
    unworded = options.model.texts >= TEACH_WORDING and not _worded(chosen[0], options)
    if len(chosen) == 1 and missed > A_WORD and unworded:
        return Alignment()  # names side by side, in a text about something else
    chosen.sort(key=lambda option: _lowest_bit(options.ends[option.tail].firm or option.wording))
    return Alignment(
        tuple([options.kb.facts[option.fact] for option in chosen]),
        tuple([round(_confidence(option, cover) * scale, 3) for option in chosen]),
        round((1 - missed / (content or 1)) * scale, 3),
    )


def joined(pieces: Sequence[Alignment], lengths: Sequence[int]) -> Alignment:
    """The result for a long text, from those of its pieces."""
    sure = {triple: confidence for piece in pieces for triple, confidence in zip(*piece[:2], strict=True)}
    explained = sum(piece.explained * length for piece, length in zip(pieces, lengths, strict=True))
    return Alignment(tuple(sure), tuple(sure.values()), round(explained / max(1, sum(lengths)), 3))


def is_supported(option: Option, cover: Cover) -> bool:
    """A list may bring facts that the text leaves out. One stays if it is worded, and never with a number."""
    ends = cover.options.ends
    names = (option.head,) if option.is_flag else (option.head, option.tail)
    unnamed = [name for name in names if not ends[name].firm]
    if not unnamed and not option.is_flag:
        return True
    others = 0
    for other in cover.chosen:
        others |= other.mask if other is not option else 0
    worded = (option.wording & ~others).bit_count() >= CLEAR_WORDING * PER_NAT
    return worded and not any(map(str.isdecimal, "".join(unnamed)))


def _worded(option: Option, options: Options) -> bool:
    """Whether a word outside the names has more than a nat of evidence for the relation."""
    return bool(weaken(option.wording & ~(options.places_named([option]) * FULL), PER_NAT))


def _unexplained(chosen: Sequence[Option], options: Options, lexicon: Lexicon) -> tuple[float, float]:
    """The content of the words that the facts do not account for, and that of the whole text."""
    evidence = 0
    for option in chosen:
        evidence |= option.mask
    covered = evidence >> PER_NAT - 1 | options.places_named(chosen)  # a word counts from one nat
    words, fillers = options.reading.words, lexicon.fillers
    missed = sum([fillers.get(word, 1.0) for word, _ in words_outside(words, covered)])
    return missed, sum([fillers.get(word, 1.0) for word in words])


def _about_unnamed_subject(options: Options, lexicon: Lexicon) -> list[Option]:
    """`He was born in Wheeler`: worded facts that account for the whole text and fit one head only."""
    kb = options.kb
    by_head: dict[str, dict[str, Option]] = {}
    for tail, spot in options.spots.items():
        facts = kb.facts_about.get(tail, ())
        if spot.whole and spot.cost < 1 and len(facts) <= FEW_HEADS:
            for option in sorted(map(options.__getitem__, facts), key=_wording_margin):
                if option.head not in options.spots and option.wording.bit_count() >= CLEAR_WORDING * PER_NAT:
                    by_head.setdefault(option.head, {})[tail] = option
    fitting = [
        stated
        for stated in (list(by_tail.values()) for by_tail in by_head.values())
        if _unexplained(stated, options, lexicon)[0] < A_WORD * len(stated)
    ]
    return fitting[0] if len(fitting) == 1 else []


def _confidence(option: Option, cover: Cover) -> float:
    logit = sum(weight * sign for weight, sign in zip(WEIGHTS, signs_of(option, cover), strict=True))
    return 1 / (1 + math.exp(-logit))


def signs_of(option: Option, cover: Cover) -> tuple[float, ...]:
    """1, the wording's margin, the doubt about the tail, the lead over a rival, and whether a list won."""
    ends = cover.options.ends
    margin = _wording_margin(option) - ends[option.head].cost
    lead = MOST_LEAD  # over the best other fact for its tail, or other value of its flag
    for rival in cover.options.named:
        if option.is_flag:
            competes = rival.is_flag and rival.head == option.head and rival.wording & option.wording
        else:
            competes = rival.tail == option.tail
        if competes and rival not in cover.chosen:
            lead = min(lead, margin - _wording_margin(rival) + ends[rival.head].cost)
    doubt = min(ends[option.tail].cost, MOST_DOUBT)
    return 1.0, min(margin, MOST_MARGIN), doubt, max(lead, LEAST_LEAD), float(bool(cover.lists))


def _wording_margin(option: Option) -> float:
    return option.wording.bit_count() / PER_NAT - option.absent - option.prior


def _lowest_bit(mask: int) -> int:
    return mask & -mask
