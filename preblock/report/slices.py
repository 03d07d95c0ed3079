"""Prediction figures on parts of the test pairs."""

from collections.abc import Iterator

from preblock.labels import HEADS, TYPES, UPCOMING
from preblock.metrics.predictions import TAIL_MASKS_MS, score_column, within_episode_auc
from preblock.report import published
from preblock.report.cohort import Cohort, Variant
from preblock.report.table import NO_INTERVALS, Row, Table, above_chance, listed

GAPS = {
    "0 to 0.5 s": "0 <= gap_s < 0.5",
    "0.5 to 2 s": "0.5 <= gap_s < 2",
    "2 to 5 s": "2 <= gap_s",
}
POSITIONS = {
    f"{each} the input": f"target_position == '{each}'"
    for each in ("overlaps", "precedes", "follows")
}


def beside_baselines(
    cohort: Cohort, variant: Variant, label: str = "preblock", where: str = ""
) -> Row:
    found = variant.auc(label, "preblock_score", where=where)
    return {
        "pairs": found.rows,
        "positive": found.positives,
        "AUC": found,
        "within episode": variant.auc(label, "preblock_score", within_episode_auc, where),
        "episode's rate": cohort.labels_only.auc(label, "episode_rate", where=where),
        "running rate": cohort.labels_only.auc(label, "running_rate", where=where),
    }


def by_type(cohort: Cohort) -> Iterator[Table]:
    rows: list[Row] = [
        {"model": variant.name, "upcoming": name}
        | beside_baselines(cohort, variant, label)
        | {"paper": cohort.published(published.BY_TYPE, variant.name, name)}
        for variant in cohort.variants
        for name, label in zip(TYPES, UPCOMING, strict=True)
    ]
    subject = f"Among the rows of {cohort.reference.name}, the pooled interval"
    finding = above_chance({row["upcoming"]: row["AUC"] for row in rows[: len(TYPES)]}, subject)
    method = "The one preblock score, for each type against all other pairs."
    yield Table("by_type", "By upcoming type", rows, finding, method)


def by_show(cohort: Cohort) -> Iterator[Table]:
    shows = {
        show: f"show == {show!r}" for show in sorted(cohort.predictions.pairs["show"].unique())
    }
    if len(shows) > 1:
        table = _sliced(cohort, "by_show", "By show", "show", shows)
        for row in table.rows:
            row["paper"] = cohort.published(published.BY_SHOW, row["show"])
        yield table


def by_gap(cohort: Cohort) -> Iterator[Table]:
    yield _sliced(cohort, "by_gap", "By gap to the target", "gap", GAPS)
    if cohort.tags["pairing"] == "paper":
        yield _sliced(cohort, "by_position", "By where the target lies", "target", POSITIONS)


def _sliced(cohort: Cohort, name: str, title: str, column: str, slices: dict[str, str]) -> Table:
    rows: list[Row] = [
        {column: text} | beside_baselines(cohort, cohort.reference, where=where)
        for text, where in slices.items()
    ]
    finding = above_chance({row[column]: row["AUC"] for row in rows}, "The pooled interval")
    return Table(name, title, rows, finding, f"The preblock head of {cohort.reference.name}.")


def tail_masking(cohort: Cohort) -> Iterator[Table]:
    variant, longest_ms = cohort.reference, TAIL_MASKS_MS[-1]
    if not variant.has(score_column("preblock", longest_ms)):
        return
    cases = [(label, label, "") for label in (*HEADS, *UPCOMING)]
    cases += [(f"preblock, gap {text}", "preblock", where) for text, where in GAPS.items()]
    rows: list[Row] = []
    for text, label, where in cases:
        head = "event" if label == "event" else "preblock"
        aucs = {
            ms: variant.auc(label, score_column(head, ms), where=where)
            for ms in (0, *TAIL_MASKS_MS)
        }
        whole, masked = (
            variant.auc(label, score_column(head, ms), within_episode_auc, where)
            for ms in (0, longest_ms)
        )
        rows.append(
            {"label": text, "positive": aucs[0].positives}
            | {f"{ms} ms": each.value for ms, each in aucs.items()}
            | {
                "change": aucs[longest_ms] - aucs[0],
                "change within episode": masked - whole,
                "paper": cohort.published(published.TAIL_CHANGE, text),
            }
        )
    falls = [row["label"] for row in rows if row["change"].below(0)]
    finding = f"Masking the last {longest_ms:,} ms " + (
        f"lowers the AUC for {listed(falls)}." if falls else "is not shown to lower any AUC."
    )
    method = f"AUC of {variant.name} with the input's last frames zeroed; the change is paired."
    yield Table("tail_masking", "Where in the clip is the signal?", rows, finding, method)


def prosody(cohort: Cohort) -> Iterator[Table]:
    for variant in cohort.variants:
        features = [
            name for name in variant.runs[0].predictions.table if name.startswith("feature_")
        ]
        if not features:
            continue
        one_run = Variant(variant.name, variant.runs[:1])
        scores = {"the probe": "preblock_score"} | {
            name.removeprefix("feature_"): name for name in features
        }
        for name, columns in (
            ("type", {text: (label, "") for text, label in zip(TYPES, UPCOMING, strict=True)}),
            ("gap", {text: ("preblock", where) for text, where in GAPS.items()}),
        ):
            rows: list[Row] = [
                {"measure": measure, "pairs": one_run.auc("preblock", score).rows}
                | {
                    text: one_run.auc(label, score, where=where)
                    for text, (label, where) in columns.items()
                }
                for measure, score in scores.items()
            ]
            cells = [row[text] for row in rows for text in columns if row[text].has_interval]
            clear = sum(each.above(0.5) or each.below(0.5) for each in cells)
            finding = (
                (
                    f"{clear} of {len(cells)} intervals exclude 0.5, where chance alone would give "
                    f"about {0.05 * len(cells):.0f}."
                )
                if cells
                else NO_INTERVALS
            )
            method = (
                "Pooled AUC of each measure of the last 500 ms, on the pairs where it exists. "
                "Below 0.5, lower values come before the event. Speakers differ in these too."
            )
            yield Table(f"prosody_by_{name}", f"Prosody, by {name}", rows, finding, method)
        return
