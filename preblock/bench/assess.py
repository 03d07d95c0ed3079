"""`preblock assess` against the clock."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from preblock import audio
from preblock.apps.assess import Assessor
from preblock.bench.timing import simulated_talk
from preblock.inference.session import cores

TITLE = "Seconds to assess simulated speech, once the model is loaded, on all cores"
LENGTHS_S = (6, 120)


def measure(model: str | None) -> list[dict[str, Any]]:
    rows = []
    with ThreadPoolExecutor(cores()) as pool, tempfile.TemporaryDirectory() as scratch:
        assessor = Assessor(pool)
        for length_s in (LENGTHS_S[0], *LENGTHS_S):  # the first only warms it up
            audio.write_wav(path := Path(scratch, "talk.wav"), [simulated_talk(length_s)])
            start_s = time.perf_counter()
            assessor.assess(path, None)
            took_s = time.perf_counter() - start_s
            rows.append(
                {"audio_s": length_s, "preblock": took_s, "times_real_time": length_s / took_s}
            )
    return rows[1:]
