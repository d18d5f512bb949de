"""What a model file holds, and how it was trained."""

from pathlib import Path
from typing import Any

from fairseq_egd.describe.style import Style
from fairseq_egd.kb.names import Names
from fairseq_egd.nn.checkpoint import KB2TXT, TXT2KB, Checkpoint, read_checkpoint
from fairseq_egd.nn.reader import Reader
from fairseq_egd.nn.transformer import Transformer
from fairseq_egd.pairing.grounding import Lexicon


def summary_of(path: Path) -> dict[str, Any]:
    state = read_checkpoint(path)["model"]
    model = Checkpoint.from_state_dict(state)
    kb, lexicon = Names.from_json(model.names_json).index, Lexicon.from_json(model.lexicon_json)
    source, counts = model.corpus["source"], model.corpus["counts"]
    style = Style.from_json(model.style_json, source["language"])
    spellings = {phrase for phrases in lexicon.aliases.values() for phrase in phrases}
    return {
        "format": int(state["egd.format"]),
        "megabytes": round(path.stat().st_size / 1e6, 1),
        "language": source["language"],
        "generator": _network(model.networks.get(KB2TXT)),
        "extractor": _network(model.networks.get(TXT2KB)),
        "kb": {"triples": len(kb.facts), "entities": len(kb.entities), "relations": len(kb.relations)},
        "from_the_texts": {
            "words": len(set(lexicon.fillers).union(*lexicon.wordings.values())),
            "other_spellings_of_names": len(
                spellings.union(model.reader.settings.aliases if model.reader else ())
            ),
            "relations_with_phrases": len(style.phrases),
            "subwords": len(model.subwords) if model.networks else 0,
        },
        "training": {
            "recipe": model.recipe,
            "texts": counts["texts"],
            "grounded_texts": counts.get("grounded", 0),
            "true_pairs_given": counts.get("given", 0),
            "decisions": counts.get("decided", 0),
            "seed": source.get("seed"),
            "last_validation": {
                row["task"]: {k: v for k, v in row.items() if k != "task"} for row in model.history
            },
            "estimate": model.estimate,
        },
        "relations": dict(kb.relations.most_common()),
    }


def _network(network: Transformer | Reader | None) -> dict[str, Any] | None:
    if network is None:
        return None
    if isinstance(network, Reader):
        kind, pretrained = "reader", network.encoder.shape.pretrained
    else:
        kind, pretrained = "seq2seq", network.shape.t5
    shape = network.encoder.shape if isinstance(network, Reader) else network.shape
    weights = sum(weight.numel() for weight in network.state_dict().values())
    return {
        "kind": kind,
        "pretrained": pretrained,
        "width": shape.width,
        "layers": shape.layers,
        "weights": weights,
    }
