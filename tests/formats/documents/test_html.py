import gzip

import pytest

TEXT = "Oslo is in Norway."
LINKS = "".join(f"<li><a href='/{name}'>{name}</a>" for name in ("Home", "News", "About"))
LONG = f"<p>{TEXT}</p>" * 50


@pytest.mark.parametrize(
    "furniture",
    [
        "<script>let a = '<p>No.</p>';</script><style>p { color: red }</style><!-- No. -->",
        "<title>No</title><template><p>No.</p></template><svg><text>No</text></svg>",
        "<noscript>Enable scripts.</noscript><iframe>No.</iframe><button>No</button>",
        "<select><option>No</select><dialog>No.</dialog>",
        "<nav>No</nav><div role='navigation'>No</div>",
        "<header>The Daily</header><footer>© The Daily</footer>",
        f"<ul>{LINKS}</ul>",
        f"<div class='main-menu'>Go <ul>{LINKS}</ul></div>",
        "<div id='cookie-banner'>We use cookies.</div>",
        "<p hidden>No.</p><p style='DISPLAY: none'>No.</p><span class='sr-only'>No</span>",
        "<style>/* { */ .a, #b { display: none }</style><p class='x a'>No.</p><p id='b'>No.</p>",
    ],
)
def test_what_is_not_text(texts, furniture):
    assert texts("a.html", f"{furniture}<p>{TEXT}</p>") == [TEXT]


@pytest.mark.parametrize(
    "page",
    [
        "{}",
        "<title>No</title><section>{}</section>",
        "<body><script>1</script></body></html>{}",
        "<article><header>{}</header></article>",
        "<header><h1>{}</h1></header>",
        "<div class='menu'>{}</div>",
        "<body hidden>{}",
        "<div hidden><main>{}</main></div>",
        "<p hidden='until-found'>{}</p>",
        "<p class='hidden md:block'>{}</p>",
        "<style>@media print {{ .a {{ display: none }} }}</style><p class='a'>{}</p>",
        "<style>.tab {{ display: none }} .tab.open {{ display: block }}</style><p class='tab'>{}</p>",
        "<form><details><summary></summary>{}</details></form>",
        "<h2>{}<a href='#oslo'>¶</a></h2>",
        "<h2><button>{}</button></h2>",
        "<?xml version='1.0' encoding='utf-8'?><html><head><script src='a.js'/></head><body>{}</body></html>",
        "<font>" * 1000 + "{}",
    ],
    ids=lambda page: page[:40],
)
def test_text_is_not_lost(texts, page):
    assert texts("a.html", page.format(TEXT)) == [TEXT]


def test_a_menu_left_open_does_not_take_the_page(texts):
    assert texts("a.html", f"<nav><ul>{LINKS}</ul>{LONG}") == [TEXT] * 50


def test_a_list_of_links_in_the_text_is_text(texts):
    assert texts("a.html", f"<p>Its papers:<ul>{LINKS}</ul>") == ["Its papers:", "Home", "News", "About"]


def test_blocks_end_a_sentence_and_inline_tags_do_not(texts):
    page = """<h1>Oslo</h1>It is <b>o</b>f&shy;ﬁcially in <a href=x>Norway</a>.<sup><a href=#1>[1]</a></sup>
        So <span hidden>not </span>it&nbsp;is<ul><li>one<li>two</ul>
        <table><tr><td>5 km<sup>2</sup><td>big</table>
        <p>Ann Lee<br>High Street<p>It lies in<br>Norway and<br>is cold.<pre>Bob Ray\nLow Road</pre>"""
    assert texts("a.htm", page) == [
        *("Oslo", "It is officially in Norway.", "So it is", "one", "two", "5 km2", "big"),
        *("Ann Lee", "High Street", "It lies in Norway and is cold.", "Bob Ray", "Low Road"),
    ]


def test_lines_of_the_source(read):
    page = "<script>\n\n</script><p>One is\nhere. <!--\n-->Two is <b\n>here</b>.\nThree is here."
    assert [sentence.line for sentence in read("a.html", page)] == [3, 5, 7]
    assert read("a.html", "\n" * 70_000 + "<p>Far.")[0].line >= 65_535


@pytest.mark.parametrize(
    ("head", "encoding", "text"),
    [
        ("", "utf-8", "Москва"),
        ("", "utf-16", "Москва"),
        ("<meta charset=koi8-r>", "utf-8-sig", "Москва"),
        ("<meta charset='utf-16'>", "utf-8", "Москва"),
        ("<!-- <meta charset=koi8-r> --><meta charset='windows-1251'>", "cp1251", "Москва"),
        ("<META http-equiv=content-type content='text/html; charset=Shift_JIS'>", "shift_jis", "東京"),
        ("<?xml version='1.0' encoding='ISO-8859-1'?>", "cp1252", "“Zoë”"),
        ("<meta charset=nonsense>", "utf-8", "Zoë"),
    ],
)
def test_the_declared_encoding(texts, head, encoding, text, caplog):
    assert texts("a.xhtml", f"{head}<p>{text}".encode(encoding)) == [text]
    assert not caplog.text


def test_without_a_declaration(texts, caplog):
    assert texts("a.html", "Москва".encode("cp1251"), encoding="cp1251") == ["Москва"]
    assert texts("a.html", "Zoë".encode("cp1252")) == ["Zoë"]
    assert "read as cp1252" in caplog.text


def test_another_file_is_never_opened(texts, save):
    other = save("other.txt", "Secret.").as_uri()
    page = f"<!DOCTYPE html [<!ENTITY x SYSTEM '{other}'>]><iframe src='{other}'></iframe><p>&x;"
    assert "Secret" not in str(texts("a.xhtml", page))


def test_refusals(cause):
    assert cause("a.html", "") == cause("a.html", "<script>draw()</script>") == "has no text"
    assert cause("a.html", bytes(range(256)) * 9).startswith("not a web page")
    assert cause("a.html", "<div>" * 3000 + TEXT).startswith("nested deeper than the limit")
    assert "over the limit of 64 MiB" in cause("a.html.gz", gzip.compress(b" " * (65 << 20), 1))
