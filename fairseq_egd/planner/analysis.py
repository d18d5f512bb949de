"""From a dependency parse to a deep-syntax tree: function words become formemes and traits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fairseq_egd.planner.parsing import Word
from fairseq_egd.planner.realiser import Traits
from fairseq_egd.planner.trees import ROOT, Item, Node, Tree
from fairseq_egd.planner.wording import Mention
from fairseq_egd.planner.words import is_placeholder

FINITE = {"VBZ", "VBP", "VBD", "MD"}
ATTRIBUTES = {"amod", "compound", "nmod", "nummod"}
SUBJECTS = ("nsubj", "nsubjpass", "expl")
NOUN_ROLES = {**dict.fromkeys(SUBJECTS, "subj"), "poss": "poss", "appos": "appos"}
ARTICLES = {"a": "a", "an": "a", "the": "the"}
FULL_FORMS = {"n't": "not", "ca": "can", "wo": "will", "'ll": "will", "'d": "would", "'ve": "have"}


class Analysis(NamedTuple):
    tree: Tree[Node]
    traits: list[Traits]  # one a node: what the tree leaves out


@dataclass
class _Phrase:
    """A content word with the function words and the phrases that depend on it."""

    position: float
    word: Word
    relation: str
    item: Item | None = None
    coordinates: bool = False
    follows: bool = False  # is a later member of a coordination
    links: list[str] = field(default_factory=list)  # prepositions and subordinators
    auxiliaries: list[Word] = field(default_factory=list)
    children: list["_Phrase"] = field(default_factory=list)
    traits: dict[str, Any] = field(default_factory=dict)

    def members(self) -> list["_Phrase"]:
        return self.children if self.coordinates else [self]


def analyse(words: Sequence[Word], mentions: Sequence[Mention] = ()) -> Analysis:
    """Each mention becomes a single node that knows its item."""
    builder = _Builder(words, mentions)
    nodes, traits, heads, places = [ROOT], [Traits("")], [], {id(None): 0}
    for sentence in builder.dependents[-1]:
        for phrase, head in _in_order(builder.phrase(sentence), None):
            places[id(phrase)] = len(nodes)
            node, own = _node(phrase)
            nodes.append(node)
            traits.append(own)
            heads.append((phrase, head))  # holding the phrase keeps its id unique
    return Analysis(Tree(tuple(nodes), (-1, *(places[id(head)] for _, head in heads))), traits)


def _in_order(phrase: _Phrase, head: _Phrase | None) -> Iterator[tuple[_Phrase, _Phrase | None]]:
    for part in sorted([phrase, *phrase.children], key=lambda one: one.position):
        yield from [(phrase, head)] if part is phrase else _in_order(part, phrase)


class _Builder:
    def __init__(self, words: Sequence[Word], mentions: Sequence[Mention]) -> None:
        self.words = list(words)
        self.items: dict[int, Item] = {}
        merged: dict[int, int] = {}
        for start, end, item in mentions:
            top = _head_of(words, range(start, end))
            text = " ".join(word.text for word in words[start:end])
            self.words[top] = words[top]._replace(text=text)
            self.items[top] = item
            merged.update(dict.fromkeys(range(start, end), top))
        self.dependents: dict[int, list[int]] = {position: [] for position in range(-1, len(words))}
        for position, word in enumerate(words):
            if merged.get(position, position) == position:
                self.dependents[merged.get(word.head, word.head)].append(position)
        self.spans = {top: [at for at in merged if merged[at] == top] for top in self.items}
        self.dependents[-1] = [top for top in self.dependents[-1] if not self._is_punctuation(top)]

    def phrase(self, position: int) -> _Phrase:
        word = self.words[position]
        phrase = _Phrase(position, word, word.relation, self.items.get(position))
        if position == 0 or self.words[position - 1].text in ".!?":
            phrase.traits["initial"] = True
        conjuncts, conjunction = [], None
        for at in self.dependents[position]:
            if self.words[at].relation == "conj":
                conjuncts.append(self.phrase(at))
            elif self.words[at].relation == "cc" and self._is_plain(at) and self._has_conjunct(position):
                conjunction = at
            elif not (self._is_plain(at) and self._absorb(phrase, self.words[at])):
                phrase.children.append(self.phrase(at))
        phrase = _under_preposition(phrase)
        if conjuncts:
            phrase = self._coordinate(phrase, conjuncts, conjunction)
        covered = self._covered(position)
        beside = [word.text for word in self.words]
        phrase.traits["comma_before"] = beside[min(covered) - 1 : min(covered)] == [","]
        phrase.traits["comma_after"] = beside[max(covered) + 1 : max(covered) + 2] == [","]
        return phrase

    def _is_plain(self, position: int) -> bool:
        return not (self.dependents[position] or position in self.items)

    def _is_punctuation(self, position: int) -> bool:
        return self._is_plain(position) and not any(map(str.isalnum, self.words[position].text))

    def _has_conjunct(self, position: int) -> bool:
        return any(self.words[at].relation == "conj" for at in self.dependents[position])

    def _covered(self, position: int) -> list[int]:
        below = [at for at in self.dependents[position] if not self._is_punctuation(at)]
        return self.spans.get(position, [position]) + [at for one in below for at in self._covered(one)]

    @staticmethod
    def _absorb(phrase: _Phrase, word: Word) -> bool:
        """Record a function word in the phrase; False if it is a content word."""
        text = word.text.lower()
        if is_placeholder(word.text):
            return False
        if text in ARTICLES:
            phrase.traits["article"] = ARTICLES[text]
        elif word.relation == "mark" or (word.relation == "aux" and word.tag == "TO"):
            phrase.links.append(text)
        elif word.relation in ("aux", "auxpass") and phrase.word.tag.startswith("VB"):
            phrase.auxiliaries.append(word)
        else:
            return word.relation == "case" or (word.relation == "punct" and not text.isalnum())
        return True

    def _coordinate(self, first: _Phrase, rest: list[_Phrase], conjunction: int | None) -> _Phrase:
        word = Word(",", ",", "CC", "cc", -1) if conjunction is None else self.words[conjunction]
        if conjunction is None and rest[-1].coordinates:  # "A, B and C" is parsed as A, (B and C)
            word = rest[-1].word
        members = [member for phrase in (first, *rest) for member in phrase.members()]
        if len(members) == 2 and _share_a_noun(*members):
            noun, attribute = members[1], min(members[1].children, key=lambda child: child.position)
            noun.relation, noun.links, noun.traits["article"] = (
                first.relation,
                first.links,
                first.traits.pop("article"),
            )
            first.relation, first.links = "compound", []
            noun.children = [child for child in noun.children if child is not attribute]
            noun.children += [child for child in first.children if child.position > noun.position]
            first.children = [child for child in first.children if child.position < noun.position]
            noun.children.append(self._coordinate(first, [attribute], conjunction))
            return noun
        for member in members[1:]:
            member.relation, member.follows = members[0].relation, True
            if _category(member) != "v":
                member.links = member.links or members[0].links
        # What follows the whole coordination goes under its last member, which keeps the order.
        late = [child for child in members[0].children if child.position > members[-1].position]
        members[0].children = [
            child for child in members[0].children if child.position < members[-1].position
        ]
        members[-1].children += late
        return _Phrase(members[-1].position - 0.5, word, first.relation, coordinates=True, children=members)


def _head_of(words: Sequence[Word], span: range) -> int:
    """The word that ties a span to its sentence. If the parser made several, the last content word."""

    def is_top(position: int) -> bool:
        head = words[position].head
        return head < 0 or (head not in span and is_top(head))

    return max(filter(is_top, span), key=lambda at: (words[at].tag.startswith(("NN", "JJ", "CD", "VB")), at))


def _share_a_noun(first: _Phrase, second: _Phrase) -> bool:
    """The parser reads "the north and south banks" as a coordination of "north" and "banks"."""
    attributes = [child for child in second.children if child.position < second.position]
    bare = "article" not in second.traits and not second.links
    return (
        first.traits.get("article") == "the" and bare and [one.relation for one in attributes] == ["compound"]
    )


def _under_preposition(phrase: _Phrase) -> _Phrase:
    """A preposition gives way to its object."""
    if phrase.item or (phrase.relation not in ("prep", "agent") and phrase.word.tag not in ("IN", "TO")):
        return phrase
    objects = [child for child in phrase.children if child.position > phrase.position]
    if not objects or is_placeholder(phrase.word.text):
        return phrase
    head = objects[0]
    for member in head.members():
        member.links = [phrase.word.text.lower(), *member.links]
    for child in phrase.children:
        if child is not head:
            head.members()[-1 if child.position > head.position else 0].children.append(child)
    return head


def _category(phrase: _Phrase) -> str:
    tag = phrase.word.tag
    if is_placeholder(phrase.word.text) or tag.startswith("NN") or tag in ("PRP", "WP", "WDT", "EX"):
        return "n"
    if tag.startswith("VB") or tag == "MD":
        return "v"
    return "adj" if tag.startswith("JJ") or tag in ("CD", "DT", "PRP$", "WP$") else "adv"


def _formeme(phrase: _Phrase) -> str:
    if phrase.coordinates:
        return "conj:" + _formeme(phrase.children[0])
    category, link, word = _category(phrase), "_".join(phrase.links), phrase.word
    if phrase.relation in ATTRIBUTES and not link:
        return "n:attr" if category == "n" else "adj:attr"
    if category == "v":
        finite = any(verb.tag in FINITE for verb in (word, *phrase.auxiliaries))
        form = "fin" if finite else {"VBG": "ger", "VBN": "part"}.get(word.tag, "inf")
        if link:
            return f"v:{link}+{form}"
        if finite and phrase.follows and not any(child.relation in SUBJECTS for child in phrase.children):
            return "v:vp"
        return "v:rc" if finite and phrase.relation == "relcl" else f"v:{form}"
    if link:
        return f"{category}:{link}+X"
    if phrase.relation == "det" or word.tag in ("PRP$", "WP$"):
        return "adj:det"
    return {"n": "n:" + NOUN_ROLES.get(phrase.relation, "obj"), "adj": "adj:compl", "adv": "adv"}[category]


def _node(phrase: _Phrase) -> tuple[Node, Traits]:
    word, formeme, traits = phrase.word, _formeme(phrase), dict(phrase.traits)
    spelling = FULL_FORMS.get(word.text, word.text)
    fixed = phrase.item is not None or is_placeholder(word.text)
    if traits.pop("initial", False) and not fixed and not word.tag.startswith("NNP") and spelling != "I":
        spelling = spelling.lower()
    if not fixed and (formeme.startswith("v:") or word.tag == "NNS"):
        spelling = word.lemma
    if formeme.startswith("v:"):
        verbs = [*phrase.auxiliaries, word]
        helpers = {verb.lemma for verb in phrase.auxiliaries}
        modals = [FULL_FORMS.get(verb.text, verb.text.lower()) for verb in verbs[:-1] if verb.tag == "MD"]
        traits.update(
            past=verbs[0].tag == "VBD",
            modal=modals[0] if modals else "",
            perfect="have" in helpers,
            progressive="be" in helpers and word.tag == "VBG",
            passive="be" in helpers and word.tag in ("VBN", "VBD"),
        )
    lemma = spelling if is_placeholder(spelling) else spelling.lower()
    return Node(lemma, formeme, phrase.item), Traits(spelling, plural=word.tag == "NNS", **traits)
