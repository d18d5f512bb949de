"""CPU time and memory to read a labelled N-Triples graph, index its names and load them again."""

import argparse
import random
import resource
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairseq_egd.formats.reading import read_kb
from fairseq_egd.kb.names import Names
from fairseq_egd.kb.terms import XSD

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


def graph_lines(facts: int) -> Iterator[str]:
    """Five facts a subject: three links and two numbers."""
    rng, subjects = random.Random(1), facts // 5
    for subject in range(subjects):
        head = f"<http://example.org/Q{subject}>"
        yield f'{head} {LABEL} "Thing {rng.randrange(subjects * 10)}"@en .\n'
        for slot in range(5):
            link, number = f"<http://example.org/Q{rng.randrange(subjects)}>", rng.randrange(10**6)
            tail = link if slot < 3 else f'"{number}"^^<{XSD}integer>'
            yield f"{head} <http://example.org/P{slot * 20 + rng.randrange(20)}> {tail} .\n"


@contextmanager
def timed(work: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{work}: {time.process_time() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.nt")
        with path.open("w") as file:
            file.writelines(graph_lines(parser.parse_args().facts))
        with timed("read"):
            kb = read_kb([path])
    with timed("index names"):
        stored = Names.from_kb(kb).to_json()
    with timed(f"load names ({len(stored) / 1e6:.0f} MB) and restore one triple"):
        names = Names.from_json(stored)
        names.restore(names.readable(kb.flat[0]))
    with timed("10,000 triples to readable and back"):
        for triple in kb.flat[:10_000]:
            names.restore(names.readable(triple))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB")


if __name__ == "__main__":
    main()
