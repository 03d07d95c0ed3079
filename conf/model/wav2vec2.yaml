clips: 1
front_end:
  _target_: preblock.models.pretrained.Wav2vec2Mean
  hub_id: facebook/wav2vec2-base-960h
network:
  _target_: preblock.models.linear.LinearProbe
  size: 768 # the encoder's width
