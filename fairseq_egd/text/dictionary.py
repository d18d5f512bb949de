"""The forms of English words, from LemmInflect's dictionary."""

import importlib
import importlib.machinery
import importlib.util
import sys
from functools import cache
from typing import Any

ALIAS = "_egd_lemminflect"


@cache
def lemmas(word: str) -> dict[str, str]:
    """The dictionary form of a word as each part of speech that it can be, such as NOUN, VERB or ADJ."""
    return {part: forms[0] for part, forms in _part("Lemmatizer").getAllLemmas(word).items()}


@cache
def inflected(lemma: str, tag: str) -> str:
    """By a tag of the Penn Treebank: NNS is a plural, VBN a participle, VBZ the verb after `it`."""
    return next(iter(_part("Inflections").getInflection(lemma, tag)), lemma)


def verb_of_agent(noun: str) -> str | None:
    """`manage` for `manager`, `edit` for `editor`."""
    stems = (noun[:-2], f"{noun[:-2]}e") if noun.endswith(("er", "or")) and "NOUN" in lemmas(noun) else ()
    return next((stem for stem in stems if lemmas(stem).get("VERB") == stem), None)


@cache
def _part(name: str) -> Any:
    """Imported under another name, as the package itself would import spaCy, which takes seconds."""
    package = importlib.machinery.ModuleSpec(ALIAS, None, is_package=True)
    package.submodule_search_locations = importlib.util.find_spec("lemminflect").submodule_search_locations  # type: ignore[union-attr]
    alias = sys.modules.setdefault(ALIAS, importlib.util.module_from_spec(package))
    standing_in = sys.modules.setdefault("lemminflect", alias) is alias  # one module imports it by name
    try:
        return getattr(importlib.import_module(f"{ALIAS}.core.{name}"), name)()
    finally:
        if standing_in:
            del sys.modules["lemminflect"]
