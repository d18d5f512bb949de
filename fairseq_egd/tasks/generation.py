"""Our search and vocabulary as `fairseq-generate` and `fairseq-interactive` expect them."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from fairseq.data import Dictionary
from fairseq.dataclass.configs import GenerationConfig

from fairseq_egd.describe.style import Style
from fairseq_egd.describe.writer import Writer
from fairseq_egd.errors import UserError
from fairseq_egd.extract.as_translator import ReaderAsTranslator
from fairseq_egd.extract.extractor import ReaderExtractor
from fairseq_egd.formats.list_lines import format_list
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.triples import Triples, clean_text
from fairseq_egd.models.egd import EGDModel
from fairseq_egd.nn.checkpoint import TXT2KB, Checkpoint
from fairseq_egd.nn.search import MARGIN, MAX_BEAM, Search
from fairseq_egd.nn.subwords import EOS
from fairseq_egd.nn.translator import Translator
from fairseq_egd.pairing.grounding import Lexicon

HONOURED = {"beam", "nbest", "lenpen", "unnormalized", "max_len_a", "max_len_b", "no_seed_provided", "_name"}
HONOURED_WITH_SAMPLING = {"sampling", "temperature", "sampling_topk", "sampling_topp"}


class Side(Dictionary):
    """Reads and prints texts, or triple lists in the KB's spelling.

    fairseq asks for this before it opens the checkpoint, so the vocabulary is looked up only when needed.
    """

    def __init__(self, task: Any, of_triples: bool) -> None:
        super().__init__()
        self.task, self.of_triples = task, of_triples

    @cached_property
    def names(self) -> Names:
        return Names.from_json(self.task.model.checkpoint.names_json)

    def encode_texts(self, texts: Sequence[str]) -> list[list[int]]:
        return self.task.model.checkpoint.subwords.encode_texts([clean_text(text) for text in texts])

    def encode_lists(self, lists: Sequence[Triples]) -> list[list[int]]:
        readable = [tuple(map(self.names.readable, triples)) for triples in lists]
        return self.task.model.checkpoint.subwords.encode_lists(readable)

    def string(self, tensor: torch.Tensor, *args: Any, **kwargs: Any) -> str:
        subwords, tokens = self.task.model.checkpoint.subwords, tensor.tolist()
        if self.of_triples:
            return format_list(self.names.restore_list(dict.fromkeys(subwords.decode_list(tokens))))
        return subwords.decode_text(tokens)


class Generator:
    eos = EOS

    def __init__(
        self, models: Sequence[EGDModel], direction: str, cfg: GenerationConfig, exact: bool
    ) -> None:
        honoured = HONOURED | (HONOURED_WITH_SAMPLING if cfg.sampling else set())
        for name, default in vars(GenerationConfig()).items():
            if name not in honoured and getattr(cfg, name, default) != default:
                why = (
                    "needs --sampling"
                    if name in HONOURED_WITH_SAMPLING
                    else "is not supported by fairseq-egd"
                )
                raise UserError(f"--{name.replace('_', '-')} {why}")
        if len(models) > 1:
            raise UserError("ensembles are not supported by fairseq-egd; give --path one model")
        if not 1 <= cfg.nbest <= cfg.beam <= MAX_BEAM or cfg.temperature <= 0:
            raise UserError(
                f"decoding needs 1 <= --nbest <= --beam <= {MAX_BEAM} and a positive --temperature"
            )
        model = models[0].checkpoint
        self.translator: Translator | Writer | ReaderAsTranslator
        if direction in model.transformers:
            self.translator = model.translator(direction, exact)
            if direction != TXT2KB and model.planned:
                style = Style.from_json(model.style_json, model.corpus["source"]["language"])
                self.translator = Writer(self.translator, model.subwords, style, _kb(model), planned=True)
        elif direction == TXT2KB and model.reader:
            if cfg.nbest > 1:
                raise UserError("a reader gives one list for each text; leave out --nbest")
            lexicon = Lexicon.from_json(model.lexicon_json)
            self.translator = ReaderAsTranslator(
                ReaderExtractor(model.reader, _kb(model), lexicon, exact, graphs=model.graphs), model.subwords
            )
        else:
            raise UserError(f"this model was trained with --only, and not for --direction {direction}")
        self.how = Search(
            beam=cfg.beam,
            nbest=cfg.nbest,
            length_penalty=0.0 if cfg.unnormalized else cfg.lenpen,
            margin=math.inf if exact or cfg.nbest > 1 else MARGIN,
            sampling=cfg.sampling,
            temperature=cfg.temperature,
            top_k=cfg.sampling_topk,
            top_p=cfg.sampling_topp,
            length_ratio=cfg.max_len_a,
            length_extra=cfg.max_len_b,
        )

    def generate(self, sample: dict[str, Any]) -> list[list[dict[str, Any]]]:
        rows, lengths = (sample["net_input"][key].tolist() for key in ("src_tokens", "src_lengths"))
        sources = [row[:length] for row, length in zip(rows, lengths, strict=True)]
        found = self.translator.search(sources, self.how, seed=int(torch.randint(2**31, ())))
        # One tensor for all, as making thousands of small ones would take longer than a GPU's search.
        flat = [one for ranked in found for one in ranked]
        sizes = [len(one.tokens) for one in flat]
        tokens = iter(torch.from_numpy(np.concatenate([one.tokens for one in flat])).split(sizes))
        scores = iter(torch.from_numpy(np.concatenate([one.token_scores for one in flat])).split(sizes))
        return [
            [
                {
                    "tokens": next(tokens),
                    "positional_scores": next(scores),
                    "score": one.score,
                    "alignment": None,
                }
                for one in ranked
            ]
            for ranked in found
        ]


def _kb(model: Checkpoint) -> KBIndex:
    return Names.from_json(model.names_json).index
