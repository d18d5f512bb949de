import random

from fairseq_egd.describe.slots import filled, marked_text, marks_for
from fairseq_egd.describe.style import Style
from fairseq_egd.kb.labelled import Labelled, Named
from fairseq_egd.kb.triples import Triple
from fairseq_egd.nn.subwords import Subwords, train_subwords


def test_slots_give_back_any_text_and_names():
    rng, subwords = random.Random(1), Subwords(train_subwords(["Ada Lind works for Oslo Mills."] * 20, 400))
    for _ in range(200):
        names = rng.sample(["Ada", "東京", "{tail}", "A. B.", "x\x01y", "R2", "(a)"], 3)
        triples = (Triple(names[0], "r", names[1]), Triple(names[1], "r", names[2]))
        gaps = rng.choices([" ", " (", ", and ", "は", "-"], k=3)
        parts = [p for name, gap in zip(names, gaps, strict=True) for p in (Named(name, name), gap)][:-1]
        wanted = Labelled("", (), triples).reworded([rng.choice(["", "The "]), *parts, "."])
        (tokens,) = subwords.encode_texts([marked_text(wanted.parts(), marks_for(triples))])
        assert filled(subwords.decode_text(tokens), triples, Style()) == wanted
