"""Plain beam search in both directions, without any checking."""

from collections.abc import Sequence

from fairseq_egd.data.triples import Triple, Triples, clean_text
from fairseq_egd.extract.results import Fact
from fairseq_egd.inference.results import Status
from fairseq_egd.inference.splitting import list_parts, text_parts
from fairseq_egd.inference.translators import Translators

Told = tuple[str, dict[Triple, Status]]


def plain_sentence(triple: Triple) -> str:
    """The triple in its own words, which needs no grammar of any language."""
    head, relation, tail = triple
    return f"{head}, {relation}: {tail}{'' if tail.endswith('.') else '.'}"


def joined(texts: Sequence[str]) -> str:
    """Texts as one paragraph, with a full stop between two that would run together."""
    return " ".join([*(text + "." * text[-1].isalnum() for text in texts[:-1]), *texts[-1:]])


def describe_plainly(lists: Sequence[Triples], translators: Translators, size: int) -> list[Told]:
    """Only a list of over twice the `size` seen in training is split."""
    parts = [list_parts(t, size if len(t) > 2 * size else len(t), translators.subwords) for t in lists]
    flat = [part for some in parts for part in some]
    texts = {
        part: drafts[0].text for part, drafts in zip(flat, translators.write(flat), strict=True) if drafts
    }
    return [
        (
            joined([texts.get(part) or " ".join(map(plain_sentence, part)) for part in some]),
            {triple: "unchecked" if texts.get(part) else "fallback" for part in some for triple in part},
        )
        for some in parts
    ]


def extract_plainly(texts: Sequence[str], translators: Translators, language: str) -> list[list[Fact]]:
    parts = [
        [clean_text(text[start:end]) for start, end in text_parts(text, translators.subwords, language)]
        for text in texts
    ]
    readings = iter(translators.read([part for some in parts for part in some]))
    found = []
    for some in parts:
        best = [reading for _ in some for reading in next(readings)[:1]]
        chances = {triple: chance for reading in best for triple, chance in reading.chances.items()}
        found.append([Fact(triple, chance) for triple, chance in chances.items()])
    return found
