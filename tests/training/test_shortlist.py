from fairseq_egd.nn.batching import Example
from fairseq_egd.training.shortlist import shortlist_for


def test_a_small_corpus_keeps_every_token_that_its_sources_lack():
    assert shortlist_for([Example([7, 8], [8, 9]), Example([9, 10], [10, 11, 9])]) == [9, 11]


def test_a_large_corpus_loses_only_its_rarest():
    examples = [Example([7], [7, 8])] * 1000 + [Example([7], [9])] * 5 + [Example([7], [10])]
    assert shortlist_for(examples) == [8, 9]
