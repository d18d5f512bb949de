"""The joint SentencePiece vocabulary, and triple lists as flat token sequences."""

import io
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sentencepiece

from fairseq_egd.kb.triples import Triple, Triples, clean_text

# The first four follow fairseq's dictionary. The markers are control symbols, which no text encodes to, so
# a name that contains "<h>" stays one name.
BOS, PAD, EOS, UNK, HEAD, RELATION, TAIL = range(7)
MARKERS = {HEAD: "<h>", RELATION: "<r>", TAIL: "<t>"}
COVERAGE = 0.9995  # of the characters get a piece; the rest are spelled in bytes
MANY_TEXTS, THREADS = 1000, 4


def train_subwords(sentences: Iterable[str], size: int) -> bytes:
    """Learn at most `size` pieces from texts and readable names. Unseen characters fall back to bytes."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences),
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        byte_fallback=True,
        character_coverage=COVERAGE,
        normalization_rule_name="identity",
        bos_id=BOS,
        pad_id=PAD,
        eos_id=EOS,
        unk_id=UNK,
        control_symbols=list(MARKERS.values()),
        minloglevel=2,
    )
    return model.getvalue()


class TripleSpan(NamedTuple):
    """The tokens `start:stop` of a sequence, and their triple unless they are malformed."""

    triple: Triple | None
    start: int
    stop: int


class Subwords:
    """Turns texts and readable triple lists into token ids ending in EOS, and back.

    A list reads `<h> head <r> relation <t> tail`; a triple with the head of the one before starts at `<r>`.
    """

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=model)

    def __len__(self) -> int:
        return self._pieces.get_piece_size()

    def encode_texts(self, texts: Sequence[str]) -> list[list[int]]:
        if len(texts) < MANY_TEXTS:  # given a list it starts a thread, which costs more than a few texts do
            return [self._pieces.encode(text, add_eos=True) for text in texts]
        return self._pieces.encode(list(texts), add_eos=True, num_threads=THREADS)

    def decode_text(self, tokens: Sequence[int]) -> str:
        return clean_text(self._pieces.decode(list(tokens)))

    def encode_lists(self, lists: Sequence[Triples]) -> list[list[int]]:
        names = list({name for triples in lists for triple in triples for name in triple})
        pieces = {name: tokens[:-1] for name, tokens in zip(names, self.encode_texts(names), strict=True)}
        sequences = []
        for triples in lists:
            tokens: list[int] = []
            previous = None
            for head, relation, tail in triples:
                if head != previous:
                    tokens += (HEAD, *pieces[head])
                tokens += (RELATION, *pieces[relation], TAIL, *pieces[tail])
                previous = head
            sequences.append([*tokens, EOS])
        return sequences

    def triple_spans(self, tokens: Sequence[int]) -> list[TripleSpan]:
        """Cut a sequence into one span a triple. The spans cover every token; EOS joins the last."""
        fields: list[list[tuple[int, list[int]]]] = []  # for each span: (marker, the pieces after it)
        starts = []
        for at, token in enumerate(tokens):
            follows_head = bool(fields) and fields[-1][-1][0] == HEAD
            if not fields or token == HEAD or (token == RELATION and not follows_head):
                fields.append([])
                starts.append(at)
            if token in MARKERS or not fields[-1]:
                fields[-1].append((token, []))
            else:
                fields[-1][-1][1].append(token)
        spans, head = [], ""
        for span, start, stop in zip(fields, starts, [*starts[1:], len(tokens)], strict=False):
            markers = [marker for marker, _ in span]
            names = [self.decode_text(pieces) for _, pieces in span]
            if markers[0] == HEAD:
                head = names.pop(0)
                del markers[0]
            whole = markers == [RELATION, TAIL] and head and all(names)
            spans.append(TripleSpan(Triple(head, *names) if whole else None, start, stop))
        return spans

    def decode_list(self, tokens: Sequence[int]) -> Triples:
        """The well-formed triples of a sequence, in order."""
        return tuple(span.triple for span in self.triple_spans(tokens) if span.triple)
