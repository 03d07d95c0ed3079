"""Goodness of pronunciation against ratings. A row is a phone; words and utterances are means."""

import pandas as pd

from preblock.corpora.rubric import REFERENCE
from preblock.metrics.correlation import kendall
from preblock.metrics.estimate import Figures

MEASURES = ("gmm", "nn", "dnn")
UNITS = {"phone": [], "word": ["clip", "word_number"], "utterance": ["clip"]}


def by_unit(rows: pd.DataFrame, unit: str) -> pd.DataFrame:
    if not UNITS[unit]:
        return rows
    others = ["group", "level", "rubric", "word_rating", "utterance_rating"]
    return rows.groupby(UNITS[unit]).agg(
        dict.fromkeys(MEASURES, "mean") | dict.fromkeys(others, "first")
    )


def figures(rows: pd.DataFrame) -> Figures:
    """Only against the kinds of rating that the corpus has."""
    compared = {unit: (by_unit(rows, unit), f"{unit}_rating") for unit in UNITS}
    utterances = compared["utterance"][0]
    compared["rubric_3_level"] = (utterances[utterances["rubric"] < REFERENCE], "rubric")
    if (utterances["rubric"] == REFERENCE).any():
        compared["rubric_4_level"] = (utterances, "rubric")
    return {
        f"{measure}_gop_tau_{name}": kendall(table[measure], table[rating], table["group"])
        for name, (table, rating) in compared.items()
        if table[rating].notna().any()
        for measure in MEASURES
    }
