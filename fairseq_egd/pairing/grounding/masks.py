"""Evidence over a text's words, packed into one integer.

Each word owns `WIDTH` bits and its evidence is a run of ones in them, `PER_NAT` for each nat. So `|` keeps
each word's best explanation and `bit_count` adds them up: scoring a set of facts takes a few operations.
*Places* are masks with only the lowest bit of some words set.
"""

from collections.abc import Iterable, Iterator, Sequence

WIDTH = 24
PER_NAT = 3
FULL = (1 << WIDTH) - 1
MOST_WORDS = 256  # longer texts are read in pieces

PLACE = [1 << WIDTH * at for at in range(MOST_WORDS)]
_EVERYWHERE = sum(PLACE)
_LOW_BITS = [_EVERYWHERE * (FULL >> bits) for bits in range(WIDTH + 1)]


def run_of(nats: float) -> int:
    """One word's evidence; multiply places by it to give it to each of them."""
    return (1 << max(0, min(WIDTH, round(nats * PER_NAT)))) - 1


def pack(runs: Iterable[bytes]) -> int:
    return int.from_bytes(b"".join(runs), "little")


def packable(nats: float) -> bytes:
    return run_of(nats).to_bytes(WIDTH // 8, "little")


def weaken(mask: int, bits: int) -> int:
    """Take the same amount off every word's evidence."""
    return mask >> bits & _LOW_BITS[bits]


def beside(places: int) -> int:
    """The places one or two words away."""
    return places << WIDTH | places >> WIDTH | places << 2 * WIDTH | places >> 2 * WIDTH


def window(places: int, before: int, after: int) -> int:
    """All the bits of the words around the places."""
    spread = 0
    for at in positions(places):
        spread |= (1 << WIDTH * (at + after + 1)) - (1 << WIDTH * max(0, at - before))
    return spread


def words_outside(words: Sequence[str], places: int) -> list[tuple[str, int]]:
    """The other words, each with its place."""
    return [pair for pair in zip(words, PLACE, strict=False) if not pair[1] & places]


def positions(places: int) -> Iterator[int]:
    while places:
        lowest = places & -places
        yield lowest.bit_length() // WIDTH
        places ^= lowest
