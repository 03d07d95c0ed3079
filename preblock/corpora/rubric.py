"""The pronunciation paper's rubric, for fluency and for articulation."""

import pandas as pd

ARTICULATION_ERRORS = ("substitution", "omission", "distortion", "addition")
FREQUENT, SPORADIC, NO_ERRORS, REFERENCE = 1, 2, 3, 4
SPORADIC_SHARE = 0.25  # of the words, at most
RUBRICS = {"fluency": "fluency_rubric", "pronunciation": "articulation_rubric"}


def level(errors: pd.Series, words: pd.Series, is_reference: pd.Series) -> pd.Series:
    """Missing for an utterance without text, unless a reference speaker said it."""
    cases = [(is_reference, REFERENCE), (errors == 0, NO_ERRORS)]
    cases += [(errors <= SPORADIC_SHARE * words, SPORADIC)]
    levels = pd.Series(float(FREQUENT), errors.index).case_when(cases)
    return levels.where(is_reference | (words > 0))
