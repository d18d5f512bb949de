"""The review page as a reviewer meets it, in headless Chromium."""

import json
import time
import uuid

import pytest

from fairseq_egd.grow.review import write_review

Keys = pytest.importorskip("selenium.webdriver").Keys

EX = "http://example.org/"
RELATIONS = {name: EX + name.replace(" ", "_") for name in ("born in", "birth year", "employer", "__proto__")}
MARKUP = "</script><img src=x onerror=alert(1)> <!-- &amp; $script ${rows} \\ \u2028 \0"
PATIENCE = 10  # seconds to wait for the browser to write or read a file


def passage(head, tail, text, file="a.pdf", confidence=0.9, page=3):
    def span(name):
        return [text.index(name), text.index(name) + len(name)] if name in text else None

    place = {"file": file, "page": page, "line": None}
    return place | {"text": text, "head_span": span(head), "tail_span": span(tail), "confidence": confidence}


def fact(head, relation, tail, text, confidence=0.9, file="a.pdf", more=(), **details):
    best = passage(head, tail, text, file, confidence)
    usual = {key: best[key] for key in ("confidence", "head_span", "tail_span")}
    usual |= {"known": False, "names": [head, relation, tail], "conflicts": [], "new_entities": []}
    return {
        "id": uuid.uuid4().hex[:16],  # the tests share a browser, and so its storage
        "triples": [[EX + head, RELATIONS.get(relation, relation), EX + tail]],
        "text": text,
        "details": [usual | {"evidence": [best, *more]} | details],
    }


@pytest.fixture
def rows():
    wiki = passage("Ada", "Évora", "Ada left her native Évora by balloon.", "c.html")
    return [
        fact("Ada", "born in", "Évora", "🎈 In Canada, Ada was born in Évora, not Porto.", 0.95, more=[wiki]),
        fact("Bo", "birth year", "1901", "Bo was born in 1901.", 0.8, "b.docx", conflicts=["1899"]),
        fact("Acme", "employer", "Cy", "Cy works for Acme.", 0.7, new_entities=["Acme"]),
        fact("Di", "born in", "Norway", "Di is Norwegian.", 0.5, "b.docx"),
    ]


