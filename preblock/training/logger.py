"""Lightning's MLflow logger, for a run that outlives any one fit."""

from typing import Any

from lightning.pytorch.loggers import MLFlowLogger

from preblock.training.store import Run


class RunLogger(MLFlowLogger):
    LOGGER_JOIN_CHAR = "/"

    def __init__(self, run: Run, prefix: str) -> None:
        super().__init__(tracking_uri=run.uri, run_id=run.id, prefix=prefix)
        self.run = run

    @property
    def experiment(self) -> Any:
        """The store's client: Lightning's own would set the tracking URI of the whole process."""
        return self.run.client

    def finalize(self, status: str = "success") -> None:
        """More folds may follow, so the runner ends the run."""
