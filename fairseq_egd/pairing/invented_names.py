"""New names that a model cannot have memorised, so that it has to copy them."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from fairseq_egd.text.words import spans_of, written_words

# Consonants and vowels, for letters and scripts that the KB may lack.
LATIN = ("bcdfghjklmnpqrstvwxyz", "aeiou")
FOREIGN = (
    ("bcçčdfghjklłmnñprřsšşßtvzž", "aeiouáàâäåãéèêëíïıóôöøőúüů"),
    ("бвгджзйклмнпрстфхцчшщ", "аеиоуыэюя"),
    ("βγδζθκλμνξπρστφχψ", "αεηιουωάέίό"),
    ("بتجحدرزسشعفقكلمن", "اوي"),
    ("कगचजटतदनपबमरलवसह", "ािीुेो"),
    ("山川田中東京北海大林王李", "村島市原河明安"),
)
FOREIGN_SHARE, WHOLE_SHARE = 0.06, 0.3  # of words: in other letters, and taken whole from a known name
POOL = 4096  # names of a script that lend their words and shapes
LONGEST = 48  # characters of a known name that may stand in for another
# A name is known, a known one with a new word, new words, a code, hyphenated or an acronym: each kind's
# share, added to those before it.
KNOWN, FRAMED, WORDS, CODE, HYPHENATED = 0.1, 0.4, 0.94, 0.955, 0.97
PIECE = 5  # letters that a word lends, at most
WORD_COUNTS = (1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4, 5)


def script_of(name: str) -> str:
    return _script(next(filter(str.isalpha, name), "a"))


def can_stand_in(name: str) -> bool:
    """Whether a known name fits in any sentence."""
    return len(name) <= LONGEST and not name.endswith((".", ","))


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "?").split()[0]


def _syllables(letters: tuple[str, str], rng: random.Random) -> str:
    shape = rng.choice(("01", "010", "10", "0101", "0110", "101", "01001", "01010"))
    return "".join(rng.choice(letters[int(kind)]) for kind in shape)


@cache
def _foreign_words() -> list[str]:
    rng = random.Random(0)
    alphabets = rng.choices(
        [FOREIGN[0]] * len(FOREIGN) + list(FOREIGN), k=POOL
    )  # over half are accented Latin
    return [(_syllables(letters, rng) + _syllables(letters, rng)).capitalize() for letters in alphabets]


class Inventor:
    """Makes names in one script. Most words join the start of a known or made-up word to another's end."""

    def __init__(self, script: str, names: Sequence[str]) -> None:
        rng = random.Random(0)
        self.known = list(filter(can_stand_in, names))
        self._script = script
        self._lenders = rng.sample(self.known, min(POOL, len(self.known)))
        self._words = [word for name in self._lenders for word in written_words(name) if word[0].isalpha()]
        self._whole = [word.capitalize() for word in self._words if len(word) > 2]
        self._foreign = _foreign_words()
        self._frames = [
            (name[:start], name[end:])
            for name in self._lenders
            for start, end in spans_of(name)
            if (word := name[start:end]).isalpha() and word != name and (name.islower() or not word.islower())
        ]

    @cached_property
    def _halves(self) -> tuple[list[str], list[str]]:
        rng = random.Random(0)
        words = self._words
        letters = "".join(words).lower()
        # A small KB has few words to lend, so made-up ones fill the pool.
        alphabet = LATIN if self._script == "LATIN" or not letters else (letters, letters)
        starts = [word[: rng.randint(1, PIECE)] for word in words]
        ends = [word[-rng.randint(1, PIECE) :].lower() for word in words]
        made_up = max(POOL - len(words), len(words) // 2)
        longest = PIECE if max(map(len, words), default=2) > 1 else 2  # a character may be a whole word
        starts += [_syllables(alphabet, rng)[:longest] for _ in range(made_up)]
        ends += [_syllables(alphabet, rng)[:longest] for _ in range(made_up)]
        return [start.capitalize() for start in starts], ends

    def name(self, rng: random.Random) -> str:
        """A known name, a known name with one new word, or new words only."""
        draw = rng.random
        kind = draw()
        if kind < KNOWN and self.known:
            return self.known[int(draw() * len(self.known))]
        if kind < FRAMED and self._frames:
            before, after = self._frames[int(draw() * len(self._frames))]
            return before + self._word(rng) + after
        if kind > HYPHENATED:
            return self._word(rng)[:PIECE].upper()
        if kind > WORDS:
            return f"{self._word(rng)}-{self._word(rng) if kind > CODE else int(1000 ** draw())}"
        name = self._word(rng)
        for _ in range(WORD_COUNTS[int(draw() * len(WORD_COUNTS))] - 1):
            name += " " + self._word(rng)
        return name

    def _word(self, rng: random.Random) -> str:
        draw = rng.random
        kind = draw()
        if kind < FOREIGN_SHARE:
            return self._foreign[int(draw() * POOL)]
        if kind < FOREIGN_SHARE + WHOLE_SHARE and self._whole:
            return self._whole[int(draw() * len(self._whole))]
        starts, ends = self._halves
        return starts[int(draw() * len(starts))] + ends[int(draw() * len(ends))]


class Inventors:
    """An inventor for each script, made when first asked for."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = defaultdict(list)
        self._made: dict[str, Inventor] = {}
        for name in names:
            self._names[script_of(name)].append(name)

    def for_name(self, name: str) -> Inventor:
        script = script_of(name)
        if script not in self._made:
            self._made[script] = Inventor(script, self._names[script])
        return self._made[script]
