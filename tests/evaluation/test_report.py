"""The report as a reader meets it, in headless Chromium."""

import pytest

from fairseq_egd.evaluation.system import Answer
from fairseq_egd.kb.triples import Entry, Triple

pytest.importorskip("matplotlib", reason="needs the report extra")

MARKUP = "</script><img src=x onerror=alert(1)> <!-- & {{ 7*7 }}"
RELATION = "<u>$x^$</u> 人口"


@pytest.fixture
def open_report(egd, browser, tmp_path):
    """Open the report of these saved outputs, and return a function from a selector to its texts."""

    def run(*paths):
        assert egd("evaluate", *paths, "--no-java", "--report", tmp_path / "report.html").status == 0
        browser.get((tmp_path / "report.html").as_uri())
        script = "return [...document.querySelectorAll(arguments[0])].map(found => found.textContent)"
        return lambda selector: browser.execute_script(script, selector)

    yield run
    assert browser.get_log("browser") == []  # no script error, and nothing it tried to fetch


def test_two_systems_with_markup_in_their_data(open_report, browser, save, answers):
    marked = (Triple(MARKUP, RELATION, "x"),)
    answers += [Answer(Entry(marked, (MARKUP,), MARKUP), MARKUP, (marked,))] * 30
    exact = [
        answer._replace(extractions=(answer.entry.triples,) * len(answer.entry.texts)) for answer in answers
    ]
    history = [{"task": "dual-egd", "round": n, "round_trip_f1": n / 4, "round_trip_bleu": n} for n in (1, 2)]
    texts = open_report(save("<u>first.jsonl", answers, history), save("exact.jsonl", exact))

    assert texts("img, u") == []
    assert texts("[aria-label$='micro average'] tbody tr > *") == [
        "<u>first",
        *["0.971"] * 3,
        "exact",
        *["1.000"] * 3,
    ]
    assert {RELATION, "<u>first", "dual-egd: round-trip F1", "F1, micro"} <= set(texts("svg text"))
    assert f"{MARKUP} | {RELATION} | x" in texts(".triple")
    assert texts(".missing") == ["missing: Ada | job | pilot"]
    assert texts(".invented") == ["invented: Oslo | job | pilot"]

    assert len(texts("article")) == 25
    browser.find_element("id", "more").click()
    assert len(texts("article")) == 32 and not browser.find_element("id", "more").is_displayed()

    search = browser.find_element("id", "search")
    search.send_keys("EVORA planes")
    assert (texts("article h3"), texts("#count")) == (["Entry 1 · ada"], ["1 of 32 entries"])
    search.send_keys("\b" * 12)
    browser.find_element("css selector", "[value=invented]").click()
    assert texts("article h3") == ["Entry 2 · oslo"]
    browser.find_element("xpath", "//option[.='exact']").click()
    assert texts("article") == []


def test_round_trips_alone(open_report, save, answers):
    both, one = answers[0].extractions
    trips = [
        Answer(Entry(both), "Ada is from Évora.", (one,)),
        Answer(Entry(texts=("Hi.",)), "", (one,), ("Ho.",)),
    ]
    texts = open_report(save("trips.jsonl", [*trips, Answer(Entry())]))
    assert texts("#scores h3") == ["Round trips"] and texts("svg") == []
    assert texts(".missing") == ["missing: Ada | job | pilot"]
    assert "retoldHo." in texts(".row")
