"""Giving each new entity one name, however the documents write it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from fairseq_egd.grow.sightings import Sighting
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.text.mentions import acronyms, bare_words
from fairseq_egd.text.values import is_value
from fairseq_egd.text.words import Words, name_words

_BRACKET = re.compile(r" \((\w+)\)")


def common_names(sightings: Sequence[Sighting], kb: KBIndex) -> dict[str, str]:
    """For each new name, the one to use. A surname or an initial is never enough to join two."""
    uses = Counter(name for triple, _ in sightings for name in triple[::2] if name not in kb.entities)
    groups: dict[Words, list[str]] = defaultdict(list)
    for name in uses:
        # `C` and `C++` fold alike, and `12.5 m` has no other spelling.
        signs = re.sub(r"[^+#$€£%]", "", name)
        groups[(name,) if is_value(name) else (*bare_words(name), *signs)].append(name)
    chosen: dict[str, str] = {}
    for names in groups.values():
        chosen |= dict.fromkeys(
            names, min(names, key=lambda name: (name.isupper(), -uses[name], len(name), name))
        )
    return chosen | {
        short: chosen.get(full, full) for short, full in _defined(sightings).items() if short in uses
    }


def _defined(sightings: Sequence[Sighting]) -> dict[str, str]:
    """The acronyms that the documents give for one name only, as in `Tarvo Clock Works (TCW)`."""
    meanings: dict[str, dict[Words, str]] = defaultdict(dict)
    for (head, _, tail), evidence in sightings:
        for name, span in (head, evidence.head_span), (tail, evidence.tail_span):
            bracket = span and _BRACKET.match(evidence.text, span[1])
            short = bracket[1] if bracket else evidence.text[slice(*span)] if span else ""
            if short.isupper() and "".join(name_words(short)) in acronyms(name):
                known = meanings[short]
                known[bare_words(name)] = min(name, known.get(bare_words(name), name))
    return {short: next(iter(names.values())) for short, names in meanings.items() if len(names) == 1}
