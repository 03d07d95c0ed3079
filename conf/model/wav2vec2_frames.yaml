front_end:
  _target_: preblock.models.pretrained.Wav2vec2Frames
  hub_id: facebook/wav2vec2-base-960h
  layer: 12 # 0 is the convolutional features
