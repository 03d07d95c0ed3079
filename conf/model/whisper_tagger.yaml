front_end:
  _target_: preblock.models.taggers.PairedLogMel
  bands: 80 # 128 for whisper-large-v3
network:
  _target_: preblock.models.taggers.FrameTagger
  hub_id: openai/whisper-small
