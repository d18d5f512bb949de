"""What the readers gather from a knowledge base's files."""

from collections import Counter
from dataclasses import dataclass, field

from fairseq_egd.kb.triples import Triple, Triples


@dataclass
class KnowledgeBase:
    """Triples as the files spell them."""

    lists: list[Triples] = field(default_factory=list)
    flat: list[Triple] = field(default_factory=list)  # those that came in no list, each once
    labels: dict[str, str] = field(default_factory=dict)  # names for opaque spellings, such as IRIs
    skipped: Counter[str] = field(default_factory=Counter)  # how much was left out, by reason
