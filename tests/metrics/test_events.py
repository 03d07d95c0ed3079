import numpy as np
import pandas as pd
import pytest

from preblock.metrics import events


def table(recordings):
    """From (count, true events or None, marks) for each recording."""
    rows = []
    for number, (count, truth, marks) in enumerate(recordings):
        place = {"clip": str(number), "group": str(number), "timed": truth is not None}
        spans = [("recording", (0, 60)), *(("event", each) for each in truth or [])]
        spans += [("mark", each) for each in marks]
        rows += [
            place | {"kind": k, "start_s": a, "end_s": b, "count": count} for k, (a, b) in spans
        ]
    return pd.DataFrame(rows)


def test_pairs_are_one_to_one_and_the_best_overlap_goes_first():
    truth = np.array([[1, 1.5], [5, 5.5], [10, 18]])
    marks = np.array([[1.3, 1.8], [1.05, 1.5], [5.6, 6.1], [10, 10.5]])
    assert events.pair(marks, truth) == [(1, 0)]  # the third overlaps by 0.4 of 1.6 s
    assert events.pair(marks[2:] - 0.1, truth) == [(0, 1)]  # and now by 0.5 of 1.5 s
    assert events.pair(marks[:0], truth) == []


def test_figures_by_hand():
    timed = (3, [(1, 1.5), (5, 5.5), (9, 9.5)], [(1.1, 1.5), (4.7, 5.5), (20, 21), (30, 31)])
    found = events.figures(
        table([timed, (0, None, [(1, 2)]), (0, None, []), (9, None, [(1, 2)] * 5)])
    )
    assert {key: each.value for key, each in found.items()} == pytest.approx(
        {
            "timed_event_f1": 4 / 7,
            "timed_event_precision": 2 / 4,
            "timed_event_recall": 2 / 3,
            "onset_error_s": 0.2,
            "false_events_per_min": 0.5,
            "event_count_r": np.corrcoef([3, 0, 0, 9], [4, 1, 0, 5])[0, 1],
        }
    )


def test_one_speakers_interval_comes_from_stretches_of_20_s():
    truth = [(at, at + 0.5) for at in range(0, 300, 5)]
    f1 = events.figures(table([(60, truth, truth[:30])]))["timed_event_f1"]
    assert f1.groups == 15
    assert f1.interval[0] < 2 / 3 < f1.interval[1]


def test_a_trigger_that_fires_before_an_event_does_not_catch_it():
    rows = table([(3, [(1, 2), (5, 6), (9, 10)], [(1.25, 2), (1.75, 2), (4.9, 6), (10.25, 11)])])
    found = events.trigger_figures(rows)
    assert found["trigger_recall"].value == pytest.approx(2 / 3)
    assert found["trigger_delay_s"].value == pytest.approx(0.75)
