"""The settings and limits that every reader shares."""

from dataclasses import dataclass
from typing import Literal

Expect = Literal["triples", "text", "any"]

FORMATS = ("lines", "jsonl", "json", "csv", "tsv", "nt", "ttl", "xml", "bagel")
SPLITS = ("train", "dev", "test")

MAX_LINE_CHARACTERS = 1_000_000
MAX_LIST_TRIPLES = 10_000
MAX_XML_DEPTH = 100
MAX_ENTITY_CHARACTERS = 1_000  # what one XML entity may expand to
MAX_UNPACKED_BYTES = 2 << 30


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8-sig"
    language: str = "en"  # of RDF labels, WebNLG texts and sentence splitting
    release: str = "v2"  # taken from an archive of several WebNLG releases
    split: str = "test"  # the part of a WebNLG release that `read_entries` reads
    format: str | None = None  # of standard input, and of files whose name does not tell

    def speaks(self, tag: str) -> bool:
        """Whether a language tag is the chosen language, regions aside."""
        return tag.lower().partition("-")[0] == self.language.lower().partition("-")[0]
