import io
import json
import multiprocessing
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

import fairseq_egd
from fairseq_egd.cli.main import main
from fairseq_egd.errors import UserError
from fairseq_egd.formats.reading import ReadOptions, read_entries, read_kb
from fairseq_egd.kb.triples import readable

QUIET = (
    "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
)
TRAINING = {"fairseq", "train", "command", "environment"}  # fixtures


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a trained model go to one worker, so that it is trained once.

    The groups that train go first, or one worker would be left to finish them alone.
    """
    groups = {item: "sample" if "sample_model" in item.fixturenames else item.path.stem for item in items}
    slow = {groups[item] for item in items if TRAINING.intersection(item.fixturenames)}
    items.sort(key=lambda item: (groups[item] != "sample", groups[item] not in slow))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(groups[item]))


@pytest.fixture(scope="session")
def public_data():
    if not os.environ.get("EGD_DATA"):
        pytest.skip("set EGD_DATA to a folder of the public data sets (see docs/development.md)")
    return Path(os.environ["EGD_DATA"]).resolve()


@pytest.fixture
def egd(capsys, monkeypatch):
    """Run the real command in this process and return its `status`, `out` and `err`."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode()))))
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def downloads():
    if not os.environ.get("EGD_DOWNLOADS"):
        pytest.skip("set EGD_DOWNLOADS=1 to let tests fetch pretrained models")


@pytest.fixture(scope="session")
def sample():
    return Path(fairseq_egd.__file__).parent / "sample"


@pytest.fixture(scope="session")
def sample_model(sample, tmp_path_factory):
    """The demo's model, trained once by the real command, unless EGD_SAMPLE_MODEL names one."""
    if ready := os.environ.get("EGD_SAMPLE_MODEL"):
        return Path(ready)
    model = tmp_path_factory.mktemp("sample") / "model.pt"
    corpora = ["--kb", str(sample / "kb.jsonl"), "--text", str(sample / "texts.txt")]
    assert main(["train", *corpora, "--recipe", "quick", "--from-scratch", "--out", str(model)]) == 0
    return model


@pytest.fixture
def fp32(monkeypatch):
    """Train in fp32 even where the CPU has bf16, for tests that compare numbers closely."""
    monkeypatch.setattr("fairseq_egd.nn.gradients.has_bf16", lambda device: False)


