"""Whole utterances of any corpus, for scoring a model that was trained elsewhere."""

from collections.abc import Iterator

from lightning import LightningDataModule
from torch.utils.data import DataLoader, IterableDataset

from preblock import audio
from preblock.corpora.audit import Span
from preblock.corpora.corpus import Corpus
from preblock.data import pairing
from preblock.data.examples import audit_some_audio, require_no_longer
from preblock.data.features import read_spans

MAX_UTTERANCE_S = 300
MIN_SAMPLES = audio.SAMPLE_RATE_HZ // 2  # the least that every front end can take


class Utterances(IterableDataset[audio.Samples]):
    def __init__(self, spans: list[Span]) -> None:
        self.spans = spans

    def __len__(self) -> int:
        return len(self.spans)

    def __iter__(self) -> Iterator[audio.Samples]:
        for samples in read_spans(self.spans):
            yield audio.fit_to_window(samples, max(MIN_SAMPLES, len(samples)))


class UtteranceDataModule(LightningDataModule):
    """`rows` are the utterances with audio, each paired with its speaker's next where timed."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        clips = audit_some_audio(corpus)
        limit = f"the limit is {MAX_UTTERANCE_S} s; give spans with start_s and end_s"
        require_no_longer(clips, MAX_UTTERANCE_S, limit)
        if clips["speaker"].isna().any():
            target = pairing.forward(clips)
        else:
            target = pairing.first_after(clips, clips.groupby(["episode", "speaker"]).ngroup())
        self.clips = pairing.with_targets(clips, target)
        self.rows = self.clips[self.clips["audio"] == "ok"]

    def predict_dataloader(self) -> DataLoader[audio.Samples]:
        """One utterance a batch: with no padding to a common length, none can change a score."""
        return DataLoader(Utterances(self.rows["span"].tolist()), batch_size=1)
