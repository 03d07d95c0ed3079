"""Write a simulated corpus: `python -m preblock.corpora.simulator FOLDER LAYOUT DIALS_AS_JSON`."""

import json
import sys
from pathlib import Path

from preblock.console import say_error
from preblock.corpora.corpus import SIMULATED_MARK
from preblock.corpora.simulator import layout, word_layouts
from preblock.corpora.simulator.dials import Dials
from preblock.files import write_json

WRITERS = {
    "sep28k": layout.write,
    "timestamped": word_layouts.write_timestamped,
    "textgrids": word_layouts.write_textgrids,
}

if __name__ == "__main__":
    root, dials = Path(sys.argv[1]), json.loads(sys.argv[3])
    try:
        WRITERS[sys.argv[2]](root, Dials(**dials))
        write_json(root / SIMULATED_MARK, dials)
    except OSError as error:
        say_error(error)
        sys.exit(1)
