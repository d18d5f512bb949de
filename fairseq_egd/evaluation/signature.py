"""The line that says how a score was obtained."""

import hashlib
import json
from collections.abc import Sequence

import sacrebleu

from fairseq_egd import __version__
from fairseq_egd.kb.triples import Entry


def signature(data: str, split: str, references: Sequence[Entry], **settings: str) -> str:
    """Scores compare when their signatures agree. `refs` is a digest of the references themselves."""
    digest = hashlib.sha256(
        json.dumps([(one.triples, one.texts) for one in references]).encode()
    ).hexdigest()[:8]
    fields = {"data": data, "split": split, "refs": digest, **settings}
    fields |= {"sacrebleu": sacrebleu.__version__, "version": __version__}
    return "|".join(f"{name}:{value}" for name, value in fields.items())
