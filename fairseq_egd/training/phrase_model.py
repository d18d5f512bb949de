"""A model of a KB alone, which has no network and describes from phrases."""

import logging
from pathlib import Path

from fairseq_egd.formats.reading import read_kb
from fairseq_egd.kb.names import Names
from fairseq_egd.nn.checkpoint import Checkpoint, save_model
from fairseq_egd.nn.subwords import Subwords, train_subwords
from fairseq_egd.pairing.grounding import Lexicon
from fairseq_egd.training.corpora import Sources

log = logging.getLogger(__name__)

SUBWORDS = 400  # every checkpoint has a vocabulary, though nothing reads this one


def write_phrase_model(sources: Sources, out: Path) -> None:
    kb = read_kb(sources.kb, sources.options)
    for reason, count in sorted(kb.skipped.items()):
        log.info(f"Skipped {count:,}: {reason}")
    names = Names.from_kb(kb)
    corpus = {"source": {"language": sources.options.language}, "counts": {"texts": 0, "longest_list": 0}}
    subwords = Subwords(train_subwords(["no text"], SUBWORDS))
    save_model(
        {"model": Checkpoint({}, subwords, names.to_json(), Lexicon().to_json(), corpus).state_dict()}, out
    )
    log.info(
        f"Wrote {out}, which describes from phrases alone: `egd phrases` prints those of its "
        f"{len(names.relations):,} relations. Add --text for a model that also extracts and checks"
    )
