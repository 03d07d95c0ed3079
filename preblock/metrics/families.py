"""The kinds of predictions table other than that of clips, and the figures that each gives."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from preblock.metrics import goodness, onsets, ratings, tags, transcripts
from preblock.metrics.estimate import Estimate

TEST, OTHER = "test", "other_corpus"  # parts of a table, and groups of metrics

FIGURES: dict[str, Callable[[pd.DataFrame], dict[str, Estimate]]] = {
    "transcripts": transcripts.figures,
    "words": partial(tags.figures, unit="word"),
    "frames": partial(tags.figures, unit="frame"),
    "onsets": onsets.figures,
    "ratings": ratings.figures,
    "goodness": goodness.figures,
    "layers": tags.type_figures,
}