class Page:
    """What a reviewer can do and see."""

    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def open(self, rows, name="review.html"):
        write_review(rows, RELATIONS, self.folder / name)
        self.browser.get((self.folder / name).as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter(found => found.checkVisibility()).map(found => found.textContent)"""
        return self.browser.execute_script(script, selector)

    def text(self, selector):
        return "".join(self.texts(selector))

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def choose(self, name, value):
        """As a click on the option does, but quicker."""
        script = """const option = document.querySelector(arguments[0]); option.selected = true;
            option.parentNode.dispatchEvent(new Event("change", { bubbles: true }))"""
        self.browser.execute_script(script, f"#{name} [value='{value}']")

    @property
    def heads(self):
        return self.texts(".names > :first-child")

    @property
    def states(self):
        return self.browser.execute_script("return [...document.querySelectorAll('.sign')].map(s => s.title)")

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def save(self):
        folder = self.folder / uuid.uuid4().hex
        where = {"behavior": "allow", "downloadPath": str(folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
        self.press("s")
        file = folder / "decisions.jsonl"
        self.wait(lambda: file.exists() and not list(folder.glob("*.crdownload")))
        return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]

    def load(self, file):
        before = self.text("#message")
        self.find("#file").send_keys(str(file))
        self.wait(lambda: self.text("#message") != before)
        return self.text("#message")

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)


@pytest.fixture
def page(browser, tmp_path):
    opened = Page(browser, tmp_path)
    opened.resize(1200, 700)
    yield opened
    assert browser.get_log("browser") == []  # no script error, and nothing it tried to fetch


def test_deciding_by_keyboard_undoing_and_saving(page, rows):
    page.open(rows)
    assert (page.text("#remaining"), page.text("#triple")) == ("4 of 4 to review", "Ada born in Évora")
    assert page.texts("#best mark") == ["Ada", "Évora"]
    assert page.text("#best figcaption") == "a.pdf · page 3 · confidence 0.95"
    page.press("a")
    assert page.texts("#notes li") == ["Conflicts with the KB, which has 1899"]
    page.press("fuaz")
    assert page.states == ["accepted", "false", "unwanted", "undecided"]
    assert (page.text("#remaining"), page.text("#unsaved")) == ("1 of 4 to review", "● 3 unsaved")
    assert page.texts("#notes li") == ["Not named in the passage: Norway"]

    decisions = ["accepted", "false", "unwanted"]
    assert page.save() == [row | {"decision": one} for row, one in zip(rows, decisions, strict=False)]
    assert page.text("#unsaved") == "All saved"
    page.press("kx")
    assert (page.states[2], page.text("#unsaved")) == ("undecided", "● 1 unsaved")
    page.press(Keys.CONTROL, "z")
    assert (page.states[2], page.text("#unsaved")) == ("unwanted", "All saved")


def test_deciding_by_mouse(page, rows):
    page.open(rows)
    for selector in ("#line-3", "#reject-unwanted", "#accept", "#reject-false", "#undo"):
        page.find(selector).click()
    assert page.states == ["accepted", "undecided", "undecided", "unwanted"]
    assert page.text("#triple") == "Bo birth year 1901"
    page.find("#decision [value=accepted]").click()
    assert page.heads == ["Ada"]


def test_a_held_key_decides_once_and_other_alphabets_work(page, rows):
    page.open(rows)
    for repeat in (False, True, True):
        key = {"type": "keyDown", "key": "ф", "code": "KeyA", "autoRepeat": repeat}
        page.browser.execute_cdp_cmd("Input.dispatchKeyEvent", key)
    assert page.states == ["accepted", "undecided", "undecided", "undecided"]


def test_correcting(page, rows):
    page.open(rows)
    page.press("c")
    page.press(Keys.TAB, Keys.TAB, "porto ")
    assert page.texts("#best mark") == ["Ada", "Porto"]
    page.press(Keys.ENTER)
    page.press("c")
    page.press("Bo Berg", Keys.TAB, "emp", Keys.ENTER)
    page.press("c")
    page.find("#swap").click()
    page.press(Keys.ENTER)
    page.press("c")
    page.press(" ", Keys.ENTER)  # no name
    assert page.find("#editor").is_displayed()
    page.press(Keys.ESCAPE)
    page.press("c")
    page.press(Keys.ENTER)  # no change
    page.browser.refresh()
    page.press("a")  # keeps the correction
    assert page.states == ["corrected", "corrected", "corrected", "accepted"]

    def corrected(row, triple, **details):
        changed = {"triples": [triple], "details": [row["details"][0] | details]}
        return row | changed | {"proposed": row["triples"][0], "decision": "accepted"}

    assert page.save() == [
        corrected(
            rows[0],
            [EX + "Ada", EX + "born_in", "porto"],
            names=["Ada", "born in", "porto"],
            tail_span=[40, 45],
        ),
        corrected(
            rows[1],
            ["Bo Berg", EX + "employer", EX + "1901"],
            names=["Bo Berg", "employer", "1901"],
            head_span=None,
        ),
        corrected(
            rows[2],
            [EX + "Cy", EX + "employer", EX + "Acme"],
            names=["Cy", "employer", "Acme"],
            head_span=[0, 2],
            tail_span=[13, 17],
        ),
        rows[3] | {"decision": "accepted"},
    ]


def test_swapping_namesakes(page):
    spans = {"head_span": [0, 4], "tail_span": [11, 15]}
    row = fact("York", "born in", "York", "York is in York.", **spans)
    page.open([row | {"triples": [["Q1", "P1", "Q2"]]}])
    page.press("c")
    page.find("#swap").click()
    page.find("#apply").click()
    [saved] = page.save()
    assert (saved["triples"], saved["details"][0]["head_span"]) == ([["Q2", "P1", "Q1"]], [11, 15])


def test_decisions_follow_their_facts_from_page_to_page(page, rows):
    page.open(rows[:2])
    page.press("af")
    page.open(rows[3:], "unrelated.html")
    page.press("u")
    page.open(rows[2::-1])
    assert page.states == ["accepted", "false", "undecided"]
    assert (page.text("#triple"), page.text("#unsaved")) == ("Acme employer Cy", "● 2 unsaved")
    assert [row["id"] for row in page.save()] == [rows[1]["id"], rows[0]["id"]]


def test_two_tabs_agree(page, rows):
    page.open(rows)
    first = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    page.open(rows)
    page.press("f")
    page.browser.close()
    page.browser.switch_to.window(first)
    page.wait(lambda: page.states[0] == "false")


def test_loading_a_saved_file(page, rows, write):
    page.open(rows[:3])
    page.press("fc")
    page.press("Bob", Keys.ENTER)
    saved = page.save()
    page.browser.execute_script("localStorage.clear()")
    page.browser.refresh()
    page.press("u")

    broken = write("broken.jsonl", [*saved, rows[2]])
    assert page.load(broken) == "Nothing was loaded from broken.jsonl: line 3 is not a saved decision."
    assert page.states == ["unwanted", "undecided", "undecided"]
    message = page.load(write("good.jsonl", [*saved, "", rows[3] | {"decision": "false"}]))
    assert message.startswith("Loaded 2 decisions. Replaced 1 made here; Undo goes back. Left out 1 fact ")
    assert (page.heads, page.text("#unsaved")) == (["Ada", "Bob", "Acme"], "All saved")
    assert page.save() == saved
    page.press("z")
    assert page.states == ["unwanted", "undecided", "undecided"]


def test_full_storage_is_reported_and_saving_still_works(page, rows):
    page.open(rows)
    assert not page.texts("#storage-warning")
    fill = """for (let size = 2 ** 22; size >= 1; size /= 2)
        try { localStorage.setItem(size, "x".repeat(size)) } catch {}"""
    page.browser.execute_script(fill)
    try:
        page.press("a")
        assert "cannot store" in page.text("#storage-warning")
        assert page.save() == [rows[0] | {"decision": "accepted"}]
        page.browser.refresh()
        assert page.texts("#storage-warning")
    finally:
        page.browser.execute_script("localStorage.clear()")


def test_filtering_and_sorting(page, rows):
    page.open(rows)
    page.press("fu")
    for name, value, heads in [
        ("order", "doubtful", "Di Acme Bo Ada"),
        ("order", "relation", "Bo Ada Di Acme"),
        ("order", "document", "Ada Acme Bo Di"),
        ("order", "conflict", "Bo Ada Acme Di"),
        ("order", "decision", "Acme Di Ada Bo"),
        ("order", "head", "Acme Ada Bo Di"),
        ("document", "b.docx", "Bo Di"),
        ("conflict", "without", "Di"),
        ("document", "c.html", "Ada"),
        ("document", "", "Acme Ada Di"),
        ("relation", "born in", "Ada Di"),
        ("decision", "undecided", "Di"),
    ]:
        page.choose(name, value)
        assert page.heads == heads.split()
    assert page.text("#shown") == "1 fact shown, 1 to review"
    page.find("#list").send_keys("z")  # of a fact that the filters hide
    assert (len(page.heads), page.text("#triple")) == (4, "Bo birth year 1901")

    page.find("#least").send_keys("0.7")
    page.find("#most").send_keys("0.8", Keys.ENTER)
    assert page.heads == ["Acme", "Bo"]
    page.find("#reset").click()
    page.press("/")
    page.press("EVORA balloon")
    assert (page.heads, page.text("#remaining")) == (["Ada"], "3 of 4 to review")
    page.press("s", Keys.ESCAPE)
    page.press("ac")
    assert (page.text("#empty"), page.text("#remaining")) == (
        "No fact passes these filters.",
        "3 of 4 to review",
    )


def test_text_stays_text(page):
    text = f"Of {MARKUP} and 𝒳."
    row = fact(MARKUP, MARKUP, "𝒳", text, file=MARKUP, conflicts=[MARKUP], new_entities=[MARKUP])
    row |= {"extra": ["\ud83c"]}
    page.open([row])
    assert page.texts("#best mark") == [MARKUP, "𝒳"] and page.text("#best blockquote") == text
    page.press("c")
    page.press(Keys.ENTER)
    assert page.browser.find_elements("css selector", "img") == []
    assert page.save() == [row | {"decision": "accepted"}]


def test_the_page_may_fetch_nothing(page, rows):
    page.open(rows)
    script = "fetch('data:,x').then(() => arguments[0]('fetched'), () => arguments[0]('refused'))"
    assert page.browser.execute_async_script(script) == "refused"
    assert "Content Security Policy" in page.browser.get_log("browser")[0]["message"]


def test_overlapping_spans_and_long_evidence(page):
    text = "Far off. " * 100 + "The 🏛 University of Oslo Press"
    more = [passage("x", "y", f"Passage {n}.") for n in range(25)]
    page.open([fact("University of Oslo", "employer", "Oslo Press", text, more=more)])
    assert page.texts("#best .head") == ["University of ", "Oslo"]
    assert page.texts("#best .tail") == ["Oslo", " Press"]
    assert page.text("#best blockquote").startswith("…")
    page.find("#best button").click()
    assert page.text("#best blockquote") == text
    assert (page.text("#others-title"), len(page.texts("#others figure"))) == ("25 more passages", 10)
    page.find("#more").click()
    assert len(page.texts("#others figure")) == 25 and not page.texts("#more")


def test_a_narrow_window_with_long_names_and_right_to_left_text(page):
    long = "Llanfair" * 40
    page.resize(320, 640)
    page.open([fact("דנה", long, long, f"דנה נולדה בחיפה {long}.", file=long, conflicts=[long])])
    page.find("#show-filters").click()
    assert page.find("#best blockquote").value_of_css_property("direction") == "rtl"
    script = """return [...document.querySelectorAll("html, #list, #reading, #choices")]
        .map(box => box.scrollWidth - box.clientWidth)"""
    assert page.browser.execute_script(script) == [0] * 4


def test_no_facts(page):
    page.open([])
    page.press("acfuxzsjn")
    assert (page.text("#empty"), page.texts("#card")) == ("There are no new facts to review.", [])


def test_only_the_facts_in_view_are_drawn(page):
    page.open([fact(f"P{n}", "born in", "Oslo", f"P{n} was born in Oslo.") for n in range(20_000)])
    page.press(Keys.END, "a")
    assert (page.text("#remaining"), page.text("#triple")) == (
        "19,999 of 20,000 to review",
        "P0 born in Oslo",
    )
    page.browser.execute_script(
        "const box = arguments[0]; box.scrollTop = box.scrollHeight / 2", page.find("#list")
    )
    page.wait(lambda: "P10000" in page.heads)
    assert len(page.heads) < 30


def test_a_row_that_is_not_json_leaves_the_old_page(rows, tmp_path):
    (tmp_path / "review.html").write_text("old")
    rows[-1]["details"][0]["confidence"] = float("nan")
    with pytest.raises(ValueError):
        write_review(rows, RELATIONS, tmp_path / "review.html")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
