"""The report: one self-contained page, with its tables and figures as files beside it."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path

from preblock.outputs import Output
from preblock.report import pages, plots
from preblock.report.analyses import analysis_of, sections_of
from preblock.report.section import RunRecord
from preblock.report.table import Table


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
    folder, sections = f"{out.stem}_files", []
    with output(out, force).draft() as draft:
        for number, section in enumerate(sections_of(records, headings), start=1):
            analysis, runs = analysis_of(section.runs[0]), section.runs
            heading, note, limits = analysis.describe(section)
            heading = headings.get(runs[0].id) or heading
            slug = f"{number}-" + re.sub(r"\W+", "-", heading.lower().replace("'", "")).strip("-")
            (files := draft.with_name(folder) / slug).mkdir(parents=True)
            tables = (table for each in analysis.tables for table in each(section) if table.rows)
            blocks = [(table, _save(table, note, files)) for table in tables]
            sections.append((heading, slug, note, limits, blocks, runs))
        values = {"title": title, "about": about, "sections": sections, "folder": folder}
        page = pages.render("preblock.report", "study.html", **values)
        draft.write_text(page, encoding="utf-8", newline="")


def _save(table: Table, data_note: str, folder: Path) -> str | None:
    """Write the table's files. Returns its plot, if it has one, as an address for the page."""
    (folder / f"{table.name}.csv").write_text(table.csv(), encoding="utf-8")
    (folder / f"{table.name}.tex").write_text(table.latex(data_note), encoding="utf-8")
    if not table.plot:
        return None
    svg, pdf = plots.render(table.plot, table.rows, data_note)
    (folder / f"{table.name}.pdf").write_bytes(pdf)
    return "data:image/svg+xml;base64," + b64encode(svg).decode()
