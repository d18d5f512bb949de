"""Cross-validation: train on all folds but one, and generate once for each act of that one."""

import logging
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.formats.streams import Source
from fairseq_egd.planner.acts import Example, abstract_act
from fairseq_egd.planner.analysis import analyse
from fairseq_egd.planner.baseline import NearestNeighbour
from fairseq_egd.planner.model import Planner
from fairseq_egd.planner.parsing import parse
from fairseq_egd.planner.realiser import Realiser
from fairseq_egd.planner.scoring import Output
from fairseq_egd.planner.settings import Settings
from fairseq_egd.planner.trees import Act
from fairseq_egd.planner.words import split_words

log = logging.getLogger(__name__)

Folds = Mapping[Act, int]


class FoldResult(NamedTuple):
    outputs: list[Output]
    pass_seconds: list[float]  # CPU time
    input_seconds: list[float]


def read_folds(path: str | Path, examples: Sequence[Example], encoding: str = "utf-8-sig") -> Folds:
    """Lines of a fold's number, a tab and an act, under an optional header."""
    folds = {}
    for number, line in Source.at(Path(path), encoding).lines():
        fold, _, written = line.strip().partition("\t")
        if not fold or (number == 1 and not fold.isdecimal()):
            continue
        try:
            if not (fold.isdecimal() and written):
                raise UserError("expected a fold's number, a tab and an act")
            folds[_name_first(abstract_act(written))] = int(fold)
        except UserError as error:
            raise UserError(str(error), path, number) from None
    for act, _ in examples:
        if _name_first(act) not in folds:
            raise UserError(f"no fold for the act {', '.join(map(str, act))}", path)
    return {act: folds[_name_first(act)] for act, _ in examples}


def _name_first(act: Act) -> Act:
    """A table's acts are read with the name first, wherever they have it."""
    return tuple(sorted(act, key=lambda item: item.slot != "name"))


def random_folds(examples: Sequence[Example], count: int = 10, seed: int = 1) -> Folds:
    acts = list(dict.fromkeys(act for act, _ in examples))
    random.Random(seed).shuffle(acts)
    return {act: at % count for at, act in enumerate(acts)}


def splits(examples: Sequence[Example], folds: Folds) -> Iterator[tuple[int, list[Example], list[Example]]]:
    """Each fold's number, with the examples outside it and those inside."""
    numbers = sorted({folds[act] for act, _ in examples})
    if len(numbers) < 2:
        raise UserError("cross-validation needs examples in at least two folds")
    for fold in numbers:
        inside = [one for one in examples if folds[one.act] == fold]
        yield fold, [one for one in examples if folds[one.act] != fold], inside


def references(examples: Sequence[Example]) -> dict[Act, list[str]]:
    texts = defaultdict(list)
    for act, text in examples:
        texts[act].append(text)
    return dict(texts)


def cross_validate(
    examples: Sequence[Example], folds: Folds, settings: Settings | None
) -> Iterator[FoldResult]:
    """Each fold's result as it ends. Without settings, that of the nearest-neighbour baseline."""
    for fold, training, held_out in splits(examples, folds):
        log.info("fold %d: training on %d examples", fold, len(training))
        system = Planner.train(training, settings) if settings else NearestNeighbour(training)
        result = FoldResult([], system.perceptron.pass_seconds if isinstance(system, Planner) else [], [])
        for act, texts in references(held_out).items():
            started = time.process_time()
            text = system.generate(act).text if isinstance(system, Planner) else system.text_for(act)
            result.input_seconds.append(time.process_time() - started)
            result.outputs.append(Output(fold, act, text, texts))
        yield result


def round_trip(examples: Sequence[Example], folds: Folds) -> Iterator[Output]:
    """Each text through its tree and back, with a realiser that learned from the other folds."""
    analyses = {text: analyse(parse(tuple(split_words(text)))) for _, text in examples}
    for fold, training, held_out in splits(examples, folds):
        realiser = Realiser.learn(analyses[text] for _, text in training)
        for act, text in held_out:
            yield Output(fold, act, realiser.realise(analyses[text].tree), [text])
