"""Grounding: which KB triples each text states, learned from the two corpora alone."""

from fairseq_egd.pairing.grounding.alignment import Alignment
from fairseq_egd.pairing.grounding.grounder import Grounding, ground
from fairseq_egd.pairing.grounding.lexicon import Lexicon
from fairseq_egd.pairing.grounding.model import Evidence
from fairseq_egd.text.name_finder import Mention

__all__ = ["Alignment", "Evidence", "Grounding", "Lexicon", "Mention", "ground"]
