clips: 1
hop_s: 0.5 # between decisions
front_end:
  _target_: preblock.models.pretrained.WhisperFrames
  hub_id: openai/whisper-base
  layers: [5, 6]
network:
  _target_: preblock.models.linear.PooledProbe
  size: 1024 # the encoder's width, times the layers used
