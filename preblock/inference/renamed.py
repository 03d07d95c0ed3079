"""Stored files name the code that builds them. This is where that code has moved to."""

from typing import Any

TARGETS = {  # as format version 1 named it
    "preblock.tasks.heard.HeardByWhisper": "preblock.models.utterance_encoder.UtteranceEncoder",
    "preblock.protocols.assess.Assess": "preblock.tasks.pronunciation.assess.Assess",
    "preblock.protocols.gop.Gop": "preblock.tasks.pronunciation.gop.Gop",
    "preblock.protocols.fluency_cnn.FluencyCnn": "preblock.tasks.fluency.cnn.FluencyCnn",
    "preblock.protocols.fluency_svm.BagOfWordsSvm": "preblock.tasks.fluency.svm.BagOfWordsSvm",
    "preblock.protocols.fluency_svm.FunctionalsSvm": "preblock.tasks.fluency.svm.FunctionalsSvm",
    "preblock.protocols.frame_tagger.FrameTagger": "preblock.tasks.words.frame_tagger.FrameTagger",
    "preblock.protocols.text_tagger.TextTagger": "preblock.tasks.words.text_tagger.TextTagger",
    "preblock.protocols.intended_asr.IntendedAsr": "preblock.tasks.words.intended_asr.IntendedAsr",
    "preblock.protocols.layer_svm.LayerSvm": "preblock.tasks.layer_svm.LayerSvm",
    "preblock.protocols.onset.Onset": "preblock.tasks.onset.Onset",
}


def with_current_targets(config: Any) -> Any:
    match config:
        case dict():
            return {key: with_current_targets(value) for key, value in config.items()}
        case list():
            return list(map(with_current_targets, config))
        case str():
            return TARGETS.get(config, config)
    return config
