"""Words in any script. Where a script puts no spaces between words, each character counts as one."""

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")
WORD_WITH_PUNCTUATION = regex.compile(rf"[^\s{UNSPACED}]+|[{UNSPACED}]")
INSIDE_WORD = regex.compile(rf"(?<=[^\W{UNSPACED}])[^\W{UNSPACED}]")
