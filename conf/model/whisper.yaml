clips: 1
hop_s: 0.5 # between decisions
front_end:
  _target_: preblock.models.frames.WhisperAt40ms
  hub_id: openai/whisper-small
  layers: [6, 9, 12]
network:
  _target_: preblock.models.frames.FrameHead
  size: 2304 # the encoder's width, times the layers used
  width: 96
  dilations: [1]
