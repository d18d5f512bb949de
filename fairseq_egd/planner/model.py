"""The planner as a whole: train it, generate with it, save and load it."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fairseq_egd.errors import UserError
from fairseq_egd.planner.acts import ActLike, Example, as_act
from fairseq_egd.planner.analysis import analyse
from fairseq_egd.planner.consensus import Consensus
from fairseq_egd.planner.grammar import Grammar
from fairseq_egd.planner.parsing import parse
from fairseq_egd.planner.perceptron import Perceptron
from fairseq_egd.planner.realiser import Realiser
from fairseq_egd.planner.settings import SYSTEMS, Effort, Settings
from fairseq_egd.planner.storage import Lesson, Stored, read_model, write_model
from fairseq_egd.planner.trees import ROOT, Act, Item, Node, Tree, draw
from fairseq_egd.planner.values import Casting, Repertoire, abstract
from fairseq_egd.planner.wording import Wordings, Words
from fairseq_egd.planner.words import split_words

log = logging.getLogger(__name__)

MAX_WORDS = 150


class Plan(NamedTuple):
    text: str
    tree: Tree[Node]
    unsaid: tuple[Item, ...]  # items of the act that the text leaves out

    def draw(self) -> str:
        return draw(self.tree)


class Planner:
    def __init__(
        self, settings: Settings, lessons: Sequence[Lesson], wordings: Wordings, realiser: Realiser
    ) -> None:
        """A planner with its initial weights. Use `train` or `load`."""
        self.settings, self.lessons, self.wordings, self.realiser = settings, lessons, wordings, realiser
        self.nodes = list(dict.fromkeys([ROOT, *(node for lesson in lessons for node in lesson.tree.nodes)]))
        numbers = {node: number for number, node in enumerate(self.nodes)}
        pairs = [(act, tree.relabelled(numbers.__getitem__)) for act, _, tree in lessons]
        self.perceptron = Perceptron(Grammar(self.nodes, pairs, settings), pairs)
        self.repertoire = Repertoire([(act, tree) for act, _, tree in lessons], wordings)
        self._fewest_items = min(2, *(len(wordings.wanted(act)) for act, _, _ in lessons))
        self._consensus = Consensus([(wordings.wanted(act), words) for act, words, _ in lessons])

    @classmethod
    def untrained(cls, examples: Iterable[tuple[ActLike, str]], settings: Settings) -> "Planner":
        """Everything but the perceptron's passes."""
        given = [Example(as_act(act), text) for act, text in examples]
        usable = [one for one in given if one.act and 0 < len(split_words(one.text)) <= MAX_WORDS]
        _note_left_out(len(given), len(usable), f"no act, no text or more than {MAX_WORDS} words")
        pairs = abstract(usable)
        wordings = Wordings.learn(pairs)
        for item in sorted(wordings.silent):
            log.info("%s is in most acts but not in their texts, so it will not be said", item)
        if settings.coverage:
            pairs = [(act, words) for act, words in pairs if _is_exact(wordings, act, words)]
            _note_left_out(len(usable), len(pairs), "the text does not clearly say each item once")
        analyses = [
            analyse(parse(words), wordings.find(act, words) * settings.coverage) for act, words in pairs
        ]
        realiser = Realiser.learn(analyses)
        lessons = [Lesson(act, words, tree) for (act, words), (tree, _) in zip(pairs, analyses, strict=True)]
        return cls(settings, lessons, wordings, realiser)

    @classmethod
    def train(
        cls, examples: Iterable[tuple[ActLike, str]], settings: Settings = SYSTEMS["default"]
    ) -> "Planner":
        """Learn from (act, text) pairs, such as those of `read_examples`."""
        planner = cls.untrained(examples, settings)
        for _ in planner.perceptron.passes():
            pass
        return planner

    def generate(self, act: ActLike, expansions: int | None = None) -> Plan:
        """More `expansions` than the usual 50 take longer and give long acts better texts."""
        items, effort = as_act(act), self.settings.decoding
        if expansions is not None:
            effort = replace(self.settings, decoding=effort._replace(expansions=expansions)).decoding
        plan = self._plan(self.repertoire.cast(items), effort)
        if plan.unsaid and (casting := self.repertoire.cast(items, plan.unsaid)) != self.repertoire.cast(
            items
        ):
            plan = min(plan, self._plan(casting, effort), key=lambda one: len(one.unsaid))
        return plan

    def _plan(self, casting: Casting, effort: Effort) -> Plan:
        act = casting.act
        wanted = self.wordings.wanted(act)
        if len(wanted) < self._fewest_items:  # a sentence about a name alone would have to be made up
            return Plan(
                "",
                Tree((ROOT,)),
                (*(real for real, role in casting.roles if role in wanted), *casting.unknown),
            )
        found = self.perceptron.best_trees(act, wanted, effort)[: self.settings.consensus]
        trees = [tree.relabelled(self.nodes.__getitem__) for tree, _ in found]
        drafts = [split_words(self.realiser.realise(tree)) for tree in trees]
        chosen = self._consensus.best(wanted, drafts, [regret for _, regret in found])
        tree = trees[chosen]
        said = [mention.item for mention in self.wordings.find(act, drafts[chosen])]
        unsaid = []
        for real, role in casting.roles:
            if role in said:
                said.remove(role)
            elif role not in self.wordings.silent:
                unsaid.append(real)
        values = casting.values(tree)
        return Plan(self.realiser.realise(tree, values), _filled(tree, values), (*unsaid, *casting.unknown))

    def save(self, path: str | Path) -> None:
        stored = Stored(self.settings, self.lessons, self.wordings, self.realiser, self.perceptron.weights)
        write_model(stored, Path(path))

    @classmethod
    def load(cls, path: str | Path) -> "Planner":
        settings, lessons, wordings, realiser, weights = read_model(Path(path))
        planner = cls(settings, lessons, wordings, realiser)
        if weights.shape != planner.perceptron.weights.shape:
            raise UserError("damaged planner model: its weights do not fit its trees", path)
        planner.perceptron.weights = weights
        return planner


def _is_exact(wordings: Wordings, act: Act, words: Words) -> bool:
    missing, extra, repeated, _ = wordings.errors(act, words)
    return not (missing or extra or repeated or wordings.is_ambiguous(act, words))


def _note_left_out(before: int, after: int, reason: str) -> None:
    if not after:
        raise UserError(f"none of the {before:,} examples can be learned from: {reason}")
    if after < before:
        log.warning("left out %d of %d examples: %s", before - after, before, reason)


def _filled(tree: Tree[Node], values: dict[int, str]) -> Tree[Node]:
    nodes = list(tree.nodes)
    for at, value in values.items():
        _, formeme, item = nodes[at]
        nodes[at] = Node(value, formeme, item and Item(item.slot, value))
    return Tree(tuple(nodes), tree.parents)
