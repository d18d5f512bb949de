"""The settings and limits that every reader shares."""

from dataclasses import dataclass
from typing import Literal

from fairseq_egd.text.languages import primary

Expect = Literal["triples", "text", "any"]

FORMATS = ("lines", "jsonl", "json", "csv", "tsv", "nt", "nq", "ttl", "trig", "xml", "bagel")
SPLITS = ("train", "dev", "test")

# Far beyond real data, so that only a wrong or damaged file meets one, before it can fill the memory.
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
    # For a table's columns whose own values do not tell:
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    years_from: int | None = None  # the earliest year that two digits stand for
    decimal_mark: str | None = None  # "." or ","
    drop_times: bool = False  # keep only the day of a table's timestamps
    as_written: bool = False  # leave every value of a table alone

    def speaks(self, tag: str) -> bool:
        """Whether a language tag is the chosen language, regions aside."""
        return primary(tag) == primary(self.language)
