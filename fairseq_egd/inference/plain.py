"""Plain beam search in both directions, without any checking."""

from collections.abc import Sequence

from fairseq_egd.data.subwords import Subwords
from fairseq_egd.data.triples import Triple, Triples, clean_text
from fairseq_egd.inference.results import Fact, Status
from fairseq_egd.inference.splitting import list_fits, list_parts, text_parts
from fairseq_egd.inference.translators import Translators
from fairseq_egd.nn.search import Search

Told = tuple[str, dict[Triple, Status]]


def plain_sentence(triple: Triple) -> str:
    """The triple in its own words, which needs no grammar of any language."""
    head, relation, tail = triple
    return f"{head}, {relation}: {tail}{'' if tail.endswith('.') else '.'}"


def describe_plainly(
    lists: Sequence[Triples], translators: Translators, subwords: Subwords, size: int, how: Search
) -> list[Told]:
    parts = [list_parts(t, size if len(t) > 2 * size else len(t), subwords) for t in lists]
    readable = [part for some in parts for part in some if len(part) > 1 or list_fits(part, subwords)]
    texts = {
        part: drafts[0].text for part, drafts in zip(readable, translators.write(readable, how), strict=True)
    }
    return [
        (
            " ".join(texts.get(part) or " ".join(map(plain_sentence, part)) for part in some),
            {triple: "unchecked" if texts.get(part) else "fallback" for part in some for triple in part},
        )
        for some in parts
    ]


def extract_plainly(
    texts: Sequence[str], translators: Translators, subwords: Subwords, language: str, how: Search
) -> list[list[Fact]]:
    parts = [[clean_text(text[a:b]) for a, b in text_parts(text, subwords, language)] for text in texts]
    readings = iter(translators.read([part for some in parts for part in some], how))
    found = []
    for some in parts:
        chances = {triple: chance for _ in some for triple, chance in next(readings)[0].chances.items()}
        found.append([Fact(triple, chance) for triple, chance in chances.items()])
    return found
