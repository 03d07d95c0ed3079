"""The report's figures. Each goes with the table of the same name."""

import io
import textwrap
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from sklearn.metrics import roc_curve

from preblock.labels import TYPES, UPCOMING
from preblock.metrics import calibration
from preblock.metrics.predictions import TAIL_MASKS_MS
from preblock.report.cohort import Cohort
from preblock.report.operating import probabilities
from preblock.report.table import Row, Table

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")  # Okabe-Ito
STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "preblock",
    "text.parse_math": False,  # a name with $ in it is not a formula
}
CHANCE: dict[str, Any] = {"color": "#999999", "linewidth": 0.8, "zorder": 0}
WIDTH_IN = 7.2


def render(draw: Callable[..., None], cohort: Any, table: Table) -> tuple[bytes, bytes]:
    """The table's figure as SVG and as PDF."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((WIDTH_IN, 3.2), layout="constrained")
        draw(figure, cohort, table)
        figure.suptitle(cohort.data_note, fontsize=8, color="#555555")
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.set_layout_engine("none")  # laying out once is enough
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return svg.getvalue(), pdf.getvalue()


def _precursor(figure: Figure, cohort: Cohort, table: Table) -> None:
    """Label-only scores are left out within episode, where their chance level is not 0.5."""
    models = len(cohort.variants)
    series: list[str] = [
        name for name in ("pooled", "within episode", "within speaker") if name in table.columns
    ]
    rows = table.rows[:models] + [
        {key: row[key] for key in ("model", "pooled")} for row in table.rows[models:]
    ]
    figure.set_figheight(1.3 + 0.3 * len(rows))
    forest(figure.subplots(), rows, "model", series)
    figure.legend(loc="outside lower center", ncols=len(series))


def _by_type(figure: Figure, cohort: Cohort, table: Table) -> None:
    left, right = figure.subplots(1, 2)
    figure.set_figheight(3.7)
    forest(left, table.rows[: len(TYPES)], "upcoming", ["AUC", "within episode", "episode's rate"])
    left.set_title(textwrap.shorten(cohort.reference.name, 45, placeholder="…"))
    left.legend(loc="upper center", bbox_to_anchor=(0.4, -0.2), ncols=2)
    pairs = cohort.predictions.pairs
    for name, label in zip(TYPES, UPCOMING, strict=True):
        known = pairs.dropna(subset=label)
        if known[label].nunique() == 2:
            false_alarms, caught, _ = roc_curve(known[label], known["preblock_score"])
            right.plot(
                false_alarms, caught, label=f"{name} ({known[label].sum():.0f})", linewidth=1.2
            )
    right.plot([0, 1], [0, 1], **CHANCE)
    right.set(
        xlabel="false-alarm rate", ylabel="catch rate", title="ROC curves, first seed (positives)"
    )
    if right.get_legend_handles_labels()[0]:
        right.legend(loc="upper center", bbox_to_anchor=(0.45, -0.2), ncols=2)


def _tail_masking(figure: Figure, cohort: Cohort, table: Table) -> None:
    masks_ms, by_gap = (0, *TAIL_MASKS_MS), lambda row: "gap" in row["label"]
    for axes, gaps in zip(figure.subplots(1, 2, sharey=True), (False, True), strict=True):
        for row in table.rows:
            if by_gap(row) == gaps:
                aucs = [row[f"{ms} ms"] for ms in masks_ms]
                name = row["label"].replace("preblock_", "").replace("preblock, ", "")
                axes.plot(masks_ms, aucs, "o-", markersize=3, linewidth=1.2, label=name)
        axes.axhline(0.5, **CHANCE)
        axes.set(
            xlabel="masked at the end of the input (ms)",
            xticks=masks_ms,
            ylabel="" if gaps else "AUC",
        )
        axes.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2 if gaps else 3, columnspacing=1
        )
    figure.set_figheight(3.7)


def _reliability(figure: Figure, cohort: Cohort, table: Table) -> None:
    left, right = figure.subplots(1, 2)
    labels = cohort.predictions.pairs["preblock"]
    for method, scores in list(probabilities(cohort.predictions).items())[:3]:
        bins = calibration.reliability(labels, scores)
        left.plot(bins["score"], bins["observed"], linewidth=0.8)
        left.scatter(
            bins["score"], bins["observed"], s=5 + 120 * bins["rows"] / len(labels), label=method
        )
        right.hist(
            scores, np.linspace(0, 1, calibration.ECE_BINS + 1), histtype="step", linewidth=1.2
        )
    left.plot([0, 1], [0, 1], **CHANCE)
    left.set(
        xlabel="predicted probability", ylabel="observed share", title="Reliability, first seed"
    )
    right.set(xlabel="predicted probability", ylabel="pairs", title="Pairs in each bin")
    figure.legend(loc="outside lower center", ncols=3)


def forest(
    axes: Axes,
    rows: list[Row],
    name: str,
    series: list[str],
    title: str = "preblock AUC, with 95% interval",
    chance: float = 0.5,
) -> None:
    """A dot for each estimate, with a line for its interval where it has one."""
    for index, (column, marker) in enumerate(zip(series, "osD", strict=False)):
        found = {place: row[column] for place, row in enumerate(rows) if row.get(column)}
        heights = np.array(list(found)) + 0.22 * (index - (len(series) - 1) / 2)
        values, (lows, highs) = (
            [each.value for each in found.values()],
            np.transpose([each.interval for each in found.values()]),
        )
        axes.hlines(heights, lows, highs, color=COLOURS[index], linewidth=1.2)
        label = "pooled" if column == "AUC" else column
        axes.plot(values, heights, marker, color=COLOURS[index], markersize=4, label=label)
    axes.axvline(chance, **CHANCE)
    axes.set_yticks(
        range(len(rows)), [textwrap.shorten(row[name], 45, placeholder="…") for row in rows]
    )
    axes.set(xlabel=title, ylim=(len(rows) - 0.5, -0.5))


FIGURES: dict[str, Callable[[Figure, Cohort, Table], None]] = {
    "precursor": _precursor,
    "by_type": _by_type,
    "tail_masking": _tail_masking,
    "calibration": _reliability,
}
