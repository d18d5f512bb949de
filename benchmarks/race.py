"""A fair race: each side's fastest setting that is good enough, run by turns."""

import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

TOLERANCE = 0.5  # BLEU below exact beam 5
ROUNDS = 3

Run = Callable[[], dict[str, Any]]  # gives a `rate`, and perhaps a `bleu`


def timed(work: Callable[[], Sequence[Any]], score: Callable[[Any], float] | None = None) -> Run:
    def run() -> dict[str, Any]:
        began = time.perf_counter()
        results = work()
        rate = round(len(results) / (time.perf_counter() - began), 1)
        return {"rate": rate} | ({"bleu": score(results)} if score else {})

    return run


def fastest(ladders: Iterable[Mapping[str, Run]], exact: float | None = None) -> Run:
    """A ladder's settings get slower, so it is climbed only until one is within reach of the `exact` BLEU.

    If none is, its last counts.
    """
    found = []
    for ladder in ladders:
        for name, run in ladder.items():
            result = run()
            print(f"  tried {name}: {result}", file=sys.stderr, flush=True)
            if good := exact is None or result["bleu"] >= exact - TOLERANCE:
                break
        found.append((good, result["rate"], name, run))
    _, _, name, run = max(found, key=lambda one: one[:2])
    return lambda: run() | {"setting": name}


def race(ours: Run, peer: Run) -> dict[str, Any]:
    """Each side's median run."""
    rounds = [{"ours": ours(), "peer": peer()} for _ in range(ROUNDS)]
    result = {}
    for side in ("ours", "peer"):
        rates = [one[side]["rate"] for one in rounds]
        result[side] = rounds[rates.index(statistics.median_low(rates))][side] | {"rates": rates}
    return result
