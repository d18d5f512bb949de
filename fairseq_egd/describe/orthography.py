"""What follows by rule from the names that were put into a text: `an`, `on` a day, capitals and stops."""

import re

from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Named, Part
from fairseq_egd.text.english import article_for
from fairseq_egd.text.sentences import full_stop_for
from fairseq_egd.text.values import kind_of

_ARTICLE = re.compile(r"\b([Aa])n? $")
_WITH_WORD = re.compile(r" an? ([a-z]{3,})")
_THE = re.compile(r"\b[Tt]he $")
_PREPOSITION = re.compile(r" (?:in|of|from|by|to|at|for) $")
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
            if style.takes_article(named.entity) and _PREPOSITION.search(before) and after[:1] in ".,":
                before += "the "
        before = before.replace("( ", "(")
        opens = not before and at == 1 or before.endswith(". ")
        if opens and named.words.split()[0].islower() and not re.search(r"[./@]", named.words):
            named = named._replace(words=named.words[0].upper() + named.words[1:])
        if named.words.endswith((".", "!", "?")):
            after = after.removeprefix(".")
        parts[at - 1 : at + 2] = before, named, after
    ending: list[Part] = [full_stop_for(one.reworded(parts).text)]
    return one.reworded(parts + ending)


def _fitted(before: str, named: Named, dated: bool) -> str:
    if named.words.lower().startswith(("the ", "a ", "an ")):
        return _THE.sub("", _ARTICLE.sub("", before))
    if kind_of(named.entity) == "date":
        return _IN.sub(lambda word: "on" if word[0].islower() else "On", _THE.sub("", before))
    if dated and re.fullmatch(r"(?:[^\W\d]+ )?\d{4}", named.words):
        before = _ON.sub(lambda word: "in" if word[0].islower() else "In", before)
    return _ARTICLE.sub(lambda word: f"{word[1]}{article_for(named.words)[1:]} ", before)
