"""The figures of the report and the docs, each for any number of systems."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from fairseq_egd.evaluation.breakdown import RelationErrors

TITLES = {
    "bleu": "BLEU, multi-reference",
    "bleu_paper": "BLEU, paper protocol",
    "f1": "F1, micro",
    "f1_paper": "F1, per example",
}
ROUND_TITLES = {"round_trip_f1": "round-trip F1", "round_trip_bleu": "round-trip BLEU"}
WIDTH = 10  # inches
LONGEST_LABEL = 40  # characters; the table beside a figure has the whole name
MARKERS = "osD^v<>PX"
COLOURS = [matplotlib.colormaps["tab20"](at) for at in [*range(0, 20, 2), *range(1, 20, 2)]]

styled = matplotlib.rc_context(
    {
        "text.parse_math": False,  # a name may contain dollar signs
        "svg.fonttype": "none",  # text stays text, drawn by the reader's fonts in any script
        "svg.hashsalt": "egd",  # the same input gives the same file
        "figure.constrained_layout.use": True,
        "font.family": "sans-serif",
        "font.sans-serif": ["DejaVu Sans"],
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#e3e6ea",
    }
)


@styled
def size_chart(
    systems: Mapping[str, Mapping[int, Mapping[str, float]]], keys: Sequence[str] = tuple(TITLES)
) -> str:
    figure = Figure(figsize=(WIDTH, 3.2))
    for axes, key in zip(figure.subplots(1, len(keys), squeeze=False).flat, keys, strict=True):
        for at, by_size in enumerate(systems.values()):
            axes.plot(list(by_size), [scores[key] for scores in by_size.values()], **_look(at))
        _label_lines(axes, TITLES[key], "triples in the list")
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    return _svg(figure, list(systems))


@styled
def relation_chart(systems: Mapping[str, Mapping[str, RelationErrors]]) -> str:
    relations = list(next(iter(systems.values())))
    figure = Figure(figsize=(WIDTH, 1.2 + len(relations) * min(0.6, 0.16 + 0.06 * len(systems))))
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    thickness = 0.8 / len(systems)
    titles = {"false_positives": "False positives (invented)", "false_negatives": "False negatives (missing)"}
    for axes, (kind, title) in zip(panels, titles.items(), strict=True):
        for at, errors in enumerate(systems.values()):
            places = np.arange(len(relations)) - 0.4 + thickness * (at + 0.5)
            counts = [getattr(errors[relation], kind) for relation in relations]
            axes.barh(places, counts, thickness, color=_look(at)["color"])
        axes.set(title=title, xlabel="triples", ylim=(len(relations) - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="x")
    panels[0].set_xlim(0, max(1, panels[0].get_xlim()[1]))
    panels[0].set_yticks(range(len(relations)), [_short(relation) for relation in relations])
    return _svg(figure, list(systems))


@styled
def round_chart(systems: Mapping[str, Sequence[Mapping[str, Any]]]) -> str:
    """A row of panels for each task, since each counts its rounds from 1."""
    tasks = list(dict.fromkeys(row["task"] for history in systems.values() for row in history))
    figure = Figure(figsize=(WIDTH, 0.6 + 2.4 * len(tasks)))
    for panels, task in zip(figure.subplots(len(tasks), 2, squeeze=False), tasks, strict=True):
        for axes, (key, title) in zip(panels, ROUND_TITLES.items(), strict=True):
            for at, history in enumerate(systems.values()):
                rows = [row for row in history if row["task"] == task and row.get(key) is not None]
                axes.plot([row["round"] for row in rows], [row[key] for row in rows], **_look(at))
            _label_lines(axes, f"{_short(task)}: {title}", "round")
    return _svg(figure, list(systems))


@styled
def corpus_size_chart(systems: Mapping[str, Mapping[int, Mapping[str, float]]]) -> str:
    titles = {"bleu": TITLES["bleu"], "f1": TITLES["f1"], "minutes": "Training, minutes of one core"}
    sizes = sorted({size for by_size in systems.values() for size in by_size})
    figure = Figure(figsize=(WIDTH, 3.2))
    for axes, (key, title) in zip(figure.subplots(1, len(titles)), titles.items(), strict=True):
        for at, by_size in enumerate(systems.values()):
            axes.plot(list(by_size), [scores[key] for scores in by_size.values()], **_look(at))
        axes.set(title=title, xlabel="texts", xscale="log")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.grid(axis="y")
    return _svg(figure, list(systems))


def _look(at: int) -> dict[str, Any]:
    return {"color": COLOURS[at % len(COLOURS)], "marker": MARKERS[at % len(MARKERS)], "markersize": 4}


def _label_lines(axes: Any, title: str, across: str) -> None:
    axes.set(title=title, xlabel=across)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(axis="y")


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"


def _svg(figure: Figure, names: Sequence[str]) -> str:
    labels = [_short(name) for name in names]
    columns = max(1, min(7, 110 // (max(map(len, labels)) + 8)))
    figure.set_figheight(figure.get_figheight() + 0.2 * ((len(names) - 1) // columns))
    handles = [Line2D([], [], **_look(at)) for at in range(len(names))]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    drawing = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return "<svg" + drawing.getvalue().partition("<svg")[2]
