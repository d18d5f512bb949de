import pytest

from fairseq_egd.extract.seq2seq.beams import Reading
from fairseq_egd.formats.list_lines import parse_list
from fairseq_egd.kb.index import KBIndex
from fairseq_egd.kb.knowledge_base import KnowledgeBase
from fairseq_egd.kb.names import Names
from fairseq_egd.nn.subwords import Subwords, train_subwords
from fairseq_egd.pairing.grounding import Lexicon

FACTS = """
Ada Lind | birth place | Tartu, Estonia ; Ada Lind | birth date | 1950-03-04
Ada Lind | employer | Oslo Mills
Ada Lind | height | 170.0 (centimetres) ; Bo Rask | height | 182.5 (centimetres) ; Ada Lind | hobby | chess
Bo Rask | birth place | Bergen ; Bo Rask | employer | Oslo Mills ; Oslo Mills | city | Oslo
Bo Rask | club | 1860 Wanderers ; Oslo Mills | turnover | 5.0 (kilograms)
Ada Lind | retired | no ; Bo Rask | retired | yes
"""
OTHERS = [f"Person {letter} | retired | {'yes' if letter < 'D' else 'no'}" for letter in "ABCDEFG"]


@pytest.fixture(scope="package")
def knowledge():
    lists = [parse_list(line) for line in [*FACTS.strip().splitlines(), *OTHERS]]
    lexicon = Lexicon(
        wordings={
            "birth place": {"born": 4.0},
            "birth date": {"born": 4.0, "on": 1.0},
            "employer": {"works": 4.0},
            "height": {"tall": 4.0, "cm": 3.0},
            "club": {"joined": 4.0, "captain": 2.0},
            "hobby": {"plays": 4.0},
            "city": {"based": 4.0},
            "retired": {"retired": 4.0, "not": 1.0},
        },
        fillers=dict.fromkeys(["was", "is", "in", "on", "for", "and", "she", "he", "the", "of"], 0.0),
    )
    return KBIndex(Names.from_kb(KnowledgeBase(lists=lists)).triples), lexicon


@pytest.fixture(scope="package")
def scripted():
    subwords = Subwords(train_subwords([FACTS] * 20, 400))

    class Scripted:
        """BeamReader that say what they are told to for each text."""

        def __init__(self, says):
            self.says, self.subwords, self.asked = says, subwords, []

        def _answers(self, question):
            self.asked.append(question)
            return enumerate(self.says(question) if callable(self.says) else self.says.get(question, []))

        def read(self, texts, all_of_them=False):
            return [
                [Reading(dict.fromkeys(parse_list(line), 0.8), -0.1 - rank / 10, 10) for rank, line in some]
                for some in map(self._answers, texts)
            ]

    return Scripted
