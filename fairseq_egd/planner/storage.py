"""The model file: versioned JSON. Rules and features are not stored, since the training trees decide them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fairseq_egd.errors import UserError
from fairseq_egd.formats.atomic import replacing
from fairseq_egd.planner.realiser import Realiser, Traits
from fairseq_egd.planner.settings import Effort, Settings
from fairseq_egd.planner.trees import Act, Item, Node, Tree
from fairseq_egd.planner.wording import Wordings

FORMAT = "fairseq-egd planner"
VERSION = 1  # raise it whenever the features, or the order in which they are numbered, change


class Lesson(NamedTuple):
    """A training example with placeholders, and its tree."""

    act: Act
    words: tuple[str, ...]
    tree: Tree[Node]


class Stored(NamedTuple):
    settings: Settings
    lessons: Sequence[Lesson]
    wordings: Wordings
    realiser: Realiser
    weights: np.ndarray


def write_model(model: Stored, path: Path) -> None:
    numbers = {node: number for number, node in enumerate(model.realiser.traits)}
    content = {
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(model.settings),
        "nodes": list(model.realiser.traits.items()),
        "forms": model.realiser.forms,
        "phrases": model.wordings.phrases,
        "silent": sorted(model.wordings.silent),
        "lessons": [
            [act, words, [numbers[node] for node in tree.nodes], tree.parents]
            for act, words, tree in model.lessons
        ],
        "weights": model.weights.tolist(),
    }
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, separators=(",", ":")), encoding="utf-8")


def read_model(path: Path) -> Stored:
    not_ours = UserError("not a planner model, or one cut short; make one with `egd planner train`", path)
    try:
        with path.open(encoding="utf-8") as file:
            content = json.load(file)
    except ValueError:
        raise not_ours from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise not_ours
    if content.get("version") != VERSION:
        cause = f"planner model of version {content.get('version')}, but this program reads {VERSION}"
        raise UserError(f"{cause}; train it again", path)
    try:
        return _stored(content)
    except (LookupError, TypeError, ValueError) as error:
        raise UserError(f"damaged planner model ({error!r})", path) from None


def _stored(content: dict[str, Any]) -> Stored:
    efforts = {name: Effort(*content["settings"][name]) for name in ("training", "decoding")}
    traits = {
        Node(lemma, formeme, item and Item(*item)): Traits(*own)
        for (lemma, formeme, item), own in content["nodes"]
    }
    nodes = list(traits)
    lessons = [
        Lesson(_items(act), tuple(words), Tree(tuple(nodes[number] for number in numbers), tuple(parents)))
        for act, words, numbers, parents in content["lessons"]
    ]
    phrases = {phrase: _items(items) for phrase, items in content["phrases"].items()}
    return Stored(
        Settings(**{**content["settings"], **efforts}),
        lessons,
        Wordings(phrases, _items(content["silent"])),
        Realiser(traits, content["forms"]),
        np.array(content["weights"], dtype=float),
    )


def _items(pairs: list[list[str]]) -> Act:
    return tuple(Item(*pair) for pair in pairs)
