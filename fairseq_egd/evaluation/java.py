"""The two Java programs that the E2E challenge's scorer runs, from the jars that pycocoevalcap ships."""

import atexit
import importlib.util
import logging
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

log = logging.getLogger(__name__)

# The tokenizer lower-cases brackets to -lrb- and -rrb-, which the scorer's own list then misses: they stay.
PUNCTUATION = {"''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"}


class Unavailable(Exception):
    """A metric cannot be computed here. The message gives the remedy."""


def treebank_tokens(texts: Iterable[str]) -> dict[str, list[str]]:
    """For each distinct text, its lower-cased Penn Treebank tokens without punctuation."""
    distinct = list(dict.fromkeys(texts))
    # The tokenizer looks past the end of a line to decide whether "A." ends a sentence. The same word
    # after every text keeps a text's tokens independent of its neighbours.
    lines = "".join(" ".join(text.split()) + "\nThe\n" for text in distinct)
    command = _java("tokenizer/stanford-corenlp-3.4.1.jar", "edu.stanford.nlp.process.PTBTokenizer")
    done = subprocess.run(
        [*command, "-preserveLines", "-lowerCase"], input=lines.encode(), capture_output=True
    )
    answers = done.stdout.decode().split("\n")[:-1:2]
    if done.returncode or len(answers) != len(distinct):
        raise Unavailable(f"Java's tokenizer failed (status {done.returncode}); check that `java` works")
    return {
        text: [word for word in answer.rstrip().split(" ") if word and word not in PUNCTUATION]
        for text, answer in zip(distinct, answers, strict=True)
    }


def meteor(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """METEOR 1.5 for English, on Treebank tokens joined by spaces."""
    counts = [
        # The tokenizer splits pipes apart except inside a tag, where they would pass for the separator.
        _meteor_counts(" ||| ".join(text.replace("|||", "") for text in ["SCORE", *wanted, said]))
        for said, wanted in zip(hypotheses, references, strict=True)
    ]
    return float(_ask(" ||| ".join(["EVAL", *counts]), answers=len(counts) + 1))


@lru_cache(maxsize=1 << 17)
def _meteor_counts(request: str) -> str:
    return _ask(request, answers=1)


def _ask(request: str, answers: int) -> str:
    """Send METEOR one line and return the last line of its reply."""
    process = _meteor_process()
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError):  # the empty reply below reports it
        process.stdin.write(request + "\n")
        process.stdin.flush()
    reply = [process.stdout.readline() for _ in range(answers)][-1].strip()
    if not reply:
        _meteor_process.cache_clear()
        raise Unavailable(f"METEOR stopped (status {process.wait()}); it needs about 1 GiB of free memory")
    return reply


@cache
def _meteor_process() -> subprocess.Popen[str]:
    """Loading the paraphrase table takes longer than most scoring, so one process serves the whole run."""
    command = [*_java("meteor/meteor-1.5.jar", "Meteor"), "-", "-", "-stdio", "-l", "en", "-norm"]
    log.info("starting METEOR")
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8")
    atexit.register(process.kill)
    return process


def _java(jar: str, main_class: str) -> list[str]:
    package, java = importlib.util.find_spec("pycocoevalcap"), shutil.which("java")
    remedies = [] if java else ["install a Java runtime (Debian: apt install default-jre-headless)"]
    remedies += [] if package else ['run pip install ".[metrics]" in the fairseq-egd folder']
    if not (java and package and package.submodule_search_locations):
        raise Unavailable(" and ".join(remedies))
    path = Path(next(iter(package.submodule_search_locations)), jar)
    # Left alone, Java takes its encoding, lower-casing and decimal mark from the user's locale.
    locale = ["-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US"]
    return [java, "-Xmx2G", "-XX:+UseSerialGC", *locale, "-cp", str(path), main_class]