@pytest.fixture(scope="session")
def toy_data(sample, tmp_path_factory):
    """A prepared folder of 300 of the sample's texts, with the held-out pairs as its benchmark files."""
    folder = tmp_path_factory.mktemp("toy") / "data"
    corpora = ["--kb", str(sample / "kb.jsonl"), "--text", str(sample / "texts.txt")]
    assert main(["prepare", *corpora, "--max-texts", "300", "--vocab-size", "600", "--out", str(folder)]) == 0
    for side in folder / "valid.lists.jsonl", folder / "valid.texts.jsonl":  # untrained models ramble on each
        side.write_bytes(b"".join(side.read_bytes().splitlines(keepends=True)[:3]))
    rows = [json.loads(line) for line in (sample / "held_out.jsonl").read_text(encoding="utf-8").splitlines()]
    test = [{"triples": row["triples"], "texts": [row["text"]] * 2, "id": None, "labels": {}} for row in rows]
    (folder / "test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in test))
    (folder / "train.gold.jsonl").write_text(
        "".join(json.dumps(row | {"weight": 1.0}) + "\n" for row in rows)
    )
    return folder


# What `python -m MODULE` does, with its three streams in files.
AS_MAIN = """
import gc, logging, os, runpy, sys
gc.freeze()  # or each run would walk, and so copy, all that was imported before the fork
logging.root.handlers.clear()  # the command sets up its own
for number, (file, mode) in enumerate(zip(streams, "rww")):
    os.dup2((opened := open(file, mode)).fileno(), number)
sys.stdin, sys.argv = open(0, encoding="utf-8"), line
try:
    runpy.run_module(line[0], run_name="__main__", alter_sys=True)
except Exception:
    sys.excepthook(*sys.exc_info())
    sys.exit(1)
"""


def forked(line, streams):
    """From a process that has imported fairseq, which takes longer than most of these runs."""
    server = multiprocessing.get_context("forkserver")
    server.set_forkserver_preload(["fairseq", "torch._dynamo"])
    process = server.Process(target=exec, args=(AS_MAIN, {"line": line, "streams": streams}))
    process.start()
    return process


@pytest.fixture(scope="session", autouse=True)
def forked_stages(tmp_path_factory):
    """The stages of an `egd train` within a test start likewise. One that is a process starts its own."""

    @contextmanager
    def popen(line, **settings):
        os.mkfifo(pipe := tmp_path_factory.mktemp("stage") / "pipe")
        process = forked(line[line.index("-m") + 1 :], [os.devnull, pipe, pipe])

        def wait():
            process.join()
            stage.returncode = process.exitcode
            return stage.returncode

        with pipe.open(encoding="utf-8") as printed:
            yield (stage := SimpleNamespace(stdout=printed, wait=wait, kill=process.kill))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fairseq_egd.training.stages.Popen", popen)
        yield


@pytest.fixture(scope="session")
def fairseq(tmp_path_factory):
    """Run `fairseq-COMMAND` with our plugin as a process. Without `wait`, give a function that waits."""

    def run(command, *arguments, stdin="", wait=True):
        plugin, folder = Path(fairseq_egd.__file__).parent, tmp_path_factory.mktemp("streams")
        line = [f"fairseq_cli.{command}", *map(str, arguments), "--user-dir", str(plugin)]
        streams = [folder / name for name in ("in", "out", "err")]
        streams[0].write_text(stdin, encoding="utf-8")
        process = forked(line, streams)

        def finished():
            process.join(300)
            process.kill()
            printed = (stream.read_text(encoding="utf-8") for stream in streams[1:])
            return subprocess.CompletedProcess(line, process.exitcode, *printed)

        return finished() if wait else finished

    return run


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ["--headless", "--disable-gpu", *QUIET.split(), *["--no-sandbox"] * as_root]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    """Write a file of lines; dictionaries become JSON."""

    def write_lines(name, rows):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return write_lines


@pytest.fixture
def towns():
    """Sixty spelled facts, and the text that states each."""
    names = [
        start + end for start in ("Ash", "Bel", "Cor", "Dun", "Öst") for end in ("by", "ford", "holm", "wick")
    ]
    rows = []
    for at, town in enumerate(names):
        rows += [
            (
                [f"New_{town}", "populationTotal", str(4100 + at)],
                f"New {town} has a population of {4100 + at}.",
            ),
            ([f"New_{town}", "foundingYear", str(1800 + at)], f"New {town} was founded in {1800 + at}."),
            ([f"New_{town}", "country", "Veldora"], f"New {town} is a town in Veldora."),
        ]
    return rows


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def kb_of(save):
    return lambda name, content, **options: read_kb([save(name, content)], ReadOptions(**options))


@pytest.fixture
def facts_of(save):
    """The readable facts of some files, given by name, each as `head | relation | tail`."""

    def read(files, **options):
        kb = read_kb([save(name, content) for name, content in files.items()], ReadOptions(**options))
        return [" | ".join(readable(fact, kb.labels)) for facts in (*kb.lists, kb.flat) for fact in facts]

    return read


@pytest.fixture
def entries_of(save):
    def read(name, content, expect="any", **options):
        return list(read_entries(save(name, content), ReadOptions(**options), expect))

    return read


@pytest.fixture
def refusal(entries_of, tmp_path):
    """The one-line message that reading a file gives, from the file's name on."""

    def message(name, content, expect="triples", **options):
        with pytest.raises(UserError) as raised:
            entries_of(name, content, expect, **options)
        assert "\n" not in str(raised.value)
        return str(raised.value).removeprefix(f"{tmp_path}/")

    return message


@pytest.fixture
def awkward_name():
    """Draws names from the pieces that formats use as separators, quotes and markers."""
    pieces = [
        *"ab Z|;,\t\n\r\"'\\_=+-@#%<>[]{}é中Ж😀\u2028",
        " | ",
        " ; ",
        "<h>",
        "<r>",
        "<t>",
        "1.50",
        "</s>",
    ]

    def draw(rng):
        name = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        return name if name.strip() else draw(rng)

    return draw
