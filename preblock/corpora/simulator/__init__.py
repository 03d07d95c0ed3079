"""Synthetic speech with disfluencies at known times, written in SEP-28k's layout."""

import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from preblock.console import say
from preblock.corpora import sep28k
from preblock.corpora.corpus import Corpus
from preblock.corpora.simulator.dials import Dials
from preblock.files import cached, digest

VERSION = 1  # raise it when the same dials would give other audio


def read(root: str | Path | None = None, **dials: Any) -> Corpus:
    """The corpus in `root`, else the one that these dials give, made once and then cached."""
    settings = asdict(Dials(**dials))

    def build(folder: Path) -> None:
        say(f"Simulating {settings['episodes']} episodes of speech")
        # espeak-ng carries state from call to call, so only a new process repeats itself exactly.
        writer = "preblock.corpora.simulator.layout"
        subprocess.run([sys.executable, "-m", writer, folder, json.dumps(settings)], check=True)

    return sep28k.read(
        root or cached(f"simulated/{digest([VERSION, settings])}", build), "simulated"
    )
