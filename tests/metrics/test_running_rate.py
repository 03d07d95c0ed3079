import numpy as np
import pytest
from helpers import clips_of

from preblock.data import pairing
from preblock.metrics import running_rate

RULE = {
    "half_life_s": 3,
    "prior_windows": 2,
    "prior_rate": 0.25,
    "rate_slope": 1,
    "audio_slope": 0,
    "intercept": 0,
}


def rates(rows, rule):
    clips = pairing.pair(clips_of(rows), rule)
    table = clips.assign(event_score=clips["event"], preblock_logit=0.0)
    return running_rate.scored(RULE, table)["preblock_with_rate_score"].tolist()


def test_a_case_worked_by_hand():
    found = rates([("a", 0, 1), ("a", 3, 0), ("a", 9, 1), ("b", 0, 0)], "forward")
    assert found == pytest.approx([1.5 / 3, 1 / 3.5, 1.625 / 3.375, 0.5 / 3])


def test_a_target_in_the_past_is_not_in_its_inputs_rate():
    assert rates([("a", 9, 1), ("a", 3, 1)], "paper")[0] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("spell_clips", "shortest_s", "longest_s"), [(10, 15, 30), (400, 600, 3600)]
)
def test_it_forgets_as_fast_as_the_rate_changes(spell_clips, shortest_s, longest_s):
    rng = np.random.default_rng(0)
    rate = np.repeat(rng.uniform(0, 0.8, 8000 // spell_clips), spell_clips)
    clips = clips_of([(i // 400, 3 * (i % 400), rng.random() < p) for i, p in enumerate(rate)])
    memory = running_rate.choose_memory(pairing.pair(clips, "forward"))
    assert shortest_s <= memory["half_life_s"] <= longest_s
