"""What follows by rule from the names that were put into a text: `an`, `on` a day, capitals and stops."""

import re

from fairseq_egd.describe.name_phrases import noun_of
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Named, Part
from fairseq_egd.text.dates import read_date
from fairseq_egd.text.dictionary import lemmas
from fairseq_egd.text.english import article_for, is_plural, time_preposition
from fairseq_egd.text.sentences import full_stop_for
from fairseq_egd.text.values import kind_of

_ARTICLE = re.compile(r"\b([Aa])n? $")
_WITH_WORD = re.compile(r" an? ([a-z]{3,})")
_THE = re.compile(r"\b[Tt]he $")
_PREPOSITION = re.compile(r" (?:in|of|from|by|to|at|for) $")
_NO_NOUN = re.compile(r" (?:\(|(?:and|is|was|has|in|on|at|by|with|from|which|where|who|[a-z]+ed by)\b)")
_DETERMINED = re.compile(r"(?:the|an?|one|his|her|its) ", re.IGNORECASE)
_IS_A = re.compile(r" (?:is|was) an? $")
_IN, _ON = re.compile(r"\b(?:in|In)(?= $)"), re.compile(r"\b(?:on|On)(?= $)")


def tidied(one: Labelled, style: Style) -> Labelled:
    parts, dated = one.parts(), {tail for _, relation, tail in one.facts if "date" in relation.split()}
    for at in range(1, len(parts), 2):
        before, named, after = parts[at - 1 : at + 2]
        assert isinstance(before, str) and isinstance(named, Named) and isinstance(after, str)
        if (
            named.words[:1].islower()
            and not named.words.islower()
            and named.words.lower() == named.entity.lower()
        ):
            named = named._replace(words=named.entity)  # T5 may copy `Hefei Metro` as `hefei Metro`
        if style.english:
            before = _WITH_WORD.sub(lambda words: f" {article_for(words[1])} {words[1]}", before)
            before = _fitted(before, named, named.entity in dated)
            if after[:1] in ".," or _NO_NOUN.match(after):  # the name is a whole noun phrase
                noun = any(style.gives_noun(r) for _, r, tail in one.facts if tail == named.entity)
                before, named = _as_noun_phrase(before, named, _opens(before, at), noun, style)
        before = before.replace("( ", "(")
        if _opens(before, at) and named.words.split()[0].islower() and not re.search(r"[./@]", named.words):
            named = named._replace(words=named.words[0].upper() + named.words[1:])
        if named.words.endswith((".", "!", "?")):
            after = after.removeprefix(".")
        parts[at - 1 : at + 2] = before, named, after
    ending: list[Part] = [full_stop_for(one.reworded(parts).text)]
    return one.reworded(parts + ending)


def _opens(before: str, at: int) -> bool:
    return not before and at == 1 or before.endswith(". ")


def _as_noun_phrase(before: str, named: Named, opens: bool, noun: bool, style: Style) -> tuple[str, Named]:
    """With its article, and in that article's number. A `noun` says what the subject is."""
    last = noun_of(named.words)
    plural = last.islower() and is_plural(last)
    if _DETERMINED.match(named.words):
        return before, named
    if plural and _IS_A.search(before) and named.words.endswith(last):
        return before, named._replace(words=named.words.removesuffix(last) + lemmas(last)["NOUN"])
    if noun and before.endswith((" is ", " was ")) and named.words.islower() and not plural:
        countable = "NOUN" in lemmas(last) and "ADJ" not in lemmas(last)
        return before + f"{article_for(named.words)} " * countable, named
    if style.takes_article(named.entity):
        return before + ("The " if opens else "the " if _PREPOSITION.search(before) else ""), named
    return before, named


def _fitted(before: str, named: Named, dated: bool) -> str:
    if named.words.lower().startswith(("the ", "a ", "an ")):
        return _THE.sub("", _ARTICLE.sub("", before))
    if kind_of(named.entity) == "date" or _IN.search(before) and read_date(named.entity, "en"):
        return _IN.sub(lambda word: "on" if word[0].islower() else "On", _THE.sub("", before))
    if dated and time_preposition("", named.words) == "in":
        before = _ON.sub(lambda word: "in" if word[0].islower() else "In", before)
    return _ARTICLE.sub(lambda word: f"{word[1]}{article_for(named.words)[1:]} ", before)
