from fairseq_egd.describe.ordering import learn_order, likely_orders
from fairseq_egd.formats.list_lines import parse_list


def test_the_order_is_that_of_the_texts():
    told = parse_list("A | born | B ; B | capital | C ; A | died | D")
    asked = parse_list("X | died | W ; Y | capital | Z ; X | born | Y")
    first = likely_orders(asked, learn_order([told] * 10))[0]
    assert [triple.relation for triple in first] == ["born", "capital", "died"]
