"""The report: one self-contained page, with its tables and figures as files beside it."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from preblock.outputs import Output
from preblock.report import (
    comparisons,
    detection,
    figures,
    operating,
    pages,
    panel_figures,
    rating_tables,
    slices,
    word_tables,
)
from preblock.report.cohort import Cohort, RunRecord, cohorts
from preblock.report.panel import Panel, panels

ANALYSES = (
    comparisons.heads,
    detection.by_head,
    detection.robustness,
    comparisons.precursor,
    comparisons.ablations,
    comparisons.beyond_the_rate,
    detection.with_rate,
    slices.by_type,
    slices.by_show,
    slices.by_gap,
    operating.catch_rates,
    slices.tail_masking,
    slices.prosody,
    operating.calibration_table,
    comparisons.cross_corpus,
)
BY_FAMILY = {
    "transcripts": word_tables.intended_speech,
    "words": word_tables.taggers,
    "frames": word_tables.taggers,
    "onsets": word_tables.onset_prediction,
    "ratings": rating_tables.perceived_fluency,
    "goodness": rating_tables.pronunciation,
    "layers": rating_tables.layers,
}
DRAWINGS: dict[str, Any] = {**figures.FIGURES, **panel_figures.FIGURES}


def output(out: Path, force: bool) -> Output:
    return Output(out, "report", force=force)


def write(
    records: Sequence[RunRecord],
    out: Path,
    title: str,
    about: str,
    headings: Mapping[str, str],
    force: bool = False,
) -> None:
    """`headings` gives, by run id, the heading of the section that the run falls in."""
    folder = f"{out.stem}_files"
    sections = []
    groups: list[Cohort | Panel] = [
        *cohorts([run for run in records if "family" not in run.tags]),
        *panels([run for run in records if "family" in run.tags], headings),
    ]
    with output(out, force).draft() as draft:
        for number, cohort in enumerate(groups, start=1):
            heading = headings.get(cohort.runs[0].id) or cohort.title
            slug = f"{number}-" + re.sub(r"\W+", "-", heading.lower().replace("'", "")).strip("-")
            blocks = _blocks(cohort, draft.with_name(folder) / slug)
            sections.append({"heading": heading, "slug": slug, "cohort": cohort, "blocks": blocks})
        page = pages.render(
            "preblock.report",
            "study.html",
            title=title,
            about=about,
            sections=sections,
            folder=folder,
        )
        draft.write_text(page, encoding="utf-8", newline="")


def _blocks(cohort: Cohort | Panel, folder: Path) -> list[dict[str, Any]]:
    folder.mkdir(parents=True)
    blocks = []
    if isinstance(cohort, Panel):
        tables = list(BY_FAMILY[cohort.tags["family"]](cohort))
    else:
        tables = [table for analysis in ANALYSES for table in analysis(cohort)]
    for table in tables:
        (folder / f"{table.name}.csv").write_text(table.csv(), encoding="utf-8")
        (folder / f"{table.name}.tex").write_text(table.latex(cohort.data_note), encoding="utf-8")
        image = None
        if table.name in DRAWINGS:
            svg, pdf = figures.render(DRAWINGS[table.name], cohort, table)
            (folder / f"{table.name}.pdf").write_bytes(pdf)
            image = "data:image/svg+xml;base64," + b64encode(svg).decode()
        blocks.append({"table": table, "image": image})
    return blocks
