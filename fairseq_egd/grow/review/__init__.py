"""Writes the self-contained page on which a person accepts, corrects or rejects proposed facts."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from fairseq_egd.formats.atomic import replacing

# Joined into one script in this order, because a page opened from disk cannot import modules.
SCRIPTS = (
    "elements.js",
    "facts.js",
    "passages.js",
    "storage.js",
    "decisions.js",
    "saved_file.js",
    "filters.js",
    "list.js",
    "card.js",
    "editor.js",
    "keys.js",
    "main.js",
)


def write_review(rows: Sequence[Mapping[str, Any]], relations: Mapping[str, str], path: Path) -> None:
    """One page for these facts. `relations` maps each readable relation of the KB to the KB's spelling."""
    style, script = _read("page.css"), "\n".join(map(_read, SCRIPTS))
    start, end = (Template(half) for half in _read("page.html").split("$rows"))
    with (
        replacing(path) as scratch,
        # A lone surrogate becomes its JSON escape.
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as page,
    ):
        page.write(start.substitute(style=style, style_hash=_hash(style), script_hash=_hash(script)))
        page.writelines(_json(dict(row)) + "\n" for row in rows)
        page.write(end.substitute(relations=_json(list(relations.items())), script=script))


def _read(name: str) -> str:
    return (resources.files(__name__) / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    """How a Content-Security-Policy names the one inline script or style that it allows."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _json(value: Any) -> str:
    """JSON with no `<`, so that no text can end the element that holds it."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.replace("<", "\\u003c")
