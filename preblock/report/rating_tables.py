"""Tables for the two assessment papers."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from preblock.labels import LEVELS, SCALES, TITLES
from preblock.metrics import goodness, ratings, tags
from preblock.metrics.resampling import average
from preblock.report import published
from preblock.report.cohort import Variant
from preblock.report.panel import Figures, Panel
from preblock.report.table import Row, Table, highest, listed

CORRELATIONS = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "pearson_by_speaker": "Pearson, by speaker",
    "spearman_by_speaker": "Spearman, by speaker",
}


def perceived_fluency(panel: Panel) -> Iterator[Table]:
    rows = []
    for variant in panel.variants:
        figures, first = panel.figures(variant), _fluency(panel.rows(variant.runs[0]))
        for column in [name for name in first if name.startswith("predicted")][::-1]:
            suffix = column.removeprefix("predicted")
            found = panel.measured(variant, partial(_correlations, column))
            paper = published.FLUENCY.get(variant.runs[0].tags["experiment"] + suffix, (None, None))
            rows.append(
                {"system": variant.name + suffix}
                | _titled(found)
                | {"paper's Pearson": paper[0], "paper's Spearman": paper[1]}
                | {"duration alone": figures["fluency_duration_pearson"].value}
                | {
                    "utterances": len(first),
                    "folds": first["fold"].nunique(),
                    "windows": _windows(variant),
                }
            )
    yield Table(
        "fluency",
        "Correlation with the raters' median fluency, on five levels",
        rows,
        highest(rows, "Pearson", "system"),
        "Duration alone is the Pearson correlation of shortness on that row's "
        "utterances. The paper's "
        "values are from other data: 54 speakers talking freely and reading, rated by non-experts.",
    )
    own = _fluency(panel.rows(panel.fullest.runs[0]))
    alpha = panel.figures(panel.fullest)["fluency_raters_alpha"]
    rows = [
        {"": "duration alone"} | _titled(ratings.correlations(own, -own["duration_s"])),
        {"": "one rater, against the others' median"} | _titled(ratings.one_rater(own)),
    ]
    yield Table(
        "floor",
        "A floor and a reference",
        rows,
        f"Krippendorff's alpha among the raters is {alpha}; in the paper it is "
        f"{published.RATERS_ALPHA}.",
        f"On {len(own):,} utterances. Raters are compared on their own scale, as "
        f"interval data. Raters "
        "are told apart by column, which in speechocean762 may not be one person throughout.",
    )
    yield from _both_scales(panel)
    yield from _passages(panel)
    rows = [
        {"system": variant.name, "level": level}
        | {f"predicted {k}": int(n) for k, n in counts.items()}
        for variant in panel.variants
        for level, counts in _confusion(_fluency(panel.rows(variant.runs[0]))).iterrows()
    ]
    if rows:
        yield Table(
            "confusion", "Confusion matrices", rows, "Utterances by level, for the first seed."
        )
    responses = [
        (variant.name if name == "scratch" else f"{variant.name}, {name}", response)
        for variant in panel.variants
        for name, response in variant.runs[0].responses.items()
    ]
    rows = [
        {"system": name, "share under 1 kHz": float(each[: len(each) // 8].sum() / each.sum())}
        for name, each in responses
    ]
    if rows:
        finding = "Random filters, as at the start of training, put 0.125 there."
        yield Table(
            "response",
            "The first layer's frequency response",
            rows,
            finding,
            "First fold and seed.",
        )


def pronunciation(panel: Panel) -> Iterator[Table]:
    rows = []
    for variant in panel.variants:
        found, own = panel.figures(variant), panel.rows(variant.runs[0])
        for measure in goodness.MEASURES:
            prefix = f"{measure}_gop_tau_"
            taus = {
                f"tau, {key.removeprefix(prefix).replace('_', ' ')}": each
                for key, each in found.items()
                if key.startswith(prefix)
            }
            paper = zip(
                ("paper's, 3 levels", "paper's, 4 levels"), published.GOP_TAU[measure], strict=True
            )
            name = f"{measure.upper()}-GoP of {variant.name}"
            rows.append(
                {
                    "measure": name,
                    **taus,
                    **dict(paper),
                    "utterances": own["clip"].nunique(),
                    "phones": len(own),
                }
            )
    yield Table(
        "gop",
        "Kendall's tau with the ratings",
        rows,
        highest(
            rows,
            "tau, utterance" if "tau, utterance" in rows[0] else "tau, rubric 3 level",
            "measure",
        ),
        "A word's and an utterance's GoP is the mean of their phones'. The paper's values are by "
        "utterance, against its rubric, on Spanish read by people with Down syndrome.",
    )
    own, about = panel.rows(panel.fullest.runs[0]), f"Of {panel.fullest.name}, first seed."
    utterances = goodness.by_unit(own, "utterance")
    rows = [
        {"level": int(level), "utterances": len(at)}
        | {
            f"{measure.upper()}-GoP, {name}": at[measure].quantile(share)
            for measure in goodness.MEASURES
            for name, share in (("lower quartile", 0.25), ("median", 0.5), ("upper quartile", 0.75))
        }
        for level, at in utterances.groupby(utterances["level"].fillna(utterances["rubric"]))
    ]
    yield Table("gop_by_level", "GoP by rated level", rows, about)
    rows = [
        {"phone": phone, "GMM-GoP": average(at["gmm"], at["group"]), "count": len(at)}
        | {
            "mean rating, of 2": at["phone_rating"].mean()
            if own["phone_rating"].notna().any()
            else None
        }
        for phone, at in own.groupby("phone")
    ]
    rows.sort(key=lambda row: row["GMM-GoP"].value)
    method = "A phone scores low if the head learned it poorly, as well as if it was said so."
    yield Table("gop_by_phone", "GoP by phone", rows, about, method)


def layers(panel: Panel) -> Iterator[Table]:
    rows, by_layer = list[Row](), list[Row]()
    for variant in panel.variants:
        found, own = panel.figures(variant), panel.rows(variant.runs[0])
        for name, of_type in own.groupby("type", sort=False):
            chosen = of_type[of_type["chosen"]]
            share, paper = chosen["label"].mean(), published.LAYER_F1[name]
            rows.append(
                {"model": variant.name, "type": TITLES[name]}
                | {"F1, present": found[f"{name}_f1"], "F1, absent": found[f"{name}_f1_absent"]}
                | {"always saying present": 2 * share / (1 + share)}
                | {"layers chosen": " ".join(map(str, chosen.groupby("fold")["layer"].first()))}
                | {"positive": int(chosen["label"].sum()), "rows": len(chosen)}
                | {
                    "paper's, KSoF": paper[0],
                    "paper's, PRAUTOCAL": f"{paper[1]:.2f} / {paper[2]:.2f}",
                }
            )
        by_layer += [
            {"model": variant.name, "layer": layer}
            | {
                TITLES[name]: tags.f1(each["label"] == 1, each["predicted"] == 1, each["group"])
                for name, each in at.groupby("type", sort=False)
            }
            for layer, at in own.groupby("layer")
        ]
    beaten = [row["type"] for row in rows if row["F1, present"].above(row["always saying present"])]
    yield Table(
        "types",
        "F1 at the layer and settings that validation chose",
        rows,
        f"The interval lies above always saying present for {listed(beaten or ['no type'])}.",
        "Each fold chooses its own. The paper chose on its test data, which flatters it, and its "
        "corpora are German therapy sessions and Spanish read by people with Down syndrome.",
    )
    finding = "These are test figures: choosing a layer from them would flatter it."
    yield Table("by_layer", "F1 where the type is present, by layer", by_layer, finding)


def _both_scales(panel: Panel) -> Iterator[Table]:
    rows = [
        {"system": variant.name, "scale": scale, "Pearson": found[f"{scale}_pearson_with_median"]}
        | {
            "one rater": found[f"{scale}_one_rater_pearson"],
            "utterances": found[f"{scale}_pearson"].rows,
        }
        for variant in panel.variants
        if "pronunciation_pearson" in (found := panel.figures(variant))
        for scale in SCALES
    ]
    if rows:
        finding = "These are against the raters' median on its own scale, not on five levels."
        yield Table("scales", "Fluency and pronunciation, without the text", rows, finding)


def _passages(panel: Panel) -> Iterator[Table]:
    rows = [
        {"system": variant.name, "scale": scale}
        | {
            name: found[f"{scale}_passage_{name.lower()}"]
            for name in ("Pearson", "shift", "distance")
        }
        | {"passages": found[f"{scale}_passage_shift"].rows}
        for variant in panel.variants
        if "fluency_passage_shift" in (found := panel.figures(variant))
        for scale in SCALES
    ]
    if rows:
        yield Table(
            "passages",
            "Several sentences in one recording",
            rows,
            "Shift is a passage's score less the mean of its sentences' own; distance is its size.",
            "A passage is up to six sentences of one speaker, joined. Nobody "
            "rated it as a whole: Pearson is with the mean of its sentences' ratings.",
        )


def _fluency(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["scale"] == "fluency"]


def _correlations(column: str, rows: pd.DataFrame) -> Figures:
    return ratings.correlations(own := _fluency(rows), own[column])


def _titled(found: Figures) -> Row:
    return {title: found[key] for key, title in CORRELATIONS.items()}


def _confusion(rows: pd.DataFrame) -> pd.DataFrame:
    """Empty for a system that predicts a rating, not a level."""
    levels = list(range(1, LEVELS + 1))
    if not rows["predicted"].isin(levels).all():
        return pd.DataFrame()
    counts = pd.crosstab(rows["level"].astype(int), rows["predicted"].astype(int))
    return counts.reindex(index=levels, columns=levels, fill_value=0)


def _windows(variant: Variant) -> str | None:
    settings = variant.runs[0].settings
    if "task.test_windows" not in settings:
        return None
    each_epoch, tested = (
        settings[f"task.{key}"] or "all" for key in ("windows_per_epoch", "test_windows")
    )
    return (
        f"{each_epoch} in each of at most {settings['trainer.max_epochs']} epochs; {tested} to test"
    )
