"""The two ways that scores split a text without Java."""

import re
import string

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from fairseq_egd.kb.triples import Triples

TOKEN = re.compile(r"\w+|[^\w\s]")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_MTEVAL = Tokenizer13a()


def tokens(text: str) -> list[str]:
    """Lower-cased words, with every other character that is not a space on its own."""
    return TOKEN.findall(text.lower())


def spaced(text: str) -> str:
    return " ".join(tokens(text))


def flat(triples: Triples) -> str:
    """A list as running words. It has no markers, which would count as easy matches."""
    return spaced(" ".join(name for triple in triples for name in triple))


def mteval_tokens(text: str) -> list[str]:
    """As NIST's mteval splits (v11b and v13a alike): only A-Z are lower-cased, and hyphens stay in words."""
    return _MTEVAL(text.translate(_ASCII_LOWER)).split()
