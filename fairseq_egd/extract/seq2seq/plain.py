"""A seq2seq extractor's plain beam search, without any checking."""

from collections.abc import Sequence

from fairseq_egd.extract.results import Fact
from fairseq_egd.extract.seq2seq.beams import BeamReader
from fairseq_egd.extract.seq2seq.passages import text_parts
from fairseq_egd.kb.triples import clean_text


def extract_plainly(texts: Sequence[str], beam_reader: BeamReader, language: str) -> list[list[Fact]]:
    parts = [
        [clean_text(text[start:end]) for start, end in text_parts(text, beam_reader.subwords, language)]
        for text in texts
    ]
    readings = iter(beam_reader.read([part for some in parts for part in some]))
    found = []
    for some in parts:
        best = [reading for _ in some for reading in next(readings)[:1]]
        chances = {triple: chance for reading in best for triple, chance in reading.chances.items()}
        found.append([Fact(triple, chance) for triple, chance in chances.items()])
    return found
