trims: true # the silence around an utterance
front_end:
  _target_: preblock.models.utterance_encoder.UtteranceEncoder
  hub_id: openai/whisper-base
  layers: [2, 4, 6]
