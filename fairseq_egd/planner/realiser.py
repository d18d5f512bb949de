"""From a tree to English, by rules of grammar and the commonest traits of each word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from fairseq_egd.planner.extra import require
from fairseq_egd.planner.trees import Node, Tree
from fairseq_egd.planner.words import is_placeholder, join_words

INDEFINITE = "\0a"  # a or an, once the next word is known
VERB_TAGS = ("VBZ", "VBP", "VBD", "VBG", "VBN")
NON_FINITE = {"inf": "VB", "ger": "VBG", "part": "VBN"}
RELATIVES = {"that", "which", "who"}
PLURAL_PRONOUNS = {"we", "you", "they", "these", "those"}
VERB_GROUP = ("past", "modal", "perfect", "progressive", "passive")
BE = {"VBZ": "is", "VBP": "are", "VBD": "was"}


class Traits(NamedTuple):
    """What a node does not tell about its word."""

    spelling: str
    article: str = ""
    plural: bool = False
    past: bool = False
    modal: str = ""
    perfect: bool = False
    progressive: bool = False
    passive: bool = False
    comma_before: bool = False
    comma_after: bool = False


class Realiser:
    def __init__(self, traits: Mapping[Node, Traits], forms: Mapping[str, str]) -> None:
        self.traits = dict(traits)
        self.forms = dict(forms)  # by "lemma/tag"; a trained model holds all that it can need
        self._with_article = lru_cache(maxsize=1 << 12)(require("inflect").engine().a)

    @classmethod
    def learn(cls, analyses: Iterable[tuple[Tree[Node], Sequence[Traits]]]) -> "Realiser":
        """Give each node the commonest value of each trait."""
        votes = defaultdict(list)
        for tree, traits in analyses:
            for node, own in zip(tree.nodes, traits, strict=True):
                votes[node].append(own)
        realiser = cls({node: _commonest(cast) for node, cast in votes.items()}, {})
        verbs = [node.lemma for node in votes if node.formeme.startswith("v:") and not node.item]
        for verb in ("be", "have", "do", *verbs):
            for tag in VERB_TAGS:
                realiser.inflect(verb, tag)
        for node in votes:
            realiser.noun(node)
        return realiser

    def inflect(self, lemma: str, tag: str) -> str:
        key = f"{lemma}/{tag}"
        if key not in self.forms and tag != "VB":
            self.forms[key] = (*require("lemminflect").getInflection(lemma, tag), lemma)[0]
        return self.forms.get(key, lemma)

    def traits_of(self, node: Node) -> Traits:
        """A new node behaves like the same word in other roles, or else like other words in its role."""
        if node in self.traits:
            return self.traits[node]
        same_word = [one for one in self.traits if one.lemma == node.lemma and ":attr" not in one.formeme]
        same_role = [one for one in self.traits if one.formeme == node.formeme]
        by_role = _commonest([self.traits[one] for one in same_role] or [Traits("")])
        if not same_word:
            return by_role._replace(
                spelling=node.lemma, article="" if is_placeholder(node.lemma) else by_role.article
            )
        by_word = _commonest([self.traits[one] for one in same_word])
        return by_role._replace(spelling=by_word.spelling, article=by_word.article, plural=by_word.plural)

    def noun(self, node: Node) -> str:
        traits = self.traits_of(node)
        return self.inflect(node.lemma, "NNS") if traits.plural and not node.item else traits.spelling

    def realise(self, tree: Tree[Node], values: Mapping[int, str] = {}) -> str:
        """The text, with `values` in the place of the nodes at their positions."""
        walk = _Walk(self, tree, values)
        sentences = [self._with_articles(_punctuated(walk.words(top))) for top in walk.children[0]]
        for words in sentences:
            if words[0] not in values.values():  # a name such as eBay keeps its case
                words[0] = words[0][:1].upper() + words[0][1:]
        return " ".join(map(join_words, sentences))

    def _with_articles(self, words: list[str]) -> list[str]:
        """Choose a or an, and leave out the article before a name that has its own."""
        written = []
        for word, following in zip(words, [*words[1:], "."], strict=True):
            first, _, rest = following.partition(" ")
            if word in (INDEFINITE, "the") and rest and first.lower() in ("the", "a", "an"):
                continue
            if word == INDEFINITE:
                word = "a" if is_placeholder(first) else self._with_article(first).split()[0].lower()
            written.append(word)
        return written


class _Walk:
    """The realisation of one tree."""

    def __init__(self, realiser: Realiser, tree: Tree[Node], values: Mapping[int, str]) -> None:
        self.realiser, self.values = realiser, values
        self.nodes, self.parents, self.children = tree.nodes, tree.parents, tree.children()

    def words(self, at: int, linked: bool = True) -> list[str]:
        node = self.nodes[at]
        traits = self.realiser.traits_of(node)
        if node.formeme.startswith("conj:"):
            words = self._coordination(at)
        else:
            link = node.formeme.partition(":")[2].rpartition("+")[0]
            core = self._clause(at, traits) if node.formeme.startswith("v:") else self._phrase(at, traits)
            words = (link.split("_") if link and linked else []) + core
        if self.nodes[self.parents[at]].formeme.startswith("conj:") or node.formeme.endswith(":attr"):
            return words
        return [","] * traits.comma_before + words + [","] * traits.comma_after

    def _all(self, positions: Iterable[int]) -> list[str]:
        return [word for at in positions for word in self.words(at)]

    def _sides(self, at: int) -> tuple[list[int], list[int]]:
        children = self.children[at]
        return [child for child in children if child < at], [child for child in children if child > at]

    def _coordination(self, at: int) -> list[str]:
        words: list[str] = []
        last = None
        for part in sorted([at, *self.children[at]]):
            if part == at:
                words.append(self.nodes[at].lemma)
                continue
            if last is not None and (last < at) == (part < at):
                words.append(",")
            shares_link = last is not None and self.nodes[last].formeme == self.nodes[part].formeme
            words += self.words(part, linked=not shares_link)
            last = part
        return words

    def _phrase(self, at: int, traits: Traits) -> list[str]:
        node, (left, right) = self.nodes[at], self._sides(at)
        determined = any(self.nodes[child].formeme in ("adj:det", "n:poss") for child in left)
        article = [INDEFINITE if traits.article == "a" else traits.article]
        if (
            determined
            or node.formeme.endswith(":attr")
            or not traits.article
            or (traits.article == "a" and traits.plural)
        ):
            article = []
        head = [self.values.get(at) or self.realiser.noun(node)] + ["'s"] * (node.formeme == "n:poss")
        return article + self._all(left) + head + self._all(right)

    def _clause(self, at: int, traits: Traits) -> list[str]:
        left, right = self._sides(at)
        adverbs: list[int] = []
        while left and self.nodes[left[-1]].formeme == "adv":
            adverbs.insert(0, left.pop())
        negated = any(self.nodes[adverb].lemma == "not" for adverb in adverbs)
        verbs = self._verbs(at, traits, negated)
        first, rest = (verbs[:1], verbs[1:]) if len(verbs) > 1 else ([], verbs)
        return self._all(left) + first + self._all(adverbs) + rest + self._all(right)

    def _verbs(self, at: int, traits: Traits, negated: bool) -> list[str]:
        """The verb after its auxiliaries, each of which decides the form of the next."""
        node = self.nodes[at]
        form = node.formeme.replace("+", ":").rpartition(":")[2]
        person = self._person(at)
        tag = NON_FINITE.get(form) or ("VBD" if traits.past else "VBZ" if person == "third" else "VBP")
        chain = [("have", "VBN")] * traits.perfect + [("be", "VBG")] * traits.progressive
        has_object = any(self.nodes[child].formeme.endswith("n:obj") for child in self.children[at])
        chain += [("be", "VBN")] * (traits.passive and not has_object)
        verbs = []
        if traits.modal:
            verbs, tag = [traits.modal], "VB"
        elif negated and not chain and form not in NON_FINITE and node.lemma != "be":
            chain = [("do", "VB")]
        for lemma, governed in chain:
            verbs.append(self._conjugate(lemma, tag, person))
            tag = governed
        own = traits.spelling if node.item else self._conjugate(node.lemma, tag, person)
        return [*verbs, self.values.get(at, own)]

    def _conjugate(self, lemma: str, tag: str, person: str) -> str:
        if lemma == "be" and tag in BE:
            return {("first", "VBP"): "am", ("plural", "VBD"): "were"}.get((person, tag), BE[tag])
        return self.realiser.inflect(lemma, tag)

    def _person(self, verb: int) -> str:
        """Whether the verb agrees with I ("first"), with a plural, or with a singular ("third")."""
        subject = self._subject(verb)
        if subject is None:
            return "third"
        node = self.nodes[subject]
        plural = self.realiser.traits_of(node).plural or node.lemma in PLURAL_PRONOUNS or node.lemma == "and"
        return "first" if node.lemma == "i" else "plural" if plural else "third"

    def _subject(self, verb: int) -> int | None:
        def role(name: str) -> int | None:
            return next((at for at in self.children[verb] if self.nodes[at].formeme.endswith(name)), None)

        subject, above = role("n:subj"), self.parents[verb]
        if self.nodes[above].formeme.startswith("conj:"):
            first, above = self.children[above][0], self.parents[above]
            if subject is None and first != verb:
                return self._subject(first)
        if self.nodes[verb].formeme == "v:rc" and (subject is None or self.nodes[subject].lemma in RELATIVES):
            return above
        return role("n:obj") if subject is not None and self.nodes[subject].lemma == "there" else subject


def _commonest(votes: list[Traits]) -> Traits:
    """The traits of a verb group are voted on together, since they depend on each other."""
    groups = [VERB_GROUP, *((name,) for name in Traits._fields if name not in VERB_GROUP)]
    chosen: dict[str, Any] = {}
    for names in groups:
        counts = Counter(tuple(getattr(vote, name) for name in names) for vote in votes)
        chosen.update(zip(names, counts.most_common(1)[0][0], strict=True))
    return Traits(**chosen)


def _punctuated(words: list[str]) -> list[str]:
    """Drop commas that open, close or double, and end the sentence."""
    kept = [word for at, word in enumerate(words) if word != "," or (at and words[at - 1] != ",")]
    if len(kept) > 1 and kept[-1] == ",":
        kept.pop()
    return kept if kept and kept[-1].endswith(".") else [*kept, "."]
