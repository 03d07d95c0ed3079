"""The figures of experiments on whole utterances. Each goes with the table of the same name."""

import textwrap
from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from preblock.audio import SAMPLE_RATE_HZ
from preblock.labels import LEVELS, TITLES
from preblock.metrics import goodness
from preblock.report.figures import COLOURS, forest
from preblock.report.panel import Panel
from preblock.report.table import Table

MATRICES_IN_A_ROW = 4


def _by_speaker(figure: Figure, panel: Panel, table: Table) -> None:
    rows, axes = pd.DataFrame(table.rows), figure.subplots()
    name, value = ("system", "isWER") if "isWER" in rows else ("tagger", "unweighted recall")
    severities = {each: at for at, each in enumerate(sorted(set(rows["severity"])))}
    systems = rows.groupby(name, sort=False)
    for index, (system, own) in enumerate(systems):
        spread = np.linspace(-0.2, 0.2, len(own)) + index - (len(systems) - 1) / 2
        places = own["severity"].map(severities) + 0.7 * spread / len(systems)
        axes.plot(places, own[value], "osD^"[index % 4], markersize=4, label=system)
    axes.set_xticks(range(len(severities)), list(severities))
    axes.set(xlabel="severity", ylabel=f"{value}, by speaker", xlim=(-0.5, len(severities) - 0.5))
    axes.set_ylim(bottom=0)
    figure.legend(loc="outside lower center", ncols=2)


def _onset_warnings(figure: Figure, panel: Panel, table: Table) -> None:
    axes = figure.subplots()
    for model, own in pd.DataFrame(table.rows).groupby("model", sort=False):
        rates = [each.value for each in own["false warnings a minute"]]
        for lead, caught in own.filter(like="caught").dropna(axis=1).items():
            label = f"{model}, {lead}" if len(panel.variants) > 1 else lead
            (line,) = axes.plot(
                rates, [each.value for each in caught], "o-", markersize=4, label=label
            )
            lows, highs = np.transpose([each.interval for each in caught])
            axes.vlines(rates, lows, highs, color=line.get_color(), alpha=0.4)
    axes.set(xlabel="false warnings a minute", ylabel="share of events caught", ylim=(-0.03, 1.03))
    figure.legend(loc="outside lower center", ncols=3)


def _fluency(figure: Figure, panel: Panel, table: Table) -> None:
    figure.set_figheight(1.4 + 0.24 * len(table.rows))
    forest(
        axes := figure.subplots(),
        table.rows,
        "system",
        ["Pearson"],
        "Pearson, with 95% interval",
        0,
    )
    for column, marker, colour in (("paper's Pearson", "x", 1), ("duration alone", "|", 6)):
        values = np.array([row[column] for row in table.rows], float)
        axes.plot(values, range(len(values)), marker, color=COLOURS[colour], label=column)
    figure.legend(loc="outside lower center", ncols=3)


def _confusion(figure: Figure, panel: Panel, table: Table) -> None:
    systems = pd.DataFrame(table.rows).groupby("system", sort=False)
    lines, levels = -(-len(systems) // MATRICES_IN_A_ROW), range(1, LEVELS + 1)
    figure.set_figheight(0.5 + 1.9 * lines)
    for place, (name, own) in enumerate(systems, start=1):
        axes, counts = (
            figure.add_subplot(lines, MATRICES_IN_A_ROW, place),
            own.filter(like="predicted").to_numpy(),
        )
        shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
        axes.imshow(
            shares, cmap="Blues", vmin=0, vmax=1, extent=(0.5, LEVELS + 0.5, LEVELS + 0.5, 0.5)
        )
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.6 else "black"
            axes.text(column + 1, row + 1, count, ha="center", va="center", size=6, color=colour)
        axes.set(title=textwrap.shorten(name, 28, placeholder="…"), xticks=levels, yticks=levels)
    figure.supxlabel("predicted level", size=9)
    figure.supylabel("raters' level", size=9)


def _response(figure: Figure, panel: Panel, table: Table) -> None:
    axes = figure.subplots()
    responses = [each for variant in panel.variants for each in variant.runs[0].responses.values()]
    for index, (row, response) in enumerate(zip(table.rows, responses, strict=True)):
        frequencies_hz = np.linspace(0, SAMPLE_RATE_HZ / 2, len(response))
        style = "-" if index < len(COLOURS) else "--"
        axes.plot(
            frequencies_hz, response / response.mean(), style, linewidth=1.1, label=row["system"]
        )
    axes.set(xlabel="frequency (Hz)", ylabel="cumulative response, over its mean")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _gop_by_level(figure: Figure, panel: Panel, table: Table) -> None:
    utterances = goodness.by_unit(panel.rows(panel.fullest.runs[0]), "utterance")
    levels = utterances.groupby(utterances["level"].fillna(utterances["rubric"]).astype(int))
    for axes, measure in zip(figure.subplots(1, 3), goodness.MEASURES, strict=True):
        values = [own[measure] for _, own in levels]
        axes.boxplot(values, tick_labels=list(levels.groups), flierprops={"markersize": 2})
        axes.set(xlabel="rated level", title=f"{measure.upper()}-GoP")


def _gop_by_phone(figure: Figure, panel: Panel, table: Table) -> None:
    figure.set_figheight(1 + 0.15 * len(table.rows))
    forest(figure.subplots(), table.rows, "phone", ["GMM-GoP"], "GMM-GoP, with 95% interval", 0)


def _by_layer(figure: Figure, panel: Panel, table: Table) -> None:
    axes, rows = (
        figure.subplots(),
        [row for row in table.rows if row["model"] == table.rows[0]["model"]],
    )
    numbers = [row["layer"] for row in rows]
    for title in (each for each in TITLES.values() if each in rows[0]):
        axes.plot(numbers, [row[title].value for row in rows], "o-", markersize=3, label=title)
        axes.fill_between(numbers, *np.transpose([row[title].interval for row in rows]), alpha=0.1)
    axes.set(xlabel="layer", ylabel="F1, with 95% interval", xticks=numbers, ylim=(0, 1))
    figure.legend(loc="outside lower center", ncols=5, columnspacing=1)


FIGURES: dict[str, Callable[[Figure, Panel, Table], None]] = {
    "by_speaker": _by_speaker,
    "onset_warnings": _onset_warnings,
    "fluency": _fluency,
    "confusion": _confusion,
    "response": _response,
    "gop_by_level": _gop_by_level,
    "gop_by_phone": _gop_by_phone,
    "by_layer": _by_layer,
}
