"""What a frame model hears besides its corpus. Each kind has a part that is kept for tests."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from preblock.audio import WINDOW_SAMPLES, Samples
from preblock.corpora import fluent, uclass
from preblock.data.dataset import Dataset
from preblock.data.features import read_spans
from preblock.files import digest

READERS = {
    "read_speech": fluent.read_speech,
    "everyday_sound": fluent.everyday_sound,
    "stuttered_speech": uclass.read,
}


@dataclass(frozen=True)
class ExtraSound:
    datasets: dict[str, Dataset]  # by the names of READERS, those that were given

    @classmethod
    def read(cls, folders: dict[str, str | None]) -> ExtraSound:
        return cls({name: Dataset.of(READERS[name](at)) for name, at in folders.items() if at})

    def part(self, part: str) -> dict[str, Dataset]:
        parts = {n: each.where(each.clips["part"] == part) for n, each in self.datasets.items()}
        return {name: each for name, each in parts.items() if each}

    def training_rows(self) -> dict[str, pd.DataFrame]:
        """Recordings of stuttering are cut into windows; the other files are short as they are."""
        rows = {name: each.clips for name, each in self.part("train").items()}
        if (whole := rows.get("stuttered_speech")) is not None:
            windows = [
                [
                    span._replace(start=at, stop=at + WINDOW_SAMPLES, digest=f"{span.digest}@{at}")
                    for at in range(span.start, span.stop - WINDOW_SAMPLES + 1, WINDOW_SAMPLES)
                ]
                for span in whole["span"]
            ]
            cut = whole.assign(span=windows).explode("span", ignore_index=True)
            rows["stuttered_speech"] = cut.dropna(subset="span")
        return rows

    def noises(self, part: str) -> Recordings:
        found = self.part(part).get("everyday_sound")
        return Recordings(tuple(sorted(found.clips["span"])) if found else ())


@dataclass(frozen=True)
class Recordings:
    """Named at once, and read only if they are needed."""

    spans: tuple

    @property
    def digest(self) -> str:
        return digest([span.digest for span in self.spans])

    @cached_property
    def sounds(self) -> list[Samples]:
        return [sound for sound in read_spans(self.spans) if sound.std() > 0]
