"""The report: one self-contained page, with its tables and figures as files beside it."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from preblock.errors import PreblockError
from preblock.files import atomic, write_text
from preblock.report import comparisons, detection, figures, operating, pages, slices
from preblock.report.cohort import Cohort, RunRecord, cohorts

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
OURS = re.compile(r"\d+-[\w-]+|\w+\.(csv|tex|pdf)|\..*")  # what a report's folder holds


def write(
    records: Sequence[RunRecord], out: Path, title: str, about: str, headings: Mapping[str, str]
) -> None:
    """`headings` gives, by run id, the heading of the section that the run falls in."""
    folder = out.with_name(f"{out.stem}_files")
    if out.is_dir():
        raise PreblockError(f"{out} is a folder; name the page, such as {out / 'report.html'}")
    if foreign := [path for path in folder.rglob("*") if not OURS.fullmatch(path.name)]:
        raise PreblockError(f"a report replaces all of {folder}; move {foreign[0].name} out of it")
    sections = []
    with atomic(folder) as draft:
        for number, cohort in enumerate(cohorts(records), start=1):
            heading = headings.get(cohort.runs[0].id) or cohort.title
            slug = f"{number}-" + re.sub(r"\W+", "-", heading.lower().replace("'", "")).strip("-")
            blocks = _blocks(cohort, draft / slug)
            sections.append({"heading": heading, "slug": slug, "cohort": cohort, "blocks": blocks})
        page = pages.render(
            "study.html", title=title, about=about, sections=sections, folder=folder.name
        )
    write_text(out, page)


def _blocks(cohort: Cohort, folder: Path) -> list[dict[str, Any]]:
    folder.mkdir(parents=True)
    blocks = []
    for table in (table for analysis in ANALYSES for table in analysis(cohort)):
        (folder / f"{table.name}.csv").write_text(table.csv(), encoding="utf-8")
        (folder / f"{table.name}.tex").write_text(table.latex(cohort.data_note), encoding="utf-8")
        image = None
        if rendered := figures.render(cohort, table):
            svg, pdf = rendered
            (folder / f"{table.name}.pdf").write_bytes(pdf)
            image = "data:image/svg+xml;base64," + b64encode(svg).decode()
        blocks.append({"table": table, "image": image})
    return blocks
