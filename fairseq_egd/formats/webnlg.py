"""WebNLG's XML files, and releases of them in a folder or zip archive."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from fairseq_egd.errors import UserError
from fairseq_egd.formats.options import SPLITS, Expect, ReadOptions
from fairseq_egd.formats.safe_xml import elements, root_tag, xml_content
from fairseq_egd.formats.streams import Source, is_collection, members
from fairseq_egd.kb.triples import Entry, Triple, Triples, clean_entity

log = logging.getLogger(__name__)

SHOWN_CHARACTERS = 60  # of a triple, in a message
_RELEASE = re.compile(r"release_v\d.*|webnlg_challenge_\d+")
# The challenges ship their test entries several times: without references, in part, and for each task.
_TEST_COPY = re.compile("without-refs|no_lex|unseen_with_lex|semantic-parsing")


def _triple(element: Element, name: str, line: int) -> Triple:
    written = "".join(element.itertext()).strip()
    for bar in (r"\s\|\s", r"\|"):
        parts = [part.strip() for part in re.split(bar, written, maxsplit=2)]
        if len(parts) == len(Triple._fields) and all(parts):
            return Triple(*parts)
    shown = written[:SHOWN_CHARACTERS]
    raise UserError(f"expected 'head | relation | tail' in this entry, not {shown!r}", name, line)


def _modified(entry: Element) -> list[Element]:
    """The set that holds a triple says what it is, since hand-made files mix up the triples' own tags."""
    in_sets = [triple for group in entry.iter("modifiedtripleset") for triple in group]
    return in_sets or list(entry.iter("mtriple"))


def _original(entry: Element) -> list[Element]:
    """Several original sets are alternatives."""
    groups = (list(group) for group in entry.iter("originaltripleset"))
    return next(filter(None, groups), None) or list(entry.iter("otriple"))


def _labels(entry: Element, triples: Triples, language: str) -> dict[str, str]:
    """Translated releases link each English name, spelled in any way, to the one that their texts use."""
    links = (link for link in entry.iter() if link.get("direction") == f"en2{language}")
    parts = ((link.text or "").partition(" | sameAs | ") for link in links)
    same = {clean_entity(english): translated.strip() for english, _, translated in parts if translated}
    names = (name for triple in triples for name in triple[::2]) if same else ()
    return {name: label for name in names if (label := same.get(clean_entity(name)))}


def read_webnlg(content: bytes | str, name: str, options: ReadOptions, expect: Expect) -> list[Entry]:
    entries, languages, originals = [], set(), 0
    for line, entry in elements(content, name, "entry"):
        if not (written := _modified(entry)):
            written = _original(entry)
            originals += bool(written)
        texts = []
        for lex in entry.iter("lex"):
            languages.add(language := lex.get("lang") or options.language)
            text = lex.findtext("text", "") if lex.find("text") is not None else "".join(lex.itertext())
            if options.speaks(language) and text.strip():
                texts.append(text.strip())
        triples = tuple(_triple(triple, name, line) for triple in written)
        labels = _labels(entry, triples, options.language)
        entries.append(Entry(triples, tuple(texts), entry.get("eid"), labels))
    if originals:
        log.warning("%s: %d entries have no <mtriple>; reading their original triples", name, originals)
    if expect != "triples" and languages and not any(map(options.speaks, languages)):
        raise UserError(f"its texts are in {', '.join(sorted(languages))}; choose with --language", name)
    if expect == "text" and not any(entry.texts for entry in entries):
        raise UserError("no texts: no <entry> has a <lex>", name)
    if expect != "text" and not any(entry.triples for entry in entries):
        raise UserError("no triples: no <entry> has an <mtriple> or an <otriple>", name)
    if expect != "text" and (empty := sum(not entry.triples for entry in entries)):
        log.warning("%s: %d entries have no triples", name, empty)
    return entries


def is_release(files: Sequence[Source]) -> bool:
    first = next((file for file in files if file.suffix == ".xml"), None)
    return first is not None and root_tag(xml_content(first), first.name) == "benchmark"


def _narrow(files: list[Source], folders: set[str], wanted: set[str], flag: str, path: Path) -> list[Source]:
    """Of the files in several alternative folders, those in the wanted one."""
    if folders and not folders & wanted:
        choices = ", ".join(sorted(folder.removeprefix("release_") for folder in folders))
        raise UserError(f"holds only {choices}; choose with {flag}", path)
    return [file for file in files if not folders or folders & wanted & set(file.place.parts)]


def split_files(files: Sequence[Source], path: Path, options: ReadOptions) -> dict[str, list[Source]]:
    """The chosen release's files by split, or under "" if it has no splits."""
    chosen = [file for file in files if file.suffix == ".xml"]
    releases = {part for file in chosen for part in file.place.parts[:-1] if _RELEASE.fullmatch(part)}
    if len(releases) > 1 or options.release != ReadOptions.release:
        prefixes = ("", "release_", "release_v", "webnlg_challenge_")
        wanted = {prefix + options.release + minor for prefix in prefixes for minor in ("", ".0")}
        chosen = _narrow(chosen, releases, wanted, "--release", path)
    languages = {
        folder
        for file in chosen
        for folder, inner in zip(file.place.parts, file.place.parts[1:], strict=False)
        if inner in SPLITS and re.fullmatch("[a-z]{2}", folder)
    }
    chosen = _narrow(chosen, languages, set(filter(options.speaks, languages)), "--language", path)

    splits: dict[str, list[Source]] = {}
    for file in chosen:
        split = next((part for part in reversed(file.place.parts) if part in SPLITS), "")
        splits.setdefault(split, []).append(file)
    if len(splits) > 1 and "" in splits:
        log.warning("%s: skipped %d XML files outside train, dev and test", path, len(splits.pop("")))
    if tests := [file for file in splits.get("test", []) if not _TEST_COPY.search(file.place.name)]:
        splits["test"] = tests
    return splits


def read_files(files: Sequence[Source], options: ReadOptions, expect: Expect) -> Iterator[Entry]:
    """The entries of a split. Each file numbers its own from 1, so ids take the file's name."""
    for file in files:
        for entry in read_webnlg(xml_content(file), file.name, options, expect):
            yield replace(entry, id=f"{file.place.parent.name}/{file.place.stem}/{entry.id}".lstrip("/"))


def read_release(path: str | Path, options: ReadOptions | None = None) -> dict[str, list[Entry]]:
    """The splits that a release has, of train, dev and test. A release without splits is all train."""
    path, options = Path(path), options or ReadOptions()
    path.stat()  # a missing path says so
    if not is_collection(path):
        raise UserError("expected a WebNLG release as a folder or a .zip archive", path)
    with members(path, options.encoding) as files:
        splits = split_files(files, path, options)
        if not splits:
            raise UserError("holds no WebNLG XML files", path)
        order = [split for split in ("", *SPLITS) if split in splits]
        return {split or "train": list(read_files(splits[split], options, "any")) for split in order}
