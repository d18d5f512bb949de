"""Which elements of a web page are not its text: code, controls, menus, banners and what is hidden."""

import re
from collections import Counter
from dataclasses import dataclass

from lxml import etree
from lxml.etree import _Element as Element


def tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_NEVER_TEXT = tags(
    """script style title template svg canvas iframe audio video noframes noembed select datalist textarea
    rt rp annotation annotation-xml"""
)
_ROLES = tags("navigation menu menubar toolbar search banner contentinfo dialog alertdialog")
_SECTIONS = {"main", "article", "section", "aside", "blockquote", "figure", "details", "td"}  # own headers
_LISTS = {"ul", "ol", "menu", "div", "p", "table", "center"}
_MENU_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navbox|navigation|menu|breadcrumbs?|sidebar|toc|header|footer|pagination|pager"
    r"|share|social|skip|editsection)(?![a-z])"
)
_NOTICE_NAME = re.compile(r"cookie[-_]?(?:banner|bar|consent|notice)|(?<!\S)(?:site|page)[-_]footer(?!\S)")
_HIDING_CLASSES = {".hidden", ".d-none", ".sr-only", ".visually-hidden", ".screen-reader-text"}
_SHOWN_WHEN_WIDE = re.compile(r"(?:\b(?:sm|md|lg|xl):|\bd-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_NAME = re.compile(r"[.#][\w-]+")
_LETTERS = re.compile(r"[^\W_]+")
_MENU_LINKS = 3  # fewer in a row may be a title and its author
_PAGE_LETTERS = 500  # more than a cookie notice or a footer usually has
_NOTE_MARK_LETTERS = 3  # as in [12] or [a]


@dataclass(slots=True)
class _Contents:
    unlinked: int = 0  # letters and digits
    linked: int = 0
    links: int = 0
    titles: int = 0
    headings: int = 0
    mains: int = 0

    def add(self, other: "_Contents") -> None:
        self.unlinked += other.unlinked
        self.linked += other.linked
        self.links += other.links
        self.titles += other.titles
        self.headings += other.headings
        self.mains += other.mains


def _letters(text: str | None) -> int:
    return sum(map(len, _LETTERS.findall(text))) if text else 0


def _is_main(element: Element) -> bool:
    return element.tag == "main" or element.get("role") == "main"


def _hiding_names(root: Element) -> set[str]:
    """The classes and ids that the page's own style sheets hide, and show under no condition."""
    hidden, shown = set(_HIDING_CLASSES), set()
    for sheet in root.iter("style"):
        if sheet.get("media", "all") not in ("all", "screen"):
            continue
        opened: list[str] = []
        for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", _CSS_COMMENT.sub("", sheet.text or "")):
            if brace == "{":
                opened.append(text.rpartition(";")[2])
            elif opened:
                selectors = opened.pop()
                if _HIDING_STYLE.search(text):
                    hidden.update(() if opened else map(str.strip, selectors.split(",")))
                elif "display" in text or "visibility" in text:
                    shown.update(_CSS_NAME.findall(selectors))
    return hidden - shown


class Furniture:
    def __init__(self, root: Element) -> None:
        self._hiding = _hiding_names(root)
        self._contents: dict[Element, _Contents] = {}
        self._in_section: set[Element] = set()
        self._in_main: set[Element] = set()
        self._measure(root)
        self._page = self._contents[root]

    def _measure(self, root: Element) -> None:
        around: Counter[str] = Counter()
        for event, element in etree.iterwalk(root, events=("start", "end")):
            tag, main = element.tag, _is_main(element)
            step = 1 if event == "start" else -1
            around["section"] += step * (main or tag in _SECTIONS)
            around["main"] += step * (main or tag == "article")
            if event == "start":
                if around["section"] and tag in ("header", "footer"):
                    self._in_section.add(element)
                if around["main"] and tag in _LISTS:
                    self._in_main.add(element)
                continue
            own = self._contents[element] = _Contents(0, 0, 0, tag == "h1", tag in HEADINGS, main)
            if tag in _NEVER_TEXT:
                continue
            own.unlinked = _letters(element.text)
            for child in element:
                own.unlinked += _letters(child.tail)
                if child in self._contents:  # a comment is not
                    own.add(self._contents[child])
            if tag == "a" and "href" in element.attrib:
                own.linked, own.unlinked, own.links = own.linked + own.unlinked, 0, 1

    def includes(self, element: Element, text_has_begun: bool) -> bool:
        if element.tag in _NEVER_TEXT:
            return True
        own = self._contents[element]
        # A tag left open, or a page that a script reveals, must not take the text with it.
        bulk = own.unlinked > max(_PAGE_LETTERS, self._page.unlinked / 2)
        if bulk or own.mains or element.tag in ("html", "body"):
            return False
        return (
            self._is_hidden(element)
            or self._is_marked(element, own)
            or self._is_menu(element, own, text_has_begun)
        )

    def _is_hidden(self, element: Element) -> bool:
        classes = element.get("class", "")
        names = {f"#{element.get('id')}", *(f".{name}" for name in classes.split())}
        return bool(
            element.get("hidden") not in (None, "until-found")
            or _HIDING_STYLE.search(element.get("style", ""))
            or (names & self._hiding and not _SHOWN_WHEN_WIDE.search(classes))
        )

    def _is_marked(self, element: Element, own: _Contents) -> bool:
        """Whether its tag or role says what it is."""
        match element.tag:
            case "nav" | "noscript" | "dialog":
                return True
            case "button":  # in a heading, it folds a section
                return element.getparent().tag not in HEADINGS
            case "header" | "footer" if element not in self._in_section:
                return not 0 < own.titles == self._page.titles  # unless the page's title is there
            case "a" if element.text in ("¶", "#") and element.get("href", "").startswith("#"):
                return True  # a heading's link to itself
            case "sup" if own.links and not own.unlinked and own.linked <= _NOTE_MARK_LETTERS:
                return True
        return element.get("role") in _ROLES

    def _is_menu(self, element: Element, own: _Contents, text_has_begun: bool) -> bool:
        """Names such as `menu` also fit a restaurant's, so it must be made of links as well."""
        name = f"{element.get('id', '')} {element.get('class', '')}".lower()
        if own.titles or element.tag in HEADINGS:
            return False
        if _NOTICE_NAME.search(name) or (own.linked > own.unlinked and _MENU_NAME.search(name)):
            return True
        only_links = element.tag in _LISTS and own.links >= _MENU_LINKS and not (own.unlinked or own.headings)
        outside = element not in self._in_main and (self._page.mains > 0 or not text_has_begun)
        return only_links and outside and self._page.unlinked > 0
