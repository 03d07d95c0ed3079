"""Do the exported files give PyTorch's numbers?"""

from typing import Any

import numpy as np
import torch

from preblock.errors import PreblockError
from preblock.export.formats import File
from preblock.export.window_graph import Exportable, WindowGraph
from preblock.inference.stream import Runner, run_on_window

INPUTS = 50
TOLERANCES = {"float32": 1e-4, "float16": 5e-2, "int8": 0.5}
NOT_RUN = "not run"


class Parity:
    """The reference's answers on random inputs, on extremes and on speech."""

    def __init__(self, reference: Exportable, speech: np.ndarray) -> None:
        """`speech` is (rows, samples heard), and has no rows if the corpus is gone."""
        rng, length = np.random.default_rng(0), speech.shape[1]
        levels = 10 ** rng.uniform(-3, -0.5, (INPUTS, 1))
        sounds = {
            "random": (levels * rng.standard_normal((INPUTS, length))).clip(-1, 1),
            "silence_and_full_scale": np.stack([np.zeros(length), rng.choice([-1, 1], length)]),
            "speech": speech,
        }
        self.description = reference.description

        def run(*inputs: np.ndarray) -> list[np.ndarray]:
            return [each.numpy() for each in reference(*map(torch.from_numpy, inputs))]

        self.cases: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {kind: [] for kind in sounds}
        for kind, rows in sounds.items():
            for row in rows:
                given = torch.tensor(row[None], dtype=torch.float32)
                if isinstance(reference, WindowGraph) and self.description.input == "mel":
                    given = reference.spectrograms(given).contiguous()
                self.cases[kind].append((given.numpy(), self._outputs(run, given.numpy())))

    def check(self, file: File, runners: dict[str, Runner]) -> dict[str, Any]:
        """The file's entry in parity.json. Raises if a difference is over the tolerance."""
        tolerance = TOLERANCES[file.precision]
        differences = {name: self._differences(run) for name, run in runners.items()}
        for name, by_kind in differences.items():
            for kind, difference in by_kind.items():
                if not difference <= tolerance:
                    raise PreblockError(
                        f"{file.path.name} differs from PyTorch by {difference:.1e} on {kind} "
                        f"inputs in {name}, over {tolerance:.0e}; nothing was written"
                    )
        return {
            "status": "passed" if runners else NOT_RUN,
            "size_bytes": file.size_bytes,
            "precision": file.precision,
            "tolerance": tolerance,
            "inputs": {kind: len(cases) if runners else 0 for kind, cases in self.cases.items()},
            "max_abs_difference": differences,
        }

    def _outputs(self, run: Runner, given: np.ndarray) -> np.ndarray:
        return run_on_window(self.description, run, given)

    def _differences(self, run: Runner) -> dict[str, float]:
        return {
            kind: float(
                np.max([np.abs(self._outputs(run, given) - wanted) for given, wanted in cases])
            )
            for kind, cases in self.cases.items()
            if cases
        }
